import type { ComponentProps } from "react";

type SwitchProps = Omit<ComponentProps<"button">, "onChange"> & {
  on: boolean;
  onChange: (on: boolean) => void;
};

/** For a setting that is saved as soon as it is changed. In a form with a Save button, use a Checkbox. */
export function Switch({ on, onChange, ...rest }: SwitchProps) {
  return (
    <button
      type="button"
      role="switch"
      aria-checked={on}
      onClick={() => onChange(!on)}
      {...rest}
      className="group/switch relative h-5 w-8 shrink-0 rounded-full bg-muted/45 p-0.5 after:absolute after:-inset-2 disabled:opacity-40 aria-checked:bg-accent"
    >
      <span className="block size-4 rounded-full border border-transparent bg-surface transition-transform group-aria-checked/switch:translate-x-3 motion-reduce:transition-none" />
    </button>
  );
}
