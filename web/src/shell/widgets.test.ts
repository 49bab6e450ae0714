import { expect, test } from "vitest";
import type { Agent } from "@/api/schema";
import { alsoOpening, inTilingOrder, isOffered, parseLayout } from "./widgets";

test.each([
  null,
  7,
  "chat",
  [],
  { open: "files" },
  { open: [] },
  { open: ["radio"], sizes: { chat: -1, files: "9" } },
])("the saved layout %j opens the chat at its usual size", (saved) =>
  expect(parseLayout(saved)).toMatchObject({ open: ["chat"], sizes: { chat: 60, files: 40 } }),
);

test("a layout from another version keeps what this one knows", () => {
  const saved = { open: ["radio", "files", "files"], sizes: { files: 25, radio: 75 } };
  const usual = parseLayout(null).sizes;
  expect(parseLayout(saved)).toMatchObject({ open: ["files"], sizes: { ...usual, files: 25 } });
});

test("a package's widget keeps its place and its size", () =>
  expect(parseLayout({ open: ["a/dial", "chat", "../a"], sizes: { "a/dial": 30 } })).toMatchObject({
    open: ["a/dial", "chat"],
    sizes: { "a/dial": 30 },
  }));

test("only what is declared tiles, beside the widgets that are always there", () => {
  expect(inTilingOrder([])).toEqual(["chat", "artifacts", "files"]);
  expect(inTilingOrder(["a/dial", "terminal", "radio"]).slice(3)).toEqual(["terminal", "a/dial"]);
});

test.each([
  [["use"], true],
  [["read"], false],
])("with an agent to %j, the terminal is offered: %s", (can, offered) =>
  expect(isOffered("terminal", { can } as Agent)).toBe(offered),
);

test.each([
  [2560, ["chat", "files", "calendar", "terminal"]],
  [1440, ["chat", "calendar", "terminal"]],
  [800, ["chat", "terminal"]],
])("at %i px, the widgets that were used longest ago make way for another", (width, open) => {
  expect(alsoOpening(["chat", "files", "calendar"], "terminal", width)).toEqual(open);
});
