import { Link } from "@tanstack/react-router";
import { GlobeLock } from "lucide-react";
import { memo } from "react";
import type { Run } from "@/api/schema";
import { cost, counted } from "@/chat/words";
import { Ago } from "@/ui/Ago";
import { Badge } from "@/ui/Badge";
import { useLinkToRun } from "./place";
import { STATUSES, StatusMark } from "./Status";
import { useByline } from "./words";

const TAGS_SHOWN = 3;

/** One run as a row of any list. All of it leads to the run's sheet. */
export const RunRow = memo(function RunRow({ run }: { run: Run }) {
  const linkToRun = useLinkToRun();
  const { status, tags, files_changed, lines_added, lines_removed, refused_hosts } = run;
  const facts = [status !== "done" && STATUSES[status].label, useByline(run), run.reason];
  return (
    <Link
      {...linkToRun(run.id)}
      activeOptions={{ includeSearch: false }}
      className="@container/row flex w-full min-w-0 items-start gap-2.5 px-3 py-2.5 -outline-offset-2 hover:bg-hover aria-[current]:bg-selected"
    >
      <StatusMark status={status} className="mt-0.5" />
      <span className="min-w-0 flex-1">
        <span className="flex items-center gap-1.5">
          <span className="truncate font-medium">{run.title}</span>
          {refused_hosts.length > 0 && (
            <Badge tone="warning" icon={GlobeLock}>
              <span className="@max-xl/row:sr-only">{counted(refused_hosts.length, "host")} refused</span>
            </Badge>
          )}
          {tags.slice(0, TAGS_SHOWN).map((tag) => (
            <Badge key={tag} className="@max-xl/row:hidden">
              <span className="max-w-24 truncate">{tag}</span>
            </Badge>
          ))}
          {tags.length > TAGS_SHOWN && (
            <span className="@max-xl/row:hidden text-muted text-xs">+{tags.length - TAGS_SHOWN}</span>
          )}
        </span>
        <span className="block truncate text-muted text-xs">{facts.filter(Boolean).join(" · ")}</span>
      </span>
      <span className="flex shrink-0 @2xl/row:flex-row flex-col-reverse @2xl/row:items-center items-end @2xl/row:gap-4 @2xl/row:self-center text-muted text-xs tabular-nums">
        {files_changed > 0 && (
          <span className="flex gap-1.5">
            {counted(files_changed, "file")}
            {lines_added > 0 && <span className="font-mono text-success">+{lines_added}</span>}
            {lines_removed > 0 && <span className="font-mono text-danger">−{lines_removed}</span>}
          </span>
        )}
        <span className="@max-2xl/row:hidden w-24 text-right">{cost(run.usage)}</span>
        <span className="@2xl/row:w-22 text-right leading-5">
          <Ago at={run.ended_at ?? run.created_at} />
        </span>
      </span>
    </Link>
  );
});
