/** Days in UTC, as 2026-01-31. Both are included. */
export type Period = { since: string; until: string };

export const PERIOD_NAMES = ["This month", "Last month", "Last 7 days", "Last 30 days", "This year"] as const;

export type PeriodName = (typeof PERIOD_NAMES)[number];

export function periodOf(name: PeriodName, now = new Date()): Period {
  const [thisMonth, today] = [now.getUTCMonth(), now.getUTCDate()];
  const on = (month: number, day: number) =>
    new Date(Date.UTC(now.getUTCFullYear(), month, day)).toISOString().slice(0, 10);
  const until = on(thisMonth, today);
  return {
    "This month": { since: on(thisMonth, 1), until },
    "Last month": { since: on(thisMonth - 1, 1), until: on(thisMonth, 0) },
    "Last 7 days": { since: on(thisMonth, today - 6), until },
    "Last 30 days": { since: on(thisMonth, today - 29), until },
    "This year": { since: on(0, 1), until },
  }[name];
}
