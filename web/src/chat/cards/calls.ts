/** A call in words. Its arguments are whatever the model wrote, so any may be missing or of the wrong type. */

import {
  FilePen,
  FileText,
  FolderSearch,
  Globe,
  ListChecks,
  MessageCircleQuestion,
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
  }),
);

export function argument(call: Call, name: string) {
  const value = call.arguments[name];
  return typeof value === "string" || typeof value === "number" ? String(value) : "";
}

export function describe(call: Call, root: string) {
  const tool = TOOLS.get(call.tool);
  if (!tool) return { icon: Wrench, verb: "Use", object: call.tool, label: `Use ${call.tool}` };
  const verb = call.tool === "shell_job" && call.arguments.stop === true ? "Stop job" : tool.verb;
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
