import { Tabs as Radix } from "radix-ui";
import type { ReactNode } from "react";

type TabsProps<T> = {
  label: string;
  value: T;
  onChange: (value: T) => void;
  tabs: readonly { value: T; label: ReactNode }[];
  /** The panel of the tab that is selected. */
  children: ReactNode;
};

export function Tabs<T extends string>({ label, value, onChange, tabs, children }: TabsProps<T>) {
  return (
    <Radix.Root
      value={value}
      onValueChange={(picked) => onChange(picked as T)}
      className="flex flex-col gap-4"
    >
      <Radix.List aria-label={label} className="flex gap-1 overflow-x-auto rounded-lg bg-hover p-0.5">
        {tabs.map((tab) => (
          <Radix.Trigger
            key={tab.value}
            value={tab.value}
            className="h-7 flex-1 whitespace-nowrap rounded-md px-3 font-medium text-muted -outline-offset-2 hover:text-ink aria-selected:bg-raised aria-selected:text-ink aria-selected:shadow-xs"
          >
            {tab.label}
          </Radix.Trigger>
        ))}
      </Radix.List>
      <Radix.Content value={value} tabIndex={-1} className="outline-none">
        {children}
      </Radix.Content>
    </Radix.Root>
  );
}
