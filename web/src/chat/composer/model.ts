import type { ModelChoice } from "@/setup/models";

/** A model as a conversation's options spell it. A mode that is left out would stay as it was. */
export function modelOptions(model: ModelChoice | null) {
  if (!model) return {};
  const { name, effort, ...rest } = model;
  return { model: name, long_context: false, fast: false, ...rest, effort: effort ?? ("default" as const) };
}
