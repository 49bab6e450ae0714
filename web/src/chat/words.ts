import type { Usage } from "@/api/schema";

/** Loading a locale takes a frame, which a page with only small numbers is spared. */
export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${count < 1000 ? count : count.toLocaleString("en")} ${count === 1 ? noun : plural}`;

export function duration(seconds: number) {
  if (seconds < 10) return `${Math.max(Number(seconds.toFixed(1)), 0.1)} s`;
  const whole = Math.round(seconds);
  if (whole >= 3600) return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
  return whole < 60 ? `${whole} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}

/** Null unless every price is known. */
export function cost(spent: Usage[]) {
  if (spent.length === 0 || spent.some((usage) => usage.estimated_usd === null)) return null;
  const usd = spent.reduce((sum, usage) => sum + (usage.estimated_usd ?? 0), 0);
  return `about $${usd.toFixed(usd >= 0.1 ? 2 : 4)}`;
}

export function usageWords(usage: Usage) {
  const { model, input_tokens, cache_read_tokens, output_tokens } = usage;
  const cached = cache_read_tokens > 0 ? ` (${cache_read_tokens.toLocaleString("en")} cached)` : "";
  const price = cost([usage]);
  const tokens = `${counted(input_tokens, "token")} in${cached}, ${output_tokens.toLocaleString("en")} out`;
  return `${model}: ${tokens}, ${price ? `${price} at list prices` : "price unknown"}`;
}

export function when(moment: string) {
  const date = new Date(moment);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, today ? { timeStyle: "short" } : { dateStyle: "medium" });
}

/** Joined by spaces alone, a command's lines would read as some other command. */
export const oneLine = (text: string) => text.trim().replaceAll("\n", " ↵ ");

/** A path as it is known inside the workspace, or whole if it lies elsewhere. */
export const within = (root: string, path: string) =>
  path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path;
