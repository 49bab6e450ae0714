import { expect, test } from "vitest";
import { standingOf } from "./standing";

const standing = (status, events, problem = null) =>
  standingOf(
    { status, problem },
    events.map((event, index) => ({ seq: index + 1, ...event })),
  );

const turn = { type: "turn_started" };
const recovered = { type: "turn_resumed", recovered: true };

test("a full context offers Summarize until it has been summarized", () => {
  const summary = { type: "context_summarized" };
  const events = [turn, summary, { type: "turn_ended", context_full: true }];
  expect(standing("failed", events).offers).toEqual(["summarize", "continue"]);
  expect(standing("failed", [...events, summary]).offers).toEqual(["continue"]);
});

test("a recovery is told until the next turn", () => {
  expect(standing("working", [turn, recovered]).text).toContain("it recovered");
  expect(standing("working", [turn, recovered, { type: "turn_ended" }, turn])).toBeNull();
});

test("a turn that nothing is advancing says why, and offers Continue", () => {
  expect(standing("interrupted", [turn, recovered, { type: "turn_interrupted" }])).toMatchObject({
    text: expect.stringContaining("second time"),
    offers: ["continue"],
  });
  expect(standing("interrupted", [turn], "The folder is gone.").text).toBe("The folder is gone.");
});

test.each(["failed", "budget_spent"])("a turn that ended as %s gives the log's reason", (status) => {
  expect(standing(status, [turn, { type: "turn_ended", reason: "Why." }])).toMatchObject({
    text: "Why.",
    offers: ["continue"],
  });
});
