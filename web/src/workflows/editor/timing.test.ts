import { expect, test } from "vitest";
import { type Trigger, timingAt, timingOf, triggerOf } from "./timing";

test.each([
  ["0 9 * * *", "daily"],
  ["30 17 * * MON-FRI", "weekdays"],
  ["5 0 * * SAT", "weekly"],
  ["0 6 L * *", "monthly"],
  ["0 6 15 * *", "monthly"],
  ["0 6 15 JAN *", "custom"],
  ["0 9 1 * MON", "custom"],
  ["*/5 * * * *", "custom"],
])("%s opens as the %s preset, and is saved as it was", (expression, preset) => {
  const trigger: Trigger = { kind: "cron", expression, zone: "Asia/Tokyo" };
  expect(timingOf(trigger).preset).toBe(preset);
  expect(triggerOf(timingOf(trigger))).toEqual(trigger);
});

test.each([
  [90, "90", "minutes"],
  [2880, "2", "days"],
])("%i minutes open as %s %s", (minutes, every, unit) =>
  expect(timingOf({ kind: "interval", minutes, start: null })).toMatchObject({ every, unit }),
);

test("a slot in the past is not offered, and a field left empty makes no trigger", () => {
  const before = Date.now();
  expect(Date.parse(timingAt(new Date(2020, 0)).at)).toBeGreaterThan(before);
  expect(triggerOf({ ...timingAt(), time: "" })).toBeUndefined();
  expect(triggerOf({ ...timingAt(), kind: "once", at: "" })).toBeUndefined();
});
