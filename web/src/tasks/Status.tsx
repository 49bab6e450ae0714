import { Circle, CircleCheck, CircleDot, CircleSlash, Contrast, type LucideIcon } from "lucide-react";
import type { Task } from "@/api/schema";

export type Status = Task["status"];

export const STATUSES: Record<Status, { label: string; icon: LucideIcon; ink: string }> = {
  todo: { label: "To do", icon: Circle, ink: "text-muted" },
  in_progress: { label: "In progress", icon: Contrast, ink: "text-accent *:last:fill-current" },
  review: { label: "In review", icon: CircleDot, ink: "text-warning" },
  done: { label: "Done", icon: CircleCheck, ink: "text-success" },
  cancelled: { label: "Cancelled", icon: CircleSlash, ink: "text-muted" },
};

export const TIER_LABELS: Record<Task["tier"], string> = {
  low: "Low",
  medium: "Medium",
  high: "High",
  max: "Max",
};

export function StatusMark({ status }: { status: Status }) {
  const { label, icon: Icon, ink } = STATUSES[status];
  return (
    <span role="img" aria-label={label} title={label}>
      <Icon className={ink} />
    </span>
  );
}
