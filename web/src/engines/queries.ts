import { queryOptions, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { EngineDetails } from "@/api/schema";
import { type ModelChoice, OWN_MODEL } from "@/setup/models";

export const enginesQuery = queryOptions({
  queryKey: ["engines"],
  queryFn: () => unwrap(api.GET("/api/v1/engines")),
});

export const useEngine = (id?: string | null) =>
  useQuery({ ...enginesQuery, enabled: Boolean(id) }).data?.find((engine) => engine.id === id);

/** How it stands on that computer or, given none, on the one where it is nearest to running. */
export function standingOf({ computers, ready_on }: EngineDetails, computer?: string | null) {
  const wanted = computer ?? ready_on;
  if (wanted) return computers.find((each) => each.computer === wanted);
  const nearest = (state: string) => computers.find((each) => each.state === state);
  return nearest("ready") ?? nearest("signed_out") ?? computers[0];
}

/** What keeps it from running there, and what to do about that. */
export function fixOf(engine: EngineDetails, computer?: string | null) {
  const standing = standingOf(engine, computer);
  if (standing?.state === "ready") return null;
  const where = standing && engine.computers.length > 1 && `On “${standing.computer_name}”:`;
  const other = engine.ready_on && standingOf(engine)?.computer_name;
  const fix = standing?.fix ?? "The computer where this would run does not have it.";
  return [where, fix, other && `It is ready on “${other}”.`].filter(Boolean).join(" ");
}

/** As in "Claude Code · Opus". */
export function engineWords({ name }: ModelChoice, { title, computers }: EngineDetails) {
  const model = computers.flatMap(({ models }) => models ?? []).find(({ id }) => id === name);
  return name === OWN_MODEL ? title : `${title} · ${model?.title ?? name}`;
}
