/** How a workflow looks, in the Calendar and in the chat. Nothing here loads the calendar library. */

import { clsx } from "clsx";
import { CalendarClock, CalendarX2, CircleSlash, type LucideIcon } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import type { Firing, Workflow } from "@/api/schema";
import { STATUSES, StatusBadge, StatusMark } from "@/runs/Status";
import { Badge, type Tone } from "@/ui/Badge";
import { colourOf, ICONS } from "@/ui/identity";

type Looks = { name: string; icon?: string | null; colour?: string | null };

/** For an element that uses `TINTED`. With no colour chosen its name decides, as a proposal has no id yet. */
export const tint = ({ colour, name }: Looks) => ({ "--tint": colourOf(colour, name) }) as CSSProperties;

export const TINTED = "border-(--tint) bg-[color-mix(in_oklab,var(--tint)_13%,var(--color-surface))]";

/** Within an element that has the workflow's `tint`. */
export function WorkflowIcon({ icon, className }: Pick<Looks, "icon"> & { className?: string }) {
  const Icon = ICONS.get(icon ?? "") ?? CalendarClock;
  return <Icon className={clsx("text-[color-mix(in_oklab,var(--tint)_75%,var(--color-ink))]", className)} />;
}

type BlockProps = {
  workflow: Looks & Pick<Workflow, "schedule"> & Partial<Pick<Workflow, "state" | "running" | "needs_you">>;
  /** Stands at the end in place of its state and its run's status. */
  aside?: ReactNode;
  className?: string;
  children?: ReactNode;
};

export function Block({ workflow, aside, className, children }: BlockProps) {
  const { state, running, needs_you } = workflow;
  return (
    <div
      style={tint(workflow)}
      className={clsx("min-w-0 rounded-md border-l-3 px-2.5 py-2", TINTED, className)}
    >
      <div className="flex items-start gap-2">
        <WorkflowIcon icon={workflow.icon} className="mt-0.5" />
        <div className="min-w-0 flex-1 wrap-anywhere">
          <p className="font-medium">{workflow.name}</p>
          <p className="text-muted text-xs">{workflow.schedule}</p>
        </div>
        {aside ?? (
          <div className="flex flex-wrap justify-end gap-1">
            {running && <FiringBadge status={running.status} />}
            {state && <StateBadge state={state} needs_you={needs_you} />}
          </div>
        )}
      </div>
      {children}
    </div>
  );
}

export const STATES = { draft: "Draft", active: "Active", paused: "Paused" };

function StateBadge({ state, needs_you }: Pick<Workflow, "state"> & { needs_you?: boolean }) {
  const tone: Tone = needs_you ? "danger" : state === "active" ? "success" : "neutral";
  return (
    <Badge tone={tone} className={clsx(tone === "neutral" && "text-ink!")}>
      {STATES[state]}
    </Badge>
  );
}

type Status = Pick<Firing, "status">;

const UNRUN: Record<"skipped" | "missed", { label: string; icon: LucideIcon }> = {
  skipped: { label: "Skipped", icon: CircleSlash },
  missed: { label: "Missed", icon: CalendarX2 },
};

const isUnrun = (status: Firing["status"]) => status === "skipped" || status === "missed";

export const statusWords = (status: Firing["status"]) =>
  (isUnrun(status) ? UNRUN[status] : STATUSES[status]).label;

export function FiringBadge({ status }: Status) {
  if (!isUnrun(status)) return <StatusBadge status={status} />;
  return <Badge icon={UNRUN[status].icon}>{UNRUN[status].label}</Badge>;
}

export function FiringMark({ status, className }: Status & { className?: string }) {
  if (!isUnrun(status)) return <StatusMark status={status} className={className} />;
  const { label, icon: Icon } = UNRUN[status];
  return (
    <span role="img" aria-label={label} title={label} className={className}>
      <Icon className="text-muted" />
    </span>
  );
}
