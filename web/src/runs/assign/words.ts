/** A run's settings in words. Each list goes from its narrowest to its widest. */

import type { RunChoices, RunPlan, RunSettings } from "@/api/schema";
import { counted } from "@/chat/words";
import type { Choice } from "@/ui/Menu";

type Choices<K extends keyof RunSettings> = readonly Choice<RunSettings[K]>[];

export const MODES: Choices<"mode"> = [
  { value: "ask", label: "Ask", hint: "It asks before every change." },
  { value: "review", label: "Review only", hint: "It works alone, and asks only before risky steps." },
  { value: "unattended", label: "Unattended", hint: "It never asks, and does all that its access allows." },
];

export const GIT_LEVELS: Choices<"git"> = [
  { value: "local", label: "No commits", hint: "It makes no commits." },
  { value: "commit", label: "Commit", hint: "It may commit, and never pushes." },
  { value: "push", label: "Push", hint: "It may push its own branch." },
  { value: "pull-request", label: "Pull request", hint: "It may push its branch and open a pull request." },
  { value: "full", label: "Full", hint: "It may push any branch, and merge." },
];

export const MERGES: Choices<"merge"> = [
  { value: "leave", label: "Leave it open", hint: "That is left open." },
  { value: "ask", label: "Ask before merging", hint: "It asks before merging." },
  { value: "checks", label: "Merge when checks pass", hint: "It merges when the checks pass." },
];

export const ACCESS_PROFILES: Choices<"access_profile"> = [
  { value: "read-only", label: "Read-only", hint: "It can read its folder, and change nothing." },
  { value: "workspace", label: "Workspace", hint: "It can change its folder, from inside a sandbox." },
  { value: "unconfined", label: "Unconfined", hint: "No sandbox. It can do whatever you can here." },
];

export const NETWORKS: Choices<"network"> = [
  { value: "none", label: "No network" },
  { value: "listed", label: "Listed hosts", hint: "Package registries and Git hosts." },
  { value: "any", label: "Any host" },
];

export const OUTSIDES: Choices<"outside"> = [
  { value: "none", label: "No access" },
  { value: "read", label: "Read", hint: "Files outside its folder, for this run only." },
  { value: "read-write", label: "Read and write", hint: "Files outside its folder, for this run only." },
];

export const chosenOf = <T>(choices: readonly Choice<T>[], value: T) =>
  choices.find((choice) => choice.value === value);

export function budgetWords({ steps, tool_calls, minutes, usd }: RunSettings["budget"]) {
  const limits = [
    steps && counted(steps, "step"),
    tool_calls && counted(tool_calls, "tool call"),
    minutes && counted(minutes, "minute"),
    usd && counted(usd, "US dollar"),
  ];
  return limits.filter(Boolean).join(" · ") || "No limit";
}

/** How the computer falls short of what the access profile's name promises. */
export function shortfall({ shell, backend }: RunChoices) {
  if (!shell) return "Your runs can edit files but not run commands, since this server has no bubblewrap.";
  return backend === "none" ? "This computer has no sandbox, so each command needs approval." : null;
}

export function planInWords({ kind, repository, folder, settings, computer }: RunPlan, agent: string) {
  const { git, branch, merge, access_profile } = settings;
  const checkout = folder ? `carries on in ${folder}` : `works in a new checkout of ${repository}`;
  const paired = computer?.kind === "paired";
  const work = {
    research: `Research: ${agent} works in a scratch workspace${paired ? "" : ", and saves its result on the task"}.`,
    checkout: `${agent} ${checkout}${branch ? `, on ${branch}` : ""}.`,
    folder: `${agent} works in place in ${folder}.`,
  };
  return [
    work[kind],
    paired && `It runs on ${computer.name}, and only you see more than names and counts.`,
    computer?.online === false && `${computer.name} is offline, so the run will wait for it.`,
    kind !== "research" && chosenOf(GIT_LEVELS, git)?.hint,
    git === "pull-request" && chosenOf(MERGES, merge)?.hint,
    access_profile !== "workspace" && chosenOf(ACCESS_PROFILES, access_profile)?.hint,
  ]
    .filter(Boolean)
    .join(" ");
}
