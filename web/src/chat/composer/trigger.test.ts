import { expect, test } from "vitest";
import { MARK } from "./draft";
import { ranked, triggerAt } from "./trigger";

const at = (marked: string) => triggerAt(marked.replace("|", ""), marked.indexOf("|"), ["model", "goal"]);

test.each([
  ["@|", { kind: "mention", start: 0, query: "" }],
  ["see @src/a.p| now", { kind: "mention", start: 4, query: "src/a.p" }],
  ["see @re|now", { kind: "mention", start: 4, query: "re" }],
  ["one\n(@a|)", { kind: "mention", start: 5, query: "a" }],
  [`${MARK}@a|`, { kind: "mention", start: 1, query: "a" }],
  ["/mo|", { kind: "name", start: 0, query: "mo" }],
  ["then /rev| it", { kind: "name", start: 5, query: "rev" }],
  ["/model |", { kind: "argument", command: "model", commandAt: 0, start: 7, query: "" }],
  ["/model a/b c|", { kind: "argument", command: "model", commandAt: 0, start: 7, query: "a/b c" }],
  [
    "one\ntwo /goal see /usr now|",
    { kind: "argument", command: "goal", commandAt: 8, start: 14, query: "see /usr now" },
  ],
  ["/goal fix @a|", { kind: "mention", start: 10, query: "a" }],
])("%j is completed", (text, trigger) => {
  expect(at(text)).toEqual(trigger);
});

test.each([
  "|@a",
  "@a |",
  "me@exam|",
  "and/o|",
  "./sr|",
  "~/|",
  "/usr/bi|",
  "/us|r/bin",
  "@sr|c/a.py",
  "node_modules/@typ|",
  "https:/|",
  "https://example.com/@so|",
  "https://example.com/?next=/lo|",
  "/model x\ny|",
  "a/model x|",
  "/other x|",
  `${"x".repeat(2000)}@${"y".repeat(999)}|`,
])("%j is not", (text) => {
  expect(at(text)).toBeUndefined();
});

test("the very word comes before those that begin with it, and those before the ones that hold it", () => {
  expect(ranked(["a-gpt", "other", "gpt-mini", "GPT"], "gpt", String)).toEqual(["GPT", "gpt-mini", "a-gpt"]);
});
