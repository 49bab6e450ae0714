import { expect, test } from "vitest";
import { changesTo, newDraft } from "./draft";

test("emptying the number of runs to keep brings back the usual one, which the empty field shows", () => {
  const before = { ...newDraft("a_1"), keepRuns: "3" };

  expect(changesTo(before, { ...before, keepRuns: "" })).toEqual({ keep_runs: 100 });
});
