import type { ModelChoice } from "@/setup/models";

/** A model as a conversation's options spell it. */
export function modelOptions(model: ModelChoice | null) {
  if (!model) return {};
  const { name, ...rest } = model;
  return { model: name, ...rest };
}
