/** A trigger as the editor holds it. It keeps every kind's fields, so trying another kind loses nothing. */

import type { Workflow } from "@/api/schema";
import { localMoment, localZone } from "../calendar/spans";

export type Trigger = Workflow["trigger"];

/** In minutes. */
export const UNITS = { minutes: 1, hours: 60, days: 1440, weeks: 10_080 };

export type Timing = {
  kind: Trigger["kind"];
  /** This and `start` are as a `datetime-local` input has them. */
  at: string;
  every: string;
  unit: keyof typeof UNITS;
  start: string;
  preset: keyof typeof PRESETS | "custom";
  time: string;
  weekday: string;
  monthDay: string;
  expression: string;
  zone: string;
};

/** The last three fields of each one's expression. */
const PRESETS = {
  daily: () => "* * *",
  weekdays: () => "* * MON-FRI",
  weekly: ({ weekday }: Timing) => `* * ${weekday}`,
  monthly: ({ monthDay }: Timing) => `${monthDay} * *`,
};

export const WEEKDAYS = ["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"];

/** For a slot that was clicked or, if there is none or it is past, the next full hour. */
export function timingAt(slot?: Date): Timing {
  const date = slot && slot > new Date() ? slot : new Date(new Date().setMinutes(60, 0, 0));
  const at = localMoment(date);
  return {
    kind: slot ? "once" : "cron",
    at,
    every: "1",
    unit: "hours",
    start: slot ? at : "",
    preset: "daily",
    time: slot ? at.slice(11) : "09:00",
    weekday: WEEKDAYS[date.getDay()] as string,
    monthDay: String(date.getDate()),
    expression: "",
    zone: localZone(),
  };
}

export function timingOf(trigger: Trigger): Timing {
  const timing = { ...timingAt(), kind: trigger.kind };
  if (trigger.kind === "once") return { ...timing, at: localMoment(new Date(trigger.at)) };
  if (trigger.kind === "interval") {
    const units = Object.keys(UNITS) as Timing["unit"][];
    const unit = units.findLast((unit) => trigger.minutes % UNITS[unit] === 0) ?? "minutes";
    const start = trigger.start ? localMoment(new Date(trigger.start)) : "";
    return { ...timing, unit, every: String(trigger.minutes / UNITS[unit]), start };
  }
  if (trigger.kind === "webhook") return timing;
  const { expression, zone } = trigger;
  const [minute = "", hour = "", monthDay = "", , weekday = ""] = expression.split(" ");
  const read = {
    ...timing,
    expression,
    zone,
    ...(/^\d+ \d+ /.test(expression) && { time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}` }),
    ...(WEEKDAYS.includes(weekday) && { weekday }),
    ...(/^([1-9]\d?|L)$/.test(monthDay) && { monthDay }),
  };
  const presets = Object.keys(PRESETS) as Timing["preset"][];
  return {
    ...read,
    preset: presets.find((preset) => cronOf({ ...read, preset }) === expression) ?? "custom",
  };
}

/** Empty while its time is. */
export function cronOf(timing: Timing) {
  if (timing.preset === "custom") return timing.expression;
  const [hour, minute] = timing.time.split(":").map(Number);
  return timing.time && `${minute} ${hour} ${PRESETS[timing.preset](timing)}`;
}

/** None while a field that it needs is empty. */
export function triggerOf(timing: Timing): Trigger | undefined {
  const { kind, zone } = timing;
  const instant = (local: string): string | null => new Date(local).toJSON();
  if (kind === "webhook") return { kind };
  if (kind === "once") {
    const at = instant(timing.at);
    return at ? { kind, at, zone: localZone() } : undefined;
  }
  if (kind === "cron")
    return cronOf(timing).trim() && zone ? { kind, expression: cronOf(timing), zone } : undefined;
  const minutes = Number(timing.every) * UNITS[timing.unit];
  return timing.every ? { kind, minutes, start: instant(timing.start) } : undefined;
}
