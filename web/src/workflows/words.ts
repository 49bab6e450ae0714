export const CATCH_UPS = [
  {
    value: "one",
    label: "Catch up once",
    hint: "If no server was running when it fell due, it runs once, late.",
  },
  {
    value: "none",
    label: "Do not catch up",
    hint: "If no server was running when it fell due, that fire is missed.",
  },
] as const;

const PARTS = {
  weekday: "short",
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
} as const;

export function fireTime(at: string) {
  const date = new Date(at);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleString(undefined, { ...PARTS, year });
}
