import { expect, test } from "vitest";
import { DEFAULT_ACCESS, needsOperator, termsOf, widened } from "./access";

const access = (parts) => ({ ...DEFAULT_ACCESS, ...parts });

test("a fork for an old refusal adds what it needed and takes nothing away", () => {
  const now = access({ folders: ["/srv/a"] });
  const needs = access({ profile: "read-only", network: "any", folders: ["/srv/a/b", "/srv/ab"] });
  expect(termsOf(widened(now, needs), now)).toEqual([
    { name: "Network", value: "Any host" },
    { name: "Extra folders", value: "/srv/ab" },
  ]);
});

test("a member is offered a wider network, but no host, folder or unconfined access", () => {
  expect(needsOperator(access({ network: "any", git: "full" }))).toBe(false);
  for (const parts of [{ hosts: ["a"] }, { folders: ["/a"] }, { outside: "read" }, { profile: "unconfined" }])
    expect(needsOperator(access(parts))).toBe(true);
});
