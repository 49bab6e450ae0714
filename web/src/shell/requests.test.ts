import { expect, test } from "vitest";
import type { Decision } from "@/api/schema";
import { requestOf } from "./requests";

test("a change is listed by its file's name, which a long path would push out of the row", () => {
  const subject = { kind: "file", path: "/var/lib/workyard/work/runs/fix-the-discount/src/prices.py" };
  expect(requestOf({ subject } as Decision)).toEqual(["Change", "prices.py"]);
});
