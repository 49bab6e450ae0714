import { expect, test } from "vitest";
import { rowsFor } from "./rows";
import { firstDay, localDay, rangeOf, stepped } from "./spans";

test.each([
  [[30], [2]],
  [
    [0, 0, 5],
    [0, 1, 2],
  ],
  [
    [10, 50, 55],
    [0, 2, 3],
  ],
  [
    [59, 59, 59, 59],
    [0, 1, 2, 3],
  ],
])("the blocks at minutes %j take the rows %j", (minutes, rows) => expect(rowsFor(minutes)).toEqual(rows));

test.each([...Array(24).keys()])("month %i is shown in as few whole weeks as hold it", (month) => {
  const [start, end] = rangeOf("month", new Date(2026, month, 15));
  const days = (from: Date, to: Date) => Math.round((to.getTime() - from.getTime()) / 86_400_000);
  expect([start.getDay(), end.getDay()]).toEqual([firstDay(), firstDay()]);
  for (const spare of [days(start, new Date(2026, month)), days(new Date(2026, month + 1), end)])
    expect([...Array(7).keys()]).toContain(spare);
});

test("the month after 31 January is February", () =>
  expect(localDay(stepped("month", new Date(2027, 0, 31), 1))).toBe("2027-02-01"));
