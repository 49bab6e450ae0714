import { expect, test } from "vitest";
import { splitSettled } from "./settled";

test.each([
  ["One"],
  ["One", "\n\nTwo", "\n\nThr"],
  ["One", "\n\nTwo\n\n1. a\n\n2. b"],
  ["One", "\n\n**Two**", "\n\n `three`", "\n\n| a |", "\n\n42 in all", "\n\n```\na\n\nb"],
  ["- a\n\n  more of it\n\n* b\n\n-"],
  ["````md\n```\n\nstill code"],
  ["```\na\n\nb\n```", "\n\n# Next"],
])("%j is a whole piece", (...pieces) => {
  expect(splitSettled(pieces.join(""))).toEqual(pieces);
});
