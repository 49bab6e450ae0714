export const day = (at: string) => new Date(at).toLocaleDateString(undefined, { dateStyle: "medium" });

export const moment = (at: string) =>
  new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** A Select's options for how long something lasts. */
export const lifetimes = (...days: number[]) =>
  days.map((count) => ({ value: String(count), label: count === 1 ? "1 day" : `${count} days` }));
