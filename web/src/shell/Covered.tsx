import { clsx } from "clsx";
import { type ReactNode, useEffect, useRef } from "react";
import { CloseWidget } from "@/ui/Widget";

/** What is covered keeps its state: a half-written message, how far it was scrolled, and where the focus was. */
export function Covered({ by, children }: { by: ReactNode; children: ReactNode }) {
  const covered = Boolean(by);
  const focused = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!covered && document.activeElement === document.body) focused.current?.focus();
  }, [covered]);
  return (
    <div className="relative size-full">
      <div
        inert={covered}
        onFocusCapture={({ target }) => {
          focused.current = target;
        }}
        className={clsx("size-full", covered && "invisible")}
      >
        {children}
      </div>
      {covered && (
        <div className="absolute inset-0">
          <CloseWidget value={undefined}>{by}</CloseWidget>
        </div>
      )}
    </div>
  );
}
