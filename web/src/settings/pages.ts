import {
  CircleUser,
  KeyRound,
  Plug,
  ScrollText,
  ShieldCheck,
  SlidersHorizontal,
  Ticket,
  Users,
} from "lucide-react";
import { useSession } from "@/shell/session";

const PAGES = [
  { section: "account", group: "You", label: "Account", icon: CircleUser },
  { section: "tokens", group: "You", label: "API tokens", icon: Ticket },
  { section: "keys", group: "You", label: "Personal keys", icon: KeyRound },
  { section: "rules", group: "You", label: "Always allowed", icon: ShieldCheck },
  { section: "project", group: "Project", label: "Project and members", icon: Users },
  { section: "project-audit", group: "Project", label: "Project audit", icon: ScrollText },
  { section: "providers", group: "Platform", label: "Providers", icon: Plug },
  { section: "platform", group: "Platform", label: "Defaults and limits", icon: SlidersHorizontal },
  { section: "platform-audit", group: "Platform", label: "Platform audit", icon: ScrollText },
] as const;

export type SettingsPage = (typeof PAGES)[number];

/** Those that this person may open. */
export function useSettingsPages() {
  const { me, project } = useSession();
  return PAGES.filter(({ section, group }) =>
    group === "Platform" ? me.runs_platform : section !== "project-audit" || project.can.includes("audit"),
  );
}
