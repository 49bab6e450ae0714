/** The controls that a profile and a run have in common. */

import { useId } from "react";
import type { Agent, RunChoices } from "@/api/schema";
import { Field, Fieldset } from "@/ui/Field";
import type { Choice } from "@/ui/Menu";
import { Select } from "@/ui/Select";
import type { Settings } from "./draft";
import { ACCESS_PROFILES, chosenOf, MODES, shortfall } from "./words";

export const COLUMNS = "grid gap-4 sm:grid-cols-2";

type Controlled<T> = { value: T; onChange: (value: T) => void };

type ChoiceFieldProps<T> = Controlled<T> & {
  label: string;
  choices: readonly Choice<T>[];
  /** In place of the choice's own. */
  hint?: string | null;
};

export function ChoiceField<T extends string>({ label, choices, hint, ...control }: ChoiceFieldProps<T>) {
  return (
    <Field label={label} hint={hint ?? chosenOf(choices, control.value)?.hint}>
      <Select {...control} options={choices} />
    </Field>
  );
}

export const usableOf = (agents: Agent[]) => agents.filter(({ can }) => can.includes("use"));

type AgentFieldProps = Controlled<string | null> & {
  agents: Agent[];
  /** If given, null may be picked, and these are its words. */
  unset?: string;
  disabled?: boolean;
};

export function AgentField({ value, onChange, agents, unset, disabled }: AgentFieldProps) {
  const options = usableOf(agents).map(({ id, name }) => ({ value: id, label: name }));
  if (unset) options.unshift({ value: "", label: unset });
  const gone = !options.some((option) => option.value === (value ?? ""));
  const remedy = value ? "It was deleted, or is not yours to use." : "Create an agent first.";
  return (
    <Field label="Agent" error={gone ? remedy : null}>
      <Select
        value={value ?? ""}
        onChange={(picked) => onChange(picked || null)}
        disabled={disabled}
        options={
          gone ? [{ value: value ?? "", label: "Choose an agent", disabled: true }, ...options] : options
        }
      />
    </Field>
  );
}

export function ModeField({ value, onChange }: Controlled<Settings["mode"]>) {
  const name = useId();
  return (
    <Fieldset label="Mode">
      <div className="flex gap-1 rounded-lg bg-hover p-0.5">
        {MODES.map((mode) => (
          <label
            key={mode.value}
            className="relative flex h-7 flex-1 items-center justify-center whitespace-nowrap rounded-md font-medium text-muted hover:text-ink has-checked:bg-raised has-checked:text-ink has-checked:shadow-xs"
          >
            <input
              type="radio"
              name={name}
              checked={mode.value === value}
              onChange={() => onChange(mode.value)}
              aria-describedby={name}
              className="absolute inset-0 appearance-none rounded-md"
            />
            {mode.label}
          </label>
        ))}
      </div>
      <p id={name} className="mt-1.5 text-muted text-xs">
        {chosenOf(MODES, value)?.hint}
      </p>
    </Fieldset>
  );
}

export function AccessField({
  offer,
  ...control
}: Controlled<Settings["access_profile"]> & { offer: RunChoices }) {
  return (
    <ChoiceField
      label="Access profile"
      choices={ACCESS_PROFILES.filter(
        ({ value }) => value === control.value || offer.access_profiles.includes(value),
      )}
      hint={control.value === "unconfined" ? null : shortfall(offer)}
      {...control}
    />
  );
}
