import { expect, test } from "vitest";
import { periodOf } from "./periods";

test("periods go by UTC and reach back into the year before", () => {
  const now = new Date("2031-01-02T23:30:00-05:00");
  expect(periodOf("This month", now)).toEqual({ since: "2031-01-01", until: "2031-01-03" });
  expect(periodOf("Last month", now)).toEqual({ since: "2030-12-01", until: "2030-12-31" });
  expect(periodOf("Last 7 days", now)).toEqual({ since: "2030-12-28", until: "2031-01-03" });
});
