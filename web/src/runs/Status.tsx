import { clsx } from "clsx";
import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleDollarSign,
  CircleHelp,
  CirclePause,
  CircleStop,
  CircleX,
  LoaderCircle,
  type LucideIcon,
} from "lucide-react";
import type { Run } from "@/api/schema";
import { Badge, type Tone } from "@/ui/Badge";

export const STATUSES: Record<Run["status"], { label: string; icon: LucideIcon; tone: Tone }> = {
  queued: { label: "Queued", icon: CircleDashed, tone: "neutral" },
  preparing: { label: "Preparing", icon: LoaderCircle, tone: "accent" },
  working: { label: "Working", icon: LoaderCircle, tone: "accent" },
  waiting: { label: "Waiting for an answer", icon: CircleHelp, tone: "warning" },
  paused: { label: "Paused", icon: CirclePause, tone: "neutral" },
  blocked: { label: "Blocked", icon: CircleAlert, tone: "danger" },
  interrupted: { label: "Interrupted", icon: CirclePause, tone: "warning" },
  done: { label: "Done", icon: CircleCheck, tone: "success" },
  stopped: { label: "Stopped", icon: CircleStop, tone: "neutral" },
  failed: { label: "Failed", icon: CircleX, tone: "danger" },
  budget_spent: { label: "Budget spent", icon: CircleDollarSign, tone: "warning" },
};

const INKS: Record<Tone, string> = {
  neutral: "text-muted",
  accent: "text-accent",
  success: "text-success",
  warning: "text-warning",
  danger: "text-danger",
};

export function StatusMark({ status, className }: Pick<Run, "status"> & { className?: string }) {
  const { label, icon: Icon, tone } = STATUSES[status];
  return (
    <span role="img" aria-label={label} title={label} className={className}>
      <Icon className={clsx(INKS[tone], Icon === LoaderCircle && "motion-safe:animate-spin")} />
    </span>
  );
}

export function StatusBadge({ status }: Pick<Run, "status">) {
  const { label, icon, tone } = STATUSES[status];
  return (
    <Badge tone={tone} icon={icon} className={clsx(icon === LoaderCircle && "motion-safe:*:animate-spin")}>
      {label}
    </Badge>
  );
}
