import { useQuery } from "@tanstack/react-query";
import { type NavigateOptions, useNavigate } from "@tanstack/react-router";
import {
  ArrowLeftRight,
  CalendarClock,
  CalendarDays,
  CalendarPlus,
  Focus,
  Folder,
  FolderPlus,
  Inbox,
  Layers,
  LayoutList,
  ListTodo,
  LogOut,
  type LucideIcon,
  MessageSquare,
  Play,
  Plus,
  Settings,
  Settings2,
  Shapes,
  SquarePen,
  Wrench,
} from "lucide-react";
import { api, unwrap } from "@/api/client";
import { agentsQuery } from "@/api/queries";
import { useFocusMode } from "@/chat/focus";
import { useSettingsPages } from "@/settings/pages";
import type { Identity } from "@/ui/Avatar";
import { THEMES, useTheme } from "@/ui/theme";
import { useLinkToCalendar } from "@/workflows/links";
import { NEW } from "@/workflows/place";
import { useSignOut } from "./AccountMenu";
import { iconOf, useDeclared } from "./declared";
import { openOverlay } from "./overlays";
import { linkToAgent, useCurrentAgent, useLinkBack } from "./places";
import { useSession } from "./session";

export type Command = {
  /** Needed where two may have the same label. */
  id?: string;
  group: string;
  label: string;
  detail?: string;
  face: LucideIcon | Identity;
  run: () => void;
};

const RECENT_CONVERSATIONS = 200;

function group(name: string, commands: (Omit<Command, "group"> | false | undefined)[]): Command[] {
  return commands.flatMap((command) => (command ? { ...command, group: name } : []));
}

/** Everything that this person can reach from the palette. */
export function useCommands(): Command[] {
  const { me, project } = useSession();
  const navigate = useNavigate();
  const linkBack = useLinkBack();
  const linkToCalendar = useLinkToCalendar();
  const signOut = useSignOut();
  const [, setTheme] = useTheme();
  const agent = useCurrentAgent();
  // The chat and the calendar have entries of their own, which need no declaration or no agent.
  const widgets = useDeclared(agent).widgets.filter(({ id }) => id !== "chat" && id !== "calendar");
  const [focused, setFocused] = useFocusMode(agent?.id ?? "");
  const agents = useQuery(agentsQuery(project.id)).data ?? [];
  const conversations = useRecentConversations(project.id);
  const settings = useSettingsPages();
  const go = (link: NavigateOptions) => () => navigate(link);
  return [
    ...group("Actions", [
      agent?.can.includes("use") && {
        label: "New conversation",
        detail: agent.name,
        face: SquarePen,
        run: go(linkToAgent(agent.id, undefined, "chat")),
      },
      agent && {
        label: focused ? "Leave focus mode" : "Focus mode",
        detail: agent.name,
        face: Focus,
        run: () => setFocused(!focused),
      },
      project.can.includes("assign") && {
        label: "Assign",
        detail: "Start a run",
        face: Play,
        run: () => openOverlay("assign"),
      },
      project.can.includes("write_workflows") && {
        label: "New workflow",
        face: CalendarPlus,
        run: go(linkToCalendar({ workflow: NEW })),
      },
      project.can.includes("create_agents") && {
        label: "New agent",
        face: Plus,
        run: go({ to: "/agents/new" }),
      },
      me.can.includes("create_projects") && {
        label: "New project",
        face: FolderPlus,
        run: () => openOverlay("newProject"),
      },
    ]),
    ...group("Go to", [
      agent && { label: "Chat", face: MessageSquare, run: go(linkBack(agent.id, "chat")) },
      { label: "Runs", face: Layers, run: go({ to: "/runs" }) },
      { label: "Tasks", face: ListTodo, run: go({ to: "/tasks" }) },
      agent && { label: "Artifacts", face: Shapes, run: go(linkBack(agent.id, "artifacts")) },
      agent && { label: "Files", face: Folder, run: go(linkBack(agent.id, "files")) },
      { label: "Calendar", face: CalendarDays, run: go(linkToCalendar()) },
      { label: "Workflows", face: CalendarClock, run: go(linkToCalendar({ show: "workflows" })) },
      ...widgets.map(
        ({ id, title, url, package_title, dock }) =>
          agent && {
            id,
            label: title,
            detail: url ? package_title : undefined,
            face: iconOf(dock[0]),
            run: go(linkBack(agent.id, id)),
          },
      ),
      agent && {
        label: "Config",
        detail: agent.name,
        face: Settings2,
        run: go(linkBack(agent.id, "config")),
      },
      agent && {
        label: "Capabilities",
        detail: agent.name,
        face: Wrench,
        run: go({ to: "/agents/$agent/capabilities", params: { agent: agent.id } }),
      },
      agent && {
        label: "Hosted MCP",
        detail: agent.name,
        face: Settings2,
        run: go({ ...linkBack(agent.id, "config"), hash: "hosted-mcp" }),
      },
      { label: "Decisions", face: Inbox, run: go({ to: "/decisions" }) },
      {
        label: "Manage agents",
        face: LayoutList,
        run: go({ to: "/settings/$section", params: { section: "agents" } }),
      },
      { label: "Settings", face: Settings, run: go({ to: "/settings" }) },
    ]),
    ...group(
      "Agents",
      agents.map((agent) => ({ id: agent.id, label: agent.name, face: agent, run: go(linkBack(agent.id)) })),
    ),
    ...group(
      "Conversations",
      conversations.map(({ id, title, agent, agent_name }) => ({
        id,
        label: title,
        detail: agent_name,
        face: MessageSquare,
        run: go(linkToAgent(agent, id)),
      })),
    ),
    ...group(
      "Projects",
      me.projects.map(
        ({ id, name }) =>
          id !== project.id && {
            id,
            label: name,
            face: ArrowLeftRight,
            run: go({ to: "/projects/$project", params: { project: id } }),
          },
      ),
    ),
    ...group(
      "Settings",
      settings.map(({ section, label, group, icon }) => ({
        id: section,
        label,
        detail: group,
        face: icon,
        run: go({ to: "/settings/$section", params: { section } }),
      })),
    ),
    ...group("Account", [
      ...THEMES.map(({ value, label, icon }) => ({
        label: `${label} theme`,
        face: icon,
        run: () => setTheme(value),
      })),
      { label: "Sign out", face: LogOut, run: () => signOut() },
    ]),
  ];
}

function useRecentConversations(project: string) {
  const params = { path: { project }, query: { limit: RECENT_CONVERSATIONS } };
  const { data } = useQuery({
    queryKey: ["conversations", "recent", project],
    queryFn: () => unwrap(api.GET("/api/v1/projects/{project}/conversations", { params })),
  });
  return data?.conversations ?? [];
}
