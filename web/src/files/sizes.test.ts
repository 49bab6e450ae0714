import { expect, test } from "vitest";
import { formatSize } from "./sizes";

test.each([
  [0, "0 B"],
  [999, "999 B"],
  [999_999, "1 MB"],
  [25_000_000, "25 MB"],
])("%i bytes read as %s", (bytes, words) => {
  expect(formatSize(bytes)).toBe(words);
});
