import { clsx } from "clsx";
import { ChevronDown } from "lucide-react";
import type { ComponentProps } from "react";
import { useField } from "./Field";

type Option<T> = { value: T; label: string; disabled?: boolean; group?: string };

type SelectProps<T> = Omit<ComponentProps<"select">, "value" | "onChange"> & {
  value: T;
  onChange: (value: T) => void;
  options: readonly Option<T>[];
};

/** The browser's own list, which phones show well. For options that need a description, use MenuChoices. */
export function Select<T extends string>({ value, onChange, options, className, ...rest }: SelectProps<T>) {
  return (
    <span className={clsx("relative block", className)}>
      <select
        {...useField()}
        {...rest}
        value={value}
        onChange={(event) => onChange(event.target.value as T)}
        className="control h-8 appearance-none truncate pr-8"
      >
        {[...Map.groupBy(options, ({ group }) => group)].map(([group, members]) =>
          group ? (
            <optgroup key={group} label={group}>
              {members.map(drawOption)}
            </optgroup>
          ) : (
            members.map(drawOption)
          ),
        )}
      </select>
      <ChevronDown className="pointer-events-none absolute top-2 right-2 text-muted" />
    </span>
  );
}

function drawOption({ value, label, disabled }: Option<string>) {
  return (
    <option key={value} value={value} disabled={disabled}>
      {label}
    </option>
  );
}
