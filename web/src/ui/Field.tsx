import { clsx } from "clsx";
import { type ComponentProps, createContext, type ReactNode, use, useId } from "react";

type Wiring = { id?: string; "aria-describedby"?: string; "aria-invalid"?: boolean };

const FieldContext = createContext<Wiring>({});

/** The attributes that tie a control to the label, hint and error of the Field around it. */
export const useField = () => use(FieldContext);

type FieldProps = {
  label: string;
  hint?: ReactNode;
  error?: string | null;
  /** Shown at the end of the label's line. */
  aside?: ReactNode;
  className?: string;
  children: ReactNode;
};

export function Field({ label, hint, error, aside, className, children }: FieldProps) {
  const id = useId();
  const note = error || hint;
  const wiring = { id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": Boolean(error) };
  return (
    <div className={clsx("flex min-w-0 flex-col gap-1.5", className)}>
      <div className="flex items-center justify-between gap-2">
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        {aside}
      </div>
      <FieldContext value={wiring}>{children}</FieldContext>
      {note && (
        <p
          id={`${id}-note`}
          role={error ? "alert" : undefined}
          className={clsx("text-xs", error ? "text-danger" : "text-muted")}
        >
          {note}
        </p>
      )}
    </div>
  );
}

/** A label over several controls. */
export function Fieldset({ label, aside, children }: Pick<FieldProps, "label" | "aside" | "children">) {
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 flex w-full items-center justify-between gap-2 font-medium">
        {label}
        {aside}
      </legend>
      {children}
    </fieldset>
  );
}

export function Input({ className, ...rest }: ComponentProps<"input">) {
  return <input {...useField()} {...rest} className={clsx("control h-8", className)} />;
}

export function Textarea({ className, ...rest }: ComponentProps<"textarea">) {
  return <textarea {...useField()} {...rest} className={clsx("control py-1.5", className)} />;
}

type CheckboxProps = ComponentProps<"input"> & { label: ReactNode; hint?: ReactNode };

export function Checkbox({ label, hint, className, ...rest }: CheckboxProps) {
  return (
    <label className={clsx("flex items-start gap-2", className)}>
      <input type="checkbox" {...rest} className="mt-0.5 size-4 shrink-0 accent-accent" />
      <span className="min-w-0">
        {label}
        {hint && <span className="block text-muted text-xs">{hint}</span>}
      </span>
    </label>
  );
}
