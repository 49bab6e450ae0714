import type { ReactNode } from "react";

export const BOX = "divide-y overflow-hidden rounded-lg border";

type PartProps = { label: string; actions?: ReactNode; children: ReactNode };

/** One headed part of a task's sheet. */
export function Part({ label, actions, children }: PartProps) {
  return (
    <section aria-label={label} className="flex flex-col gap-2">
      <div className="flex h-7 items-center gap-1">
        <h3 className="mr-auto font-medium">{label}</h3>
        {actions}
      </div>
      {children}
    </section>
  );
}
