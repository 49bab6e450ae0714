import { expect, test } from "vitest";
import { search } from "./search";

const ENTRIES = [
  { label: "Tidy the files", group: "Conversations", detail: "Zoë" },
  { label: "Files", group: "Go to" },
  { label: "Fix (a+b)", group: "Conversations" },
];

test.each([
  ["", ["Tidy the files", "Files", "Fix (a+b)"]],
  [" FILES ", ["Files", "Tidy the files"]],
  ["zoe tidy", ["Tidy the files"]],
  ["(a+", ["Fix (a+b)"]],
  ["files fix", []],
])("typing %j finds %j", (typed, labels) => {
  expect(search(ENTRIES, typed).map(({ label }) => label)).toEqual(labels);
});
