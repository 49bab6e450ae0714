import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { ModelChoiceInput, Provider } from "@/api/schema";

export type ModelChoice = ModelChoiceInput;

export type Tier = "low" | "medium" | "high" | "max";

export type ModelOption = { label: string; provider: string; choice: ModelChoice };

export const modelsQuery = queryOptions({
  queryKey: ["providers", "models"],
  queryFn: () => unwrap(api.GET("/api/v1/models")),
});

export const providersQuery = queryOptions({
  queryKey: ["providers", "stored"],
  queryFn: () => unwrap(api.GET("/api/v1/providers")),
});

export const kindsQuery = queryOptions({
  queryKey: ["fixed", "provider kinds"],
  queryFn: () => unwrap(api.GET("/api/v1/provider-kinds")),
});

/** Two choices are the same model if these are equal, whatever their other settings. */
export const modelKey = ({ name, base_url }: ModelChoice) => JSON.stringify([name, base_url ?? null]);

/** The name that its provider knows. On a compatible server, a colon is part of that name. */
export const bareName = ({ name, base_url }: ModelChoice) =>
  base_url ? name : name.slice(name.indexOf(":") + 1);

/** Where a model that no list has could be asked for. */
export type Source = Pick<Provider, "label" | "url"> & { kind: string };

export function sourceOf({ provider, choice }: ModelOption): Source {
  const kind = choice.base_url ? "compatible" : (choice.name.split(":")[0] as string);
  return { label: provider, kind, url: choice.base_url ?? null };
}

/** The typed name at each source that does not already list it. */
export function unlisted(typed: string, sources: Source[], listed: ModelOption[]): ModelOption[] {
  const name = typed.trim();
  const options = sources.map(({ label, kind, url }) => ({
    label: name,
    provider: label,
    choice:
      kind === "compatible"
        ? { name, base_url: url }
        : { name: name.startsWith(`${kind}:`) ? name : `${kind}:${name}` },
  }));
  const byKey = new Map(options.map((option) => [modelKey(option.choice), option]));
  for (const { choice } of listed) byKey.delete(modelKey(choice));
  return name ? [...byKey.values()] : [];
}
