import {
  BookOpen,
  Bot,
  CalendarClock,
  FileText,
  GitBranch,
  Globe,
  ListTodo,
  type LucideIcon,
  MessageCircleQuestion,
  Network,
  Shapes,
  SquareTerminal,
} from "lucide-react";
import type { AgentPackage } from "@/api/schema";

const ICONS = new Map<string, LucideIcon>([
  ["agents", Bot],
  ["calendar", CalendarClock],
  ["delegates", Network],
  ["files", FileText],
  ["git", GitBranch],
  ["shell", SquareTerminal],
  ["skills", BookOpen],
  ["surfaces", Shapes],
  ["planning", MessageCircleQuestion],
  ["tasks", ListTodo],
  ["web", Globe],
  ["workflows", CalendarClock],
]);

/** Only Workyard's own have an icon, so that no other can pass for one of them. */
export function Face({ of: { id, trust, title } }: { of: AgentPackage }) {
  const Icon = trust === "built_in" && ICONS.get(id);
  if (Icon) return <Icon className="size-[54%]!" />;
  return (
    <span aria-hidden className="font-semibold text-xs uppercase">
      {[...title][0]}
    </span>
  );
}
