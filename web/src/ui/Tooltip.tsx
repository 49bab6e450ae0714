import { Tooltip as Radix } from "radix-ui";
import type { ReactElement, ReactNode } from "react";

export const TooltipProvider = Radix.Provider;

export type Side = "top" | "right" | "bottom" | "left";

export function Tooltip(props: { label: ReactNode; side?: Side; children: ReactElement }) {
  return (
    <Radix.Root>
      <Radix.Trigger
        asChild
        // Focus that comes back from a closed menu or dialog should not raise a tooltip under the mouse.
        onFocus={(event) => event.target.matches(":focus-visible") || event.preventDefault()}
      >
        {props.children}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          side={props.side}
          sideOffset={6}
          collisionPadding={8}
          className="z-50 max-w-72 rounded-md bg-ink px-2 py-1 text-surface text-xs wrap-anywhere"
        >
          {props.label}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
