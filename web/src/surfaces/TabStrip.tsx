import { clsx } from "clsx";
import { X } from "lucide-react";
import { keepInView } from "@/ui/keepInView";
import { ArtifactLink } from "./ArtifactLink";
import type { Desk } from "./desks";
import { nameOf } from "./paths";

export function TabStrip({ desk, onClose }: { desk: Desk; onClose: (path: string) => void }) {
  const { workspace, open, active, unseen } = desk;
  const labelOf = (path: string) =>
    open.some((other) => other !== path && nameOf(other) === nameOf(path))
      ? path.split("/").slice(-2).join("/")
      : nameOf(path);
  return (
    <nav aria-label="Open artifacts" className="-ml-1.5 min-w-0">
      <ul className="flex gap-0.5 overflow-x-auto [scrollbar-width:none]">
        {open.map((path) => (
          <li
            key={path}
            ref={path === active ? keepInView : undefined}
            className={clsx(
              "relative flex h-7 max-w-52 shrink-0 items-center rounded-md pr-0.5",
              path === active ? "bg-selected" : "text-muted hover:bg-hover",
            )}
          >
            <ArtifactLink
              workspace={workspace}
              path={path}
              title={path}
              aria-current={path === active ? "page" : undefined}
              className="flex h-full min-w-0 flex-1 items-center gap-1.5 rounded-md pl-2.5 -outline-offset-2"
            >
              {path !== active && unseen.includes(path) && (
                <span role="img" aria-label="New" className="size-1.5 shrink-0 rounded-full bg-accent" />
              )}
              <span className="truncate">{labelOf(path)}</span>
            </ArtifactLink>
            <button
              type="button"
              aria-label={`Close ${labelOf(path)}`}
              onClick={() => onClose(path)}
              className="grid size-6 shrink-0 place-items-center rounded text-muted -outline-offset-2 hover:text-ink"
            >
              <X className="size-3.5!" />
            </button>
          </li>
        ))}
      </ul>
    </nav>
  );
}
