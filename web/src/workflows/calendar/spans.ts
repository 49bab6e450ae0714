/** The stretches of time that the Calendar shows. Every date here is in the viewer's zone. */

import type { Span } from "../place";

export const AGENDA_DAYS = 14;

/** Not a constant, since every page loads this module and the first use of `Intl` is slow. */
export const localZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** That of every other date. `navigator.language` can be `C`, which `Intl` refuses. */
export const locale = () => Intl.DateTimeFormat().resolvedOptions().locale;

/** Sunday is 0. A browser that does not know the locale's first day gets Monday. */
export const firstDay = () => (Object(new Intl.Locale(locale())).getWeekInfo?.().firstDay ?? 1) % 7;

export const VIEWS = {
  month: { label: "Month", unit: "month" },
  week: { label: "Week", unit: "week" },
  day: { label: "Day", unit: "day" },
  agenda: { label: "Agenda", unit: "two weeks" },
};

export const isTimed = (span: Span) => span === "week" || span === "day";

const plusDays = (date: Date, days: number) =>
  new Date(date.getFullYear(), date.getMonth(), date.getDate() + days);

const monthAt = (date: Date, months: number) => new Date(date.getFullYear(), date.getMonth() + months);

const weekOf = (date: Date) => plusDays(date, -((date.getDay() - firstDay() + 7) % 7));

/** The first day on screen, and the one after the last. */
export function rangeOf(span: Span, date: Date): [Date, Date] {
  if (span === "month") return [weekOf(monthAt(date, 0)), weekOf(plusDays(monthAt(date, 1), 6))];
  const start = span === "week" ? weekOf(date) : plusDays(date, 0);
  return [start, plusDays(start, { week: 7, day: 1, agenda: AGENDA_DAYS }[span])];
}

export function stepped(span: Span, date: Date, steps: number) {
  if (span === "month") return monthAt(date, steps);
  return plusDays(date, steps * { week: 7, day: 1, agenda: AGENDA_DAYS }[span]);
}

export function titleOf(span: Span, date: Date) {
  if (span === "month") return date.toLocaleDateString(undefined, { month: "long", year: "numeric" });
  const [start, end] = rangeOf(span, date);
  return new Intl.DateTimeFormat(undefined, { dateStyle: "medium" }).formatRange(start, plusDays(end, -1));
}

/** As a `datetime-local` input has it. */
export const localMoment = (date: Date) =>
  new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

export const localDay = (date: Date) => localMoment(date).slice(0, 10);
