import { useId } from "react";

type RadioCardsProps<T> = {
  value: T;
  onChange: (value: T) => void;
  options: readonly { value: T; label: string; hint: string }[];
};

/** A few choices that each need a sentence. Put it in a Fieldset. */
export function RadioCards<T extends string>({ value, onChange, options }: RadioCardsProps<T>) {
  const name = useId();
  return (
    <div className="flex flex-wrap gap-2">
      {options.map((option) => (
        <label
          key={option.value}
          className="flex flex-1 basis-44 items-start gap-2 rounded-lg border p-2.5 hover:bg-hover has-checked:border-accent"
        >
          <input
            type="radio"
            name={name}
            checked={option.value === value}
            onChange={() => onChange(option.value)}
            className="mt-0.5 size-4 shrink-0 accent-accent"
          />
          <span className="min-w-0">
            <span className="block font-medium">{option.label}</span>
            <span className="block text-muted text-xs">{option.hint}</span>
          </span>
        </label>
      ))}
    </div>
  );
}
