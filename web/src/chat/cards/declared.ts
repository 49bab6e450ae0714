/** Each tool's card: how it is drawn, and what Changes & Actions makes of its calls. */

import {
  BookOpen,
  Bot,
  Brain,
  Cable,
  CalendarClock,
  CloudDownload,
  CloudUpload,
  FilePen,
  FileText,
  FolderSearch,
  GitCommitHorizontal,
  GitPullRequest,
  Globe,
  ListChecks,
  ListPlus,
  type LucideIcon,
  MessageCircleQuestion,
  Network,
  NotebookPen,
  Paperclip,
  ScrollText,
  Search,
  Shapes,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import { type ComponentType, lazy } from "react";
import type { Call, Changes } from "@/api/schema";
import { mcpSubjectOf } from "@/mcp/subject";
import type { CallRow } from "../timeline/rows";
import { within } from "../words";
import { AskCard } from "./AskCard";
import { AssignCard } from "./AssignCard";
import { argument, type CallProps, type Words } from "./calls";
import { EditCard } from "./EditCard";
import { PlanCard } from "./PlanCard";
import { ShellCard } from "./ShellCard";
import { ToolCard } from "./ToolCard";

type Declaration = {
  icon: LucideIcon;
  verb: string | ((given: Call["arguments"]) => string);
  /** The argument that the verb acts on. */
  names?: string;
  Draw: ComponentType<CallProps>;
  tab: "changes" | "actions" | "todos" | "delegates";
  /** These are listed under Changes, whichever its tab is. */
  changes: (row: CallRow) => Changes | null | undefined;
};

/** What stands for all that a card does not declare. */
const GENERIC: Declaration = {
  icon: Wrench,
  verb: "Use",
  Draw: ToolCard,
  tab: "actions",
  changes: ({ finished }) => finished?.changes,
};

const WORKFLOW_VERBS = new Map<unknown, string>([
  ["create", "Create the workflow"],
  ["change", "Change the workflow"],
  ["run", "Run the workflow"],
  ["read", "Read the workflow"],
  ["list", "List the workflows"],
]);

const CARDS: Record<string, Partial<Declaration>> = {
  fs_read: { icon: FileText, verb: "Read", names: "path" },
  fs_glob: { icon: FolderSearch, verb: "List", names: "pattern" },
  fs_grep: { icon: Search, verb: "Search for", names: "pattern" },
  fs_write: { icon: FilePen, verb: "Write", names: "path", Draw: EditCard, tab: "changes" },
  fs_edit: { icon: FilePen, verb: "Edit", names: "path", Draw: EditCard, tab: "changes" },
  shell: { icon: SquareTerminal, verb: "Run", names: "command", Draw: ShellCard },
  shell_job: {
    icon: SquareTerminal,
    verb: ({ stop }) => (stop === true ? "Stop job" : "Check on job"),
    names: "job",
    Draw: ShellCard,
  },
  web_fetch: { icon: Globe, verb: "Fetch", names: "url" },
  web_search: { icon: Search, verb: "Search the web for", names: "query" },
  engine_tool: { verb: "Use", names: "title" },
  todos: { icon: ListChecks, verb: "Plan", Draw: PlanCard, tab: "todos" },
  ask: { icon: MessageCircleQuestion, verb: "Ask", names: "question", Draw: AskCard },
  delegate: {
    icon: Network,
    verb: "Delegate",
    names: "task",
    Draw: lazy(async () => ({ default: (await import("../delegates/DelegateCard")).DelegateCard })),
    tab: "delegates",
    changes: ({ finished }) =>
      finished?.details?.kind === "delegate" ? finished.details.evidence.changes : null,
  },
  surface_open: {
    icon: Shapes,
    verb: "Show",
    names: "path",
    Draw: lazy(async () => ({ default: (await import("@/surfaces/OpeningCard")).OpeningCard })),
  },
  surface_list_open: { icon: Shapes, verb: "See which artifacts are open" },
  git_commit: { icon: GitCommitHorizontal, verb: "Commit", names: "message" },
  git_fetch: { icon: CloudDownload, verb: "Fetch from the remote" },
  git_push: {
    icon: CloudUpload,
    verb: ({ force }) => (force === true ? "Force-push" : "Push"),
    names: "branch",
  },
  pull_request: {
    icon: GitPullRequest,
    verb: ({ action }) =>
      `${action === "status" ? "Check on the" : action === "merge" ? "Merge the" : "Open a"} pull request`,
    names: "title",
  },
  assign_task: { icon: ListPlus, verb: "Assign", names: "title", Draw: AssignCard },
  workflow: {
    icon: CalendarClock,
    verb: ({ action }) => WORKFLOW_VERBS.get(action) ?? "Workflow",
    names: "name",
    Draw: lazy(async () => ({ default: (await import("@/workflows/card/WorkflowCard")).WorkflowCard })),
  },
  task_page: { icon: NotebookPen, verb: "Save to the task's page" },
  view_attachment: { icon: Paperclip, verb: "Look at the attachment", names: "name" },
  save_attachment: { icon: Paperclip, verb: "Save the attachment", names: "name" },
  skill: { icon: BookOpen, verb: "Load the skill", names: "name" },
  save_skill: { icon: BookOpen, verb: "Save the skill", names: "name" },
  create_agent: { icon: Bot, verb: "Create the agent", names: "name" },
  list_agents: { icon: Bot, verb: "List the project's agents" },
  edit_prompt: { icon: NotebookPen, verb: "Edit its own prompt" },
  memory: {
    icon: Brain,
    verb: ({ id, text }) => (!id ? "Remember" : text ? "Change a memory to" : "Forget a memory"),
    names: "text",
  },
};

const DECLARED = new Map(Object.entries(CARDS).map(([tool, card]) => [tool, { ...GENERIC, ...card }]));
/** It is not looked up by name, so no call of a model's can pass for it. */
const INIT_SCRIPT: Declaration = { ...GENERIC, icon: ScrollText, verb: "Init script", Draw: ShellCard };
const MCP_CALL: Declaration = {
  ...GENERIC,
  icon: Cable,
  Draw: lazy(async () => ({ default: (await import("@/mcp/McpCard")).McpCard })),
};

export const cardOf = (row: CallRow) =>
  row.init ? INIT_SCRIPT : mcpSubjectOf(row) ? MCP_CALL : (DECLARED.get(row.call.tool) ?? GENERIC);

export function describe(row: CallRow, root: string): Words {
  const { call } = row;
  const { icon, names, ...card } = cardOf(row);
  const verb = typeof card.verb === "string" ? card.verb : card.verb(call.arguments);
  const given = names ? argument(call, names) : verb === GENERIC.verb ? call.tool : "";
  const object = names === "path" ? within(root, given) : given;
  return { icon, verb, object, label: `${verb} ${object.slice(0, 200)}`.trim() };
}
