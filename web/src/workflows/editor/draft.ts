import type { Workflow, WorkflowChange } from "@/api/schema";
import { entriesIn } from "@/capabilities/entries";
import { USUAL_BUDGET } from "@/runs/assign/draft";
import type { ModelChoice } from "@/setup/models";
import { COLOURS } from "@/ui/identity";
import { type Timing, timingAt, timingOf, triggerOf } from "./timing";

/** What a workflow keeps if it is not told. */
export const KEPT_RUNS = 100;

export type Draft = Pick<Workflow, "name" | "icon" | "colour" | "instructions" | "catch_up" | "budget"> & {
  agent: string | null;
  /** With none, a new workflow takes the default one, and another keeps its settings. */
  profile: string;
  /** With none, these two are as that leaves them. A null is Auto. */
  model?: ModelChoice | null;
  mode?: Workflow["settings"]["mode"];
  toolsOff: string;
  place: "scratch" | "repository" | "folder";
  repository: string;
  folder: string;
  keepRuns: string;
  timing: Timing;
};

export function newDraft(agent: string | null, slot?: Date): Draft {
  const colours = [...COLOURS.keys()];
  return {
    name: "",
    icon: null,
    colour: colours[Math.floor(Math.random() * colours.length)] ?? null,
    agent,
    instructions: "",
    catch_up: "one",
    budget: USUAL_BUDGET,
    profile: "",
    toolsOff: "",
    place: "scratch",
    repository: "",
    folder: "",
    keepRuns: "",
    timing: timingAt(slot),
  };
}

export function draftOf(workflow: Workflow): Draft {
  const { name, icon, colour, agent, instructions, catch_up, budget, repository, folder } = workflow;
  return {
    ...{ name, icon, colour, agent, instructions, catch_up, budget },
    profile: "",
    toolsOff: workflow.tools_off.join(", "),
    place: repository ? "repository" : folder ? "folder" : "scratch",
    repository: repository ?? "",
    folder: folder ?? "",
    keepRuns: String(workflow.keep_runs),
    timing: timingOf(workflow.trigger),
  };
}

export function bodyOf({ profile, toolsOff, place, repository, folder, keepRuns, timing, ...plain }: Draft) {
  return {
    ...plain,
    run_profile: profile || undefined,
    tools_off: entriesIn(toolsOff),
    repository: place === "repository" ? repository : null,
    folder: place === "folder" ? folder : null,
    keep_runs: keepRuns ? Number(keepRuns) : KEPT_RUNS,
    trigger: triggerOf(timing),
  };
}

/** Only what was changed, so that a new colour does not round off a time or send a workflow back to draft. */
export function changesTo(before: Draft, after: Draft): WorkflowChange {
  const old: Record<string, unknown> = bodyOf(before);
  const differs = ([name, value]: [string, unknown]) => JSON.stringify(value) !== JSON.stringify(old[name]);
  return Object.fromEntries(Object.entries(bodyOf(after)).filter(differs));
}
