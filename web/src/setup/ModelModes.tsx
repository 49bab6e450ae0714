import { useId } from "react";
import type { ModelFacts } from "@/api/schema";
import { Checkbox } from "@/ui/Field";
import { inDollars, inTokens } from "./figures";
import type { ModelChoice } from "./models";

type ModelModesProps = { value: ModelChoice; facts?: ModelFacts; onChange: (value: ModelChoice) => void };

const EFFORTS = [
  [null, "Default"],
  ["off", "Off"],
  ["low", "Low"],
  ["medium", "Medium"],
  ["high", "High"],
] as const;

/** Those that the model has. One that it lacks is shown while it is set, so that it can be turned off. */
export function ModelModes({ value, facts, onChange }: ModelModesProps) {
  const id = useId();
  const effort = value.effort ?? null;
  const efforts = EFFORTS.filter(([level]) => !level || level === effort || facts?.efforts.includes(level));
  const { long_context: long, fast_price: fast, context_window: most } = facts ?? {};
  return (
    <div className="shrink-0 space-y-2.5 border-t p-3 empty:hidden">
      {efforts.length > 1 && (
        <div role="radiogroup" aria-labelledby={id} className="flex items-center justify-between gap-2">
          <span id={id}>Thinking</span>
          <div className="flex rounded-lg bg-hover p-0.5">
            {efforts.map(([level, label]) => (
              <label
                key={label}
                className="relative rounded-md px-2 py-1 font-medium text-muted text-xs outline-accent hover:text-ink has-checked:bg-raised has-checked:text-ink has-checked:shadow-xs has-focus-visible:outline-2"
              >
                <input
                  type="radio"
                  name={id}
                  checked={level === effort}
                  onChange={() => onChange({ ...value, effort: level })}
                  className="absolute inset-0 size-full opacity-0"
                />
                {label}
              </label>
            ))}
          </div>
        </div>
      )}
      {(long || value.long_context) && (
        <Checkbox
          label="Long context"
          hint={
            long &&
            `Up to ${inTokens(most ?? long.above)} tokens. Past ${inTokens(long.above)} it costs ${inDollars(long.price)}${value.fast ? ", and more when fast" : ""}.`
          }
          checked={Boolean(value.long_context)}
          onChange={({ target }) => onChange({ ...value, long_context: target.checked })}
        />
      )}
      {(fast || value.fast) && (
        <Checkbox
          label="Fast mode"
          hint={fast && `The same model answers sooner, for ${inDollars(fast)}.`}
          checked={Boolean(value.fast)}
          onChange={({ target }) => onChange({ ...value, fast: target.checked })}
        />
      )}
    </div>
  );
}
