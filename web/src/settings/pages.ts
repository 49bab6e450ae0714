import {
  Blocks,
  Bot,
  Cable,
  ChartColumn,
  CircleDollarSign,
  CircleUser,
  Cpu,
  GitBranch,
  Globe,
  KeyRound,
  Laptop,
  Network,
  Play,
  Plug,
  ScrollText,
  ShieldCheck,
  SlidersHorizontal,
  Ticket,
  Users,
  Webhook,
  Wrench,
} from "lucide-react";
import type { Project } from "@/api/schema";
import { useSession } from "@/shell/session";

const PAGES = [
  { section: "account", group: "You", label: "Account", icon: CircleUser },
  { section: "tokens", group: "You", label: "API tokens", icon: Ticket },
  { section: "keys", group: "You", label: "Personal keys", icon: KeyRound },
  { section: "engines", group: "You", label: "Engines", icon: Cpu },
  { section: "git", group: "You", label: "Git sign-in", icon: GitBranch },
  { section: "computers", group: "You", label: "Computers", icon: Laptop },
  { section: "profiles", group: "You", label: "Run profiles", icon: Play },
  { section: "rules", group: "You", label: "Always allowed", icon: ShieldCheck },
  { section: "project", group: "Project", label: "Project and members", icon: Users },
  { section: "agents", group: "Project", label: "Agents", icon: Bot },
  { section: "packages", group: "Project", label: "Packages", icon: Blocks },
  { section: "mcp", group: "Project", label: "MCP servers", icon: Cable },
  { section: "grants", group: "Project", label: "Tool grants", icon: Wrench },
  { section: "network", group: "Project", label: "Network list", icon: Network },
  { section: "usage", group: "Project", label: "Usage", icon: ChartColumn },
  { section: "spending", group: "Project", label: "Spending", icon: CircleDollarSign },
  { section: "webhook", group: "Project", label: "Webhook", icon: Webhook },
  { section: "project-audit", group: "Project", label: "Project audit", icon: ScrollText },
  { section: "providers", group: "Platform", label: "Providers", icon: Plug },
  { section: "search", group: "Platform", label: "Web search", icon: Globe },
  { section: "platform", group: "Platform", label: "Defaults and limits", icon: SlidersHorizontal },
  { section: "platform-audit", group: "Platform", label: "Platform audit", icon: ScrollText },
] as const;

export type SettingsPage = (typeof PAGES)[number];

const NEEDS: Partial<Record<SettingsPage["section"], Project["can"][number]>> = {
  engines: "chat",
  git: "chat",
  computers: "chat",
  profiles: "assign",
  mcp: "chat",
  grants: "project_grants",
  network: "project_grants",
  usage: "audit",
  spending: "chat",
  webhook: "manage_webhook",
  "project-audit": "audit",
};

/** Those that this person may open. */
export function useSettingsPages() {
  const { me, project } = useSession();
  return PAGES.filter(({ section, group }) => {
    const feature = NEEDS[section];
    return group === "Platform" ? me.can.includes("run_platform") : !feature || project.can.includes(feature);
  });
}
