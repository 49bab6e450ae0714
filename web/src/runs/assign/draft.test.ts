import { expect, test } from "vitest";
import type { ComputerReport, Run, RunProfile } from "@/api/schema";
import { type Draft, lastPlace, placeOn, requestFor } from "./draft";

const settings = { agent: null, model: null, mode: "review", git: "full", access_profile: "workspace" };
const quick = { id: "quick", settings } as RunProfile;
const blank: Draft = { title: "", page: "", tier: "low", instructions: "", sendReview: true, changes: {} };

function sent(draft: Partial<Draft>, profile?: RunProfile) {
  const { task, instructions, ...rest } = requestFor({ ...blank, ...draft }, "t_1", profile);
  return JSON.parse(JSON.stringify(rest));
}

test("before anything has loaded, the server's defaults are asked for", () => {
  expect(sent({})).toEqual({});
});

test("a follow-up stays on its computer, whichever was picked before", () => {
  expect(sent({ computer: "m_1" })).toEqual({ computer: "m_1" });
  expect(sent({ computer: null })).toEqual({ computer: null });
  const run = { id: "r_1", settings } as unknown as Run;
  expect(sent({ computer: "m_1", place: { in: "earlier", run } })).not.toHaveProperty("computer");
});

test("a folder's path is not carried to another computer, and one with only folders gets its first", () => {
  const report = { folders: [{ path: "/there" }], checkouts: true } as ComputerReport;
  const [here, there] = ["/here", "/there"].map((folder) => ({ in: "folder", folder }) as const);
  expect(here && placeOn(report, here)).toEqual(there);
  expect(here && placeOn(null, here)).toBeUndefined();
  expect(placeOn(report, { in: "none" })).toEqual({ in: "none" });
  expect(placeOn({ ...report, checkouts: false }, { in: "none" })).toEqual(there);
});

test("a new task starts where that person last assigned one, if that was on the same computer", () => {
  const run = (author: string, more: object) => ({ author: { id: author }, ...more }) as Run;
  const checkout = run("ada", { kind: "checkout", repository: "/shop", folder: "/runs/fix" });
  const others = [
    run("bob", { repository: "/bob" }),
    run("ada", { workflow: "wf_1", repository: "/nightly" }),
  ];
  expect(lastPlace([...others, checkout], "ada")).toEqual({ in: "checkout", repository: "/shop" });
  const own = run("ada", { kind: "folder", folder: "/app", computer: { id: "pc_1", kind: "paired" } });
  expect(lastPlace([own, checkout], "ada", "pc_1")).toEqual({ in: "folder", folder: "/app" });
  expect(lastPlace([own, checkout], "ada")).toEqual({ in: "none" });
});

test("a setting that was put back as the profile has it is not asked for", () => {
  expect(sent({ changes: { git: "full", mode: "ask", branch: null } }, quick)).toEqual({
    run_profile: "quick",
    mode: "ask",
  });
});

test("what the dialog has hidden is not asked for", () => {
  const changes = { git: "pull-request", branch: "fix", base: "dev", merge: "checks" } as const;
  const place = { in: "checkout", repository: " /work " } as const;
  const always = { run_profile: "quick", repository: "/work" };
  expect(sent({ changes, place }, quick)).toEqual({ ...always, ...changes });
  expect(sent({ changes: { ...changes, git: "push" }, place }, quick)).toEqual({
    ...always,
    git: "push",
    branch: "fix",
  });
  expect(sent({ changes, place: { in: "none" } }, quick)).toEqual({ ...always, repository: null });
});

test("a follow-up is compared with the earlier run, and keeps its agent and branch", () => {
  const run = { id: "r_1", agent: "a_1", settings: { mode: "ask", model: { name: "m" } } } as Run;
  const changes = { agent: "a_2", branch: "other", mode: "review", model: null } as const;
  expect(sent({ changes, place: { in: "earlier", run } })).toEqual({
    continues: "r_1",
    send_review: true,
    mode: "review",
    model: null,
  });
});
