import type { ModelChoice } from "@/api/schema";
import { Input } from "@/ui/Field";

type ModelPickerProps = {
  value: ModelChoice | null;
  onChange: (value: ModelChoice | null) => void;
  /** If given, null may be picked, and these are its words, such as "Platform default". */
  inherit?: string;
  /** A small chip for the composer, in place of a full-width control for a Field. */
  compact?: boolean;
  disabled?: boolean;
};

export function ModelPicker({ value, onChange, inherit, disabled }: ModelPickerProps) {
  return (
    <Input
      aria-label="Model"
      value={value?.name ?? ""}
      placeholder={inherit}
      disabled={disabled}
      onChange={({ target }) => onChange(target.value ? { name: target.value } : null)}
    />
  );
}
