import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import {
  BookOpen,
  Cpu,
  FolderGit2,
  GitFork,
  History,
  Hourglass,
  type LucideIcon,
  Paperclip,
  Redo2,
  RefreshCw,
  Repeat,
  Shrink,
  SlidersHorizontal,
  Target,
  TriangleAlert,
  Undo2,
} from "lucide-react";
import type { ReactNode } from "react";
import { GUARDS } from "@/agents/guards";
import type { LogEvent } from "@/api/messages";
import type { SettingsChanged } from "@/api/schema";
import { agentPackagesQuery } from "@/packages/queries";
import { fullName } from "@/setup/models";
import { percent } from "../context/reading";
import { Markdown } from "../markdown/Markdown";
import type { UndoRow } from "../timeline/rows";
import { useOpened, useScene } from "../timeline/scene";
import { counted, duration } from "../words";
import { Disclosure } from "./Card";
import { UndoButton } from "./Undo";

/** Something that happened to the conversation, and was not said in it. */
export function Note({ event }: { event: LogEvent }) {
  const { nameOf } = useScene();
  switch (event.type) {
    case "conversation_started":
      return <Line icon={GitFork}>This goes on from the history of an earlier conversation.</Line>;
    case "sandbox_reported":
      return event.enforcement.diagnostics.map((diagnostic) => (
        <Line key={diagnostic} icon={TriangleAlert} warning>
          {diagnostic}
        </Line>
      ));
    case "engine_prompted":
      return (
        <Line icon={Cpu}>
          {event.title}{" "}
          {event.how === "afresh"
            ? "started afresh, from the brief and its last summary"
            : "is doing this work"}
          . The commands that it runs can read its own sign-in.
        </Line>
      );
    case "changes_recorded":
      return (
        <Line icon={History}>
          {event.span
            ? "The computer is back, and the run’s changes are recorded."
            : `The run has no record of ${event.changes.uncovered.join(", ")}.`}
        </Line>
      );
    case "checkout_named":
      return <Line icon={FolderGit2}>The model named its folder {event.name}.</Line>;
    case "attachments_refused":
      return (
        <Line icon={Paperclip} warning>
          The provider refused {event.names.join(", ")}, so the message went again without. {event.reason}
        </Line>
      );
    case "workspace_awaited":
      return (
        <Line icon={Hourglass}>
          Waiting for its turn in this folder, which another conversation is changing.
        </Line>
      );
    case "instructions_loaded":
      return <Opening id={event.seq} icon={BookOpen} title={`Following ${event.path}`} text={event.text} />;
    case "settings_changed":
      return (
        <Line icon={SlidersHorizontal}>
          {nameOf(event.by)} {restatesAll(event) ? "went on from here with" : "chose"} <Chosen {...event} />.
        </Line>
      );
    case "goal_set":
      return (
        <Line icon={Target}>
          {nameOf(event.by)} {event.goal ? `set the goal: ${event.goal}` : "cleared the goal."}
        </Line>
      );
    case "model_retried":
      return (
        <Line icon={RefreshCw} warning>
          {event.reason} Trying again after {duration(event.wait_s)}.
        </Line>
      );
    case "turn_resumed":
      return <Line icon={History}>Recovered after being cut off.</Line>;
    case "turn_interrupted":
      return (
        <Line icon={TriangleAlert} warning>
          Cut off a second time.
        </Line>
      );
    case "loop_noticed":
      return <Line icon={Repeat}>The agent was repeating itself, and was told so.</Line>;
    case "context_overflowed":
      return (
        <Line icon={Shrink}>
          The history outgrew the model, which holds about {counted(event.context_window, "token")}.
        </Line>
      );
    case "context_compacted":
      return (
        <Line icon={Shrink}>
          Pruned old tool output, freeing about {counted(event.tokens_freed, "token")}.
        </Line>
      );
    case "context_summarized":
      return (
        <Opening id={event.seq} icon={Shrink} title="Summarized the earlier history" text={event.text} />
      );
    default:
      return null;
  }
}

export function UndoNote({ row: { event, latest } }: { row: UndoRow }) {
  const { nameOf } = useScene();
  const files = counted(event.changes.files.length + event.changes.more_files, "file");
  return (
    <div className="flex items-center justify-between gap-2">
      <Line icon={event.redo ? Redo2 : Undo2}>
        {nameOf(event.by)} {event.redo ? "put back" : "undid"} the changes of turn {event.turn}
        {event.since && " and later"}, in {files}.
      </Line>
      {latest && !event.redo && <UndoButton />}
    </div>
  );
}

/** As a fork or a follow-up does where its own part begins, though nobody may have chosen anything. */
const restatesAll = ({ guard, model, budget, packages_off }: SettingsChanged) =>
  Boolean(guard && model && budget && packages_off);

function Chosen(event: SettingsChanged) {
  const { guard, model, summaries, packages_off } = event;
  const { agent } = useScene().conversation;
  const packages = useQuery({ ...agentPackagesQuery(agent), enabled: Boolean(packages_off?.length) }).data;
  const titleOf = (name: string) =>
    packages?.find(({ id }) => id === name)?.title ?? name.replace(/^mcp:/, "");
  const named = GUARDS.find(({ value }) => value === guard);
  const off = packages_off?.map(titleOf).join(", ");
  const choices = [
    named && `the ${named.label} guard`,
    model && `the ${model.engine ? "engine" : "model"} ${fullName(model)}`,
    restatesAll(event)
      ? off && `without these packages: ${off}`
      : packages_off && (off ? `to go without these packages: ${off}` : "to use every package"),
    summaries && `to summarize at ${percent(summaries.threshold)} of the context`,
    summaries?.focus && `to focus on “${summaries.focus}”`,
  ];
  return choices.filter(Boolean).join(" and ") || "a new budget";
}

function Line({
  icon: Icon,
  warning,
  children,
}: {
  icon: LucideIcon;
  warning?: boolean;
  children: ReactNode;
}) {
  return (
    <p className="flex gap-2 py-0.5 text-muted">
      <Icon className={clsx("mt-0.5", warning && "text-warning")} />
      <span className="min-w-0 wrap-anywhere">{children}</span>
    </p>
  );
}

type OpeningProps = { id: number; icon: LucideIcon; title: string; text: string };

function Opening({ id, icon: Icon, title, text }: OpeningProps) {
  const [open, toggle] = useOpened(String(id));
  return (
    <>
      <Disclosure open={open} onToggle={toggle}>
        <Icon />
        <span className="truncate">{title}</span>
      </Disclosure>
      {open && (
        <div className="mt-1 ml-2 border-l pl-4 text-muted">
          <Markdown text={text} />
        </div>
      )}
    </>
  );
}
