/** What the Assign dialog holds, and the request that it comes to. */

import type {
  ComputerReport,
  NewRun,
  NewTask,
  Run,
  RunProfile,
  RunProfileSettingsOutput,
  RunSettings,
} from "@/api/schema";
import type { ModelChoice, Tier } from "@/setup/models";

export type RunProfileSettings = Omit<RunProfileSettingsOutput, "model"> & { model: ModelChoice | null };

export type Settings = Omit<RunProfileSettings, "computer"> &
  Omit<RunSettings, keyof RunProfileSettings | "hosts" | "tools_off">;

export type Place =
  | { in: "checkout"; repository: string }
  | { in: "earlier"; run?: Run }
  | { in: "folder"; folder: string }
  | { in: "none" };

export type Draft = {
  title: string;
  page: string;
  tier: Tier;
  /** With none, the task decides. */
  place?: Place;
  /** With none, the profile's. A null is any of the shared ones. */
  computer?: string | null;
  instructions: string;
  sendReview: boolean;
  changes: Partial<Settings>;
};

export const USUAL_BUDGET = { steps: 200, tool_calls: null, minutes: null, usd: null };

/** What a run has where no profile has a say. */
const PLAIN: Omit<Settings, keyof RunProfileSettings> = {
  outside: "none",
  approve_commits: false,
  branch: null,
  base: null,
  merge: "ask",
  sign_in: true,
  budget: USUAL_BUDGET,
  mark_done: false,
  packages_off: [],
};

export const profilePart = ({ agent, model, mode, git, access_profile, network }: Settings) => ({
  agent,
  model,
  mode,
  git,
  access_profile,
  network,
});

export function beyondProfile({
  agent,
  model,
  mode,
  git,
  access_profile,
  network,
  ...rest
}: Partial<Settings>) {
  return rest;
}

export const earlierOf = (place?: Place) => (place?.in === "earlier" ? place.run : undefined);

export const isResearch = (place?: Place) => place?.in === "none" || earlierOf(place)?.kind === "research";

/** After a move to another computer, where a path means something else. Only a paired one has a report. */
export function placeOn(report: ComputerReport | null | undefined, place: Place): Place | undefined {
  const folder = report?.folders[0]?.path;
  if (folder && (place.in === "folder" || !report.checkouts)) return { in: "folder", folder };
  return place.in === "folder" ? undefined : place;
}

/** Where this person's latest run worked, so that several tasks can be sent to one place. */
export function lastPlace(recent: Run[], person: string, paired?: string): Place {
  const run = recent.find(({ author, workflow }) => author.id === person && !workflow);
  const there = run && (run.computer?.kind === "paired" ? run.computer.id : undefined) === paired;
  if (there && run.kind === "folder" && run.folder) return { in: "folder", folder: run.folder };
  return there && run.repository ? { in: "checkout", repository: run.repository } : { in: "none" };
}

export function isComplete(place?: Place) {
  if (place?.in === "checkout") return place.repository.trim() !== "";
  if (place?.in === "folder") return place.folder.trim() !== "";
  return place?.in !== "earlier" || place.run !== undefined;
}

/** What the run has if the person changes nothing. */
export function startingPoint(profile?: RunProfile, earlier?: Run): Settings | undefined {
  if (earlier) return { ...earlier.settings, ...profile?.settings, agent: earlier.agent };
  return profile && { ...PLAIN, ...profile.settings };
}

/** A setting that is asked for must hold, while a profile's is only a ceiling. So only real changes count. */
export function realChanges({ changes, place }: Draft, start: Settings): Partial<Settings> {
  const moot: (keyof Settings)[] = [];
  if (earlierOf(place)) moot.push("agent", "branch");
  if (isResearch(place)) moot.push("git", "approve_commits", "branch", "base", "merge", "sign_in");
  if ((changes.git ?? start.git) !== "pull-request") moot.push("base", "merge");
  const counts = (name: keyof Settings) =>
    !moot.includes(name) && JSON.stringify(changes[name]) !== JSON.stringify(start[name]);
  return Object.fromEntries(Object.entries(changes).filter(([name]) => counts(name as keyof Settings)));
}

export function requestFor(draft: Draft, task?: string, profile?: RunProfile): NewRun {
  const { title, page, tier, place, computer, instructions, sendReview } = draft;
  const start = startingPoint(profile, earlierOf(place));
  const where = whereIs(place, sendReview);
  const described: NewTask = { title, page, tier, repository: where.repository };
  return {
    task: task ?? described,
    run_profile: profile?.id,
    instructions,
    ...where,
    ...(computer !== undefined && !earlierOf(place) && { computer }),
    ...(start && realChanges(draft, start)),
  };
}

function whereIs(place: Place | undefined, sendReview: boolean): NewRun {
  switch (place?.in) {
    case "checkout":
      return { repository: place.repository.trim() };
    case "earlier":
      return { continues: place.run?.id, send_review: sendReview };
    case "folder":
      return { folder: place.folder };
    case "none":
      return { repository: null };
    default:
      return {};
  }
}
