import { expect, test } from "vitest";
import { splitSettled } from "./settled";

test.each([
  ["", "One"],
  ["One\n\nTwo", "\n\nThr"],
  ["One", "\n\nTwo\n\n1. a\n\n2. b"],
  ["", "````md\n```\n\nstill code"],
  ["```\na\n\nb\n```", "\n\n# Next"],
])("%j is settled before %j", (settled, rest) => {
  expect(splitSettled(settled + rest)).toEqual([settled, rest]);
});
