import { expect, test } from "vitest";
import { asText, completed, entriesIn, suggestions } from "./entries";

const TOOLS = ["fs_read", "fs_write", "shell", "shell_job", "webFetch"];

test("commas, spaces and line ends all separate entries", () => {
  expect(entriesIn("\ufefffs_*,shell\r\n  ask ,, ")).toEqual(["fs_*", "shell", "ask"]);
  expect(entriesIn(asText(TOOLS))).toEqual(TOOLS);
});

test("suggestions follow the last word, in any case, and leave out what is listed", () => {
  expect(suggestions("", TOOLS)).toEqual(["fs_*", ...TOOLS]);
  expect(suggestions("fs_read, FS", TOOLS)).toEqual(["fs_*", "fs_write"]);
  expect(suggestions("fetch", TOOLS)).toEqual(["webFetch"]);
});

test("a suggestion takes the place of the last word", () => {
  expect(completed("ask, sh", "shell")).toBe("ask, shell, ");
});
