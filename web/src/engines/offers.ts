/** What the model picker offers of the engines. */

import { useQueries } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { EngineDetails, EngineStatus } from "@/api/schema";
import { type ModelOption, OWN_MODEL } from "@/setup/models";
import { standingOf } from "./queries";

export type Offer = { engine: EngineDetails; standing: EngineStatus };

/** How far it is from running. */
export const distance = (standing?: EngineStatus) =>
  standing?.state === "ready" ? 0 : standing?.state === "signed_out" ? 1 : 2;

export function readyOf(engines: EngineDetails[], computer?: string | null): Offer[] {
  return engines.flatMap((engine) => {
    const standing = standingOf(engine, computer);
    return standing?.state === "ready" ? { engine, standing } : [];
  });
}

export function optionsOf({ engine: { id: engine, title }, standing }: Offer): ModelOption[] {
  const named = standing.models?.filter(({ id }) => id !== OWN_MODEL) ?? [];
  return [{ id: OWN_MODEL, title: `${title}’s default` }, ...named].map((model) => ({
    label: model.title,
    provider: title,
    choice: { engine, name: model.id },
  }));
}

export const checkEngine = (engine: string, computer: string) =>
  unwrap(api.POST("/api/v1/engines/{engine}/check", { params: { path: { engine } }, body: { computer } }));

/** Starts each that has never named its models, once. The words are of how that goes, by engine. */
export function useAsking(offers: Offer[]) {
  const unknown = offers.filter(({ standing }) => standing.online && standing.models === null);
  const asked = useQueries({
    queries: unknown.map(({ engine: { id }, standing: { computer } }) => ({
      queryKey: ["fixed", "engine check", id, computer] as const,
      queryFn: () => checkEngine(id, computer),
    })),
  });
  const words = asked.map(({ isPending, error }) => (isPending ? "Asking for its models…" : error?.message));
  return new Map(unknown.map(({ engine }, index) => [engine.id, words[index]]));
}
