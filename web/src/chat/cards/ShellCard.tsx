import { clsx } from "clsx";
import { Folder, Monitor, ShieldCheck, ShieldOff } from "lucide-react";
import type { CommandSubject, JobDetails } from "@/api/schema";
import { useOpened, useScene } from "../timeline/scene";
import { counted, oneLine } from "../words";
import { Aftermath } from "./Aftermath";
import { Caption, Card, Mono, ShowMore } from "./Card";
import { ChangeList } from "./ChangeList";
import { argument, type CallProps, hasOutput, outputLines, statusOf } from "./calls";
import { Exact } from "./Exact";
import { OUTPUT_LINES } from "./limits";

const CLIPPED_LINE_CHARS = 300;

export function ShellCard({ row, words }: CallProps) {
  const { conversation } = useScene();
  const [open, toggle] = useOpened(row.key);
  const { call, init, asked, started, finished } = row;
  const { icon, object, label } = words;
  const subject = started?.subject ?? asked?.request.subject;
  const job = finished?.details?.kind === "job" ? finished.details : undefined;
  const lines = finished && hasOutput(row) ? outputLines(finished.text) : [];
  const shown = open ? lines : lines.slice(-OUTPUT_LINES).map(clipped);
  return (
    <Card
      label={label}
      icon={icon}
      status={statusOf(row, conversation)}
      aside={job && finished?.outcome !== "stopped" && endOf(job, init)}
      open={open}
      onToggle={toggle}
      title={
        call.tool === "shell" && object ? (
          <code className={clsx("block text-xs/5", open ? "whitespace-pre-wrap wrap-anywhere" : "truncate")}>
            <Exact text={open ? object : oneLine(object)} />
          </code>
        ) : (
          label
        )
      }
    >
      {init && open && (
        <Mono className="bg-transparent">
          <Exact text={argument(call, "command")} />
        </Mono>
      )}
      {lines.length > OUTPUT_LINES && !open && (
        <ShowMore open={open} onToggle={toggle}>
          Show {counted(lines.length - OUTPUT_LINES, "earlier line")}
        </ShowMore>
      )}
      {shown.length > 0 && <Mono>{shown.join("\n")}</Mono>}
      {finished?.changes && <ChangeList id={row.key} changes={finished.changes} />}
      {subject?.kind === "command" && <Whereabouts subject={subject} />}
      <Aftermath row={row} />
    </Card>
  );
}

const clipped = (line: string) =>
  line.length > CLIPPED_LINE_CHARS ? `${line.slice(0, CLIPPED_LINE_CHARS)}…` : line;

function endOf({ exit_code, timed_out, job }: JobDetails, evenZero = false) {
  if (timed_out) return "Timed out";
  return exit_code === null ? `Job ${job}` : (evenZero || exit_code !== 0) && `Exit code ${exit_code}`;
}

export function Whereabouts({ subject: { folder, sandboxed } }: { subject: CommandSubject }) {
  const { conversation } = useScene();
  const Shield = sandboxed ? ShieldCheck : ShieldOff;
  return (
    <Caption className="flex flex-wrap gap-x-3 gap-y-1 *:flex *:gap-1 [&_svg]:mt-0.5 [&_svg]:size-3">
      <span className={clsx(!sandboxed && "font-medium text-warning")}>
        <Shield />
        {sandboxed ? "Sandboxed" : "Not sandboxed"}
      </span>
      <span>
        <Monitor />
        {conversation.computer.name}
      </span>
      <span className="min-w-0">
        <Folder />
        <span className="min-w-0">
          <Exact text={folder} />
        </span>
      </span>
    </Caption>
  );
}
