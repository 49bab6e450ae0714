import { expect, test } from "vitest";
import { parseLayout } from "./widgets";

test.each([
  null,
  7,
  "chat",
  [],
  { open: "files" },
  { open: [] },
  { open: ["terminal"], sizes: { chat: -1, files: "9" } },
])("the saved layout %j opens the chat at its usual size", (saved) =>
  expect(parseLayout(saved)).toEqual({ open: ["chat"], sizes: { chat: 60, files: 40 } }),
);

test("a layout from another version keeps what this one knows", () => {
  const saved = { open: ["terminal", "files", "files"], sizes: { files: 25, terminal: 75 } };
  expect(parseLayout(saved)).toEqual({ open: ["files"], sizes: { chat: 60, files: 25 } });
});
