import { X } from "lucide-react";
import { createContext, type ReactNode, use } from "react";
import { IconButton } from "./Button";

/** How the shell closes the widget that is inside, if it may be closed. */
export const CloseWidget = createContext<(() => void) | undefined>(undefined);

type WidgetProps = {
  label: string;
  /** Stands in the header in place of the label. */
  header?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
};

/** A tile: a fixed header over a column that fills the rest. The children do their own scrolling. */
export function Widget({ label, header, actions, children }: WidgetProps) {
  const close = use(CloseWidget);
  return (
    <section
      aria-label={label}
      className="@container flex size-full min-w-0 flex-col overflow-hidden bg-surface md:rounded-lg md:border"
    >
      <div className="flex h-11 shrink-0 items-center gap-0.5 border-b pr-1.5 pl-3">
        <div className="flex min-w-0 flex-1 items-center gap-2">
          {header ?? <h2 className="truncate font-medium">{label}</h2>}
        </div>
        {actions}
        {close && <IconButton icon={X} label={`Close ${label}`} onClick={close} />}
      </div>
      <div className="relative flex min-h-0 flex-1 flex-col">{children}</div>
    </section>
  );
}
