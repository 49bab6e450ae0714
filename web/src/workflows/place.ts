/** What the URL says of the Calendar. */

export const SPANS = ["month", "week", "day", "agenda"] as const;

export type Span = (typeof SPANS)[number];

/** Stands in the URL for a workflow that is being written. */
export const NEW = "new";

export type CalendarPlace = { show?: Span | "workflows"; date?: string; workflow?: string };

export function parseCalendarPlace({ show, date, workflow }: Record<string, unknown>): CalendarPlace {
  const isDate = typeof date === "string" && /^[12]\d{3}-\d\d-\d\d$/.test(date) && Date.parse(date);
  return {
    show: [...SPANS, "workflows" as const].find((known) => known === show),
    date: isDate ? date : undefined,
    workflow: typeof workflow === "string" && workflow ? workflow : undefined,
  };
}

/** What the URL names, or else what this browser showed last. */
export const shownAt = ({ show }: CalendarPlace, last: string | null, phone: boolean) =>
  show ?? parseCalendarPlace({ show: last }).show ?? (phone ? "agenda" : "month");
