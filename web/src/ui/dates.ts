/** A format is slow to make, and the first on a page slowest. So each is made once, when it is first used. */
function formatter(options: Intl.DateTimeFormatOptions) {
  let format: Intl.DateTimeFormat | undefined;
  return (at: string) => {
    format ??= new Intl.DateTimeFormat(undefined, options);
    return format.format(new Date(at));
  };
}

export const day = formatter({ dateStyle: "medium" });

export const moment = formatter({ dateStyle: "medium", timeStyle: "short" });

/** A Select's options for how long something lasts. */
export const lifetimes = (...days: number[]) =>
  days.map((count) => ({ value: String(count), label: count === 1 ? "1 day" : `${count} days` }));
