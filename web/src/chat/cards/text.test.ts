import { expect, test } from "vitest";
import { outputLines } from "./calls";
import { diffLines } from "./hunks";

test("a diff's lines are numbered from their hunks, and content that looks like a header stays content", () => {
  const diff =
    "@@ -4,2 +4,2 @@\n @@ -1 +1 @@\n--- a\r\n+++ b\n@@ -20 +20 @@\n-x\n\\ No newline at end of file\n";
  expect(diffLines(diff)).toEqual([
    { sign: " ", number: 4, text: "@@ -1 +1 @@" },
    { sign: "-", number: 5, text: "-- a\r" },
    { sign: "+", number: 5, text: "++ b" },
    { sign: "gap", text: "" },
    { sign: "-", number: 20, text: "x" },
    { sign: "remark", text: "No newline at end of file" },
  ]);
});

test("Windows line ends are left out where every line has them", () => {
  expect(diffLines("@@ -1 +1 @@\n-a\r\n+b\r\n").map(({ text }) => text)).toEqual(["a", "b"]);
});

test("output reads as a terminal would have left it, without the tool's own last line", () => {
  expect(outputLines("\x1b[32mok\x1b[0m\r\n10%\r100%\n[Exit code 0.]")).toEqual(["ok", "100%"]);
  expect(outputLines("[Exit code 1.]")).toEqual([]);
});
