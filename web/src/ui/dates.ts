// A format is slow to make, and a list uses one for each row.
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const day = (at: string) => DAY.format(new Date(at));

export const moment = (at: string) => MOMENT.format(new Date(at));

/** A Select's options for how long something lasts. */
export const lifetimes = (...days: number[]) =>
  days.map((count) => ({ value: String(count), label: count === 1 ? "1 day" : `${count} days` }));
