import type { Run, RunSettings } from "@/api/schema";
import type { Term } from "@/chat/access";
import { fullName } from "@/setup/models";
import type { Choice } from "@/ui/Menu";
import {
  ACCESS_PROFILES,
  budgetWords,
  chosenOf,
  GIT_LEVELS,
  MERGES,
  MODES,
  NETWORKS,
  OUTSIDES,
} from "../assign/words";

export const whyWithheld = ({ computer, author }: Run) =>
  computer?.kind === "paired"
    ? `This run is on ${author.name}’s own computer, so its words, commands and diffs are for them alone.`
    : "This run could see the operator's own computer, so its words, commands and diffs are for its author and the project's admins.";

const labelOf = <T>(choices: readonly Choice<T>[], value: T) => chosenOf(choices, value)?.label ?? null;

const listed = (...parts: (string | false | null)[]) => parts.filter(Boolean).join(", ");

/** What does not apply to a run is left out. */
export function settingsTerms(settings: RunSettings): Term[] {
  const { model, git, base, budget, hosts } = settings;
  const terms = {
    [model.engine ? "Engine" : "Model"]: listed(
      fullName(model),
      model.effort && `${model.effort} thinking`,
      model.long_context && "long context",
      model.fast && "fast mode",
    ),
    Mode: labelOf(MODES, settings.mode),
    Git: listed(labelOf(GIT_LEVELS, git), settings.approve_commits && "asks before each commit"),
    Branch: settings.branch,
    "Pull request":
      git === "pull-request" &&
      `Into ${base ?? "the default branch"}. ${chosenOf(MERGES, settings.merge)?.hint}`,
    "Access profile": labelOf(ACCESS_PROFILES, settings.access_profile),
    Network: listed(labelOf(NETWORKS, settings.network), ...hosts),
    "Outside access": settings.outside !== "none" && labelOf(OUTSIDES, settings.outside),
    Budget: budgetWords(budget),
    "Tools off": listed(...settings.tools_off),
    "On success": settings.mark_done && "Marks the task done",
  };
  return Object.entries(terms).flatMap(([name, value]) => (value ? { name, value } : []));
}
