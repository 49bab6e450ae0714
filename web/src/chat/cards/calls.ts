/** A call in words. Its arguments are whatever the model wrote, so any may be missing or of the wrong type. */

import {
  BookOpen,
  Bot,
  Brain,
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
  MessageCircleQuestion,
  NotebookPen,
  Paperclip,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import type { Call, Conversation } from "@/api/schema";
import type { CallRow } from "../timeline/rows";
import { within } from "../words";
import type { Status } from "./Card";

const TOOLS = new Map(
  Object.entries({
    fs_read: { icon: FileText, verb: "Read", names: "path" },
    fs_glob: { icon: FolderSearch, verb: "List", names: "pattern" },
    fs_grep: { icon: Search, verb: "Search for", names: "pattern" },
    fs_write: { icon: FilePen, verb: "Write", names: "path" },
    fs_edit: { icon: FilePen, verb: "Edit", names: "path" },
    shell: { icon: SquareTerminal, verb: "Run", names: "command" },
    shell_job: { icon: SquareTerminal, verb: "Check on job", names: "job" },
    web_fetch: { icon: Globe, verb: "Fetch", names: "url" },
    todos: { icon: ListChecks, verb: "Plan", names: "" },
    ask: { icon: MessageCircleQuestion, verb: "Ask", names: "" },
    web_search: { icon: Search, verb: "Search the web for", names: "query" },
    git_commit: { icon: GitCommitHorizontal, verb: "Commit", names: "message" },
    git_fetch: { icon: CloudDownload, verb: "Fetch from the remote", names: "" },
    git_push: { icon: CloudUpload, verb: "Push", names: "branch" },
    pull_request: { icon: GitPullRequest, verb: "Open a pull request", names: "title" },
    assign_task: { icon: ListPlus, verb: "Assign", names: "title" },
    task_page: { icon: NotebookPen, verb: "Save to the task's page", names: "" },
    view_attachment: { icon: Paperclip, verb: "Look at the attachment", names: "name" },
    save_attachment: { icon: Paperclip, verb: "Save the attachment", names: "name" },
    skill: { icon: BookOpen, verb: "Load the skill", names: "name" },
    save_skill: { icon: BookOpen, verb: "Save the skill", names: "name" },
    create_agent: { icon: Bot, verb: "Create the agent", names: "name" },
    list_agents: { icon: Bot, verb: "List the project's agents", names: "" },
    edit_prompt: { icon: NotebookPen, verb: "Edit its own prompt", names: "" },
    memory: { icon: Brain, verb: "Remember", names: "text" },
  }),
);

export function argument(call: Call, name: string) {
  const value = call.arguments[name];
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

/** For a tool whose arguments change what it does. */
function otherVerb({ tool, arguments: given }: Call) {
  if (tool === "shell_job" && given.stop === true) return "Stop job";
  if (tool === "git_push" && given.force === true) return "Force-push";
  if (tool === "pull_request" && given.action === "status") return "Check on the pull request";
  if (tool === "pull_request" && given.action === "merge") return "Merge the pull request";
  if (tool === "memory" && given.id) return given.text ? "Change a memory to" : "Forget a memory";
}

export function describe(call: Call, root: string) {
  const tool = TOOLS.get(call.tool);
  if (!tool) return { icon: Wrench, verb: "Use", object: call.tool, label: `Use ${call.tool}` };
  const verb = otherVerb(call) ?? tool.verb;
  const given = argument(call, tool.names);
  const object = tool.names === "path" ? within(root, given) : given;
  return { icon: tool.icon, verb, object, label: `${verb} ${object.slice(0, 200)}`.trim() };
}

export function statusOf({ finished }: CallRow, { status }: Conversation): Status {
  if (!finished) return status === "interrupted" ? "interrupted" : "running";
  const { outcome, details } = finished;
  return outcome === "ok" && details?.kind === "job" && details.exit_code === null ? "background" : outcome;
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches a terminal's escape sequences
const ESCAPES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))/g;
/** The shell tool's last line, which the card says in its own way. */
const STATUS_LINE =
  /(?:^|\n)\[(?:Exit code -?\d+|Stopped|Timed out,.*|Running as job \d+\. Use .* stop it)\.\]$/;
const REFUSAL_LINE = /\n\[Connection refused: .*\]/g;

/** As a terminal would have left it: no colour codes, and only the last state of a progress line. */
export function outputLines(text: string) {
  const output = text.replace(REFUSAL_LINE, "").replace(STATUS_LINE, "").replace(ESCAPES, "");
  return output ? output.split("\n").map((line) => line.trimEnd().split("\r").at(-1) ?? "") : [];
}
