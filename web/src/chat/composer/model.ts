import type { ComponentProps } from "react";
import type { ModelPicker } from "@/setup/ModelPicker";

export type PickedModel = ComponentProps<typeof ModelPicker>["value"];

/** A model as a conversation's options spell it. */
export function modelOptions(model: PickedModel) {
  if (!model) return {};
  const { name, ...rest } = model;
  return { model: name, ...rest };
}
