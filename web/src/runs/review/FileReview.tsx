import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ChevronRight, KeyRound, MessageSquare, TriangleAlert } from "lucide-react";
import type { Rejection, ReviewComment, RunFile, RunReport } from "@/api/schema";
import { ChangeKind } from "@/chat/cards/ChangeList";
import { LineCounts } from "@/chat/cards/Diff";
import { Exact } from "@/chat/cards/Exact";
import { counted } from "@/chat/words";
import { Badge } from "@/ui/Badge";
import { Loaded } from "@/ui/States";
import { Hunks } from "./Hunks";
import { diffQuery } from "./queries";
import { LivesOn, Verdict } from "./Verdict";

export type Reviewed = { run: RunReport; file: RunFile; rejections: Rejection[]; comments: ReviewComment[] };

type Props = Reviewed & { flag?: string; open: boolean; onToggle: () => void };

export function FileReview({ flag, open, onToggle, ...reviewed }: Props) {
  const { run, file, rejections, comments } = reviewed;
  const rejected = rejections.some(({ hunk }) => hunk === null);
  const reviews = run.can.includes("review");
  return (
    <section aria-label={file.path} className="overflow-clip rounded-lg border">
      <div className={clsx("sticky top-0 z-10 flex items-center gap-1 bg-sunken pr-1", open && "border-b")}>
        <button
          type="button"
          aria-expanded={open}
          onClick={onToggle}
          className="flex min-h-9 min-w-0 flex-1 items-center gap-2 rounded-md py-1 pl-2 text-left -outline-offset-2"
        >
          <ChevronRight className={clsx("text-muted", open && "rotate-90")} />
          <ChangeKind change={file.change} />
          <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 gap-y-0.5">
            <code className={clsx("min-w-0 text-xs/5 wrap-anywhere", rejected && "text-muted line-through")}>
              <Exact text={file.path} />
            </code>
            <LineCounts files={[{ ...file, diff: null }]} />
            {file.note && <Badge>{file.note}</Badge>}
            {file.secret && <Badge icon={KeyRound}>Secret</Badge>}
            {flag && (
              <Badge tone="warning" icon={TriangleAlert} title={flag}>
                May run later
              </Badge>
            )}
            {rejections.length > 0 && (
              <Badge tone="danger">
                {rejected ? "Rejected" : `${counted(rejections.length, "hunk")} rejected`}
              </Badge>
            )}
            {comments.length > 0 && (
              <Badge tone="accent" icon={MessageSquare}>
                {counted(comments.length, "comment")}
              </Badge>
            )}
          </span>
        </button>
        {reviews && <Verdict run={run.id} file={file.id} rejected={rejected} />}
      </div>
      <LivesOn rejections={rejections} />
      {open &&
        (file.secret && !reviews ? (
          <p className="px-3 py-2 text-muted">
            A secret file is shown only to those who may review this run.
          </p>
        ) : (
          <Body {...reviewed} />
        ))}
    </section>
  );
}

function Body(reviewed: Reviewed) {
  const diff = useQuery(diffQuery(reviewed.run.id, reviewed.file.id));
  const noLines = reviewed.file.change === "modified" ? "No line changed." : "The file is empty.";
  return (
    <Loaded query={diff}>
      {(diff) =>
        diff.hunks.length > 0 ? (
          <Hunks {...reviewed} diff={diff} />
        ) : (
          <p className="px-3 py-2 text-muted">
            {diff.binary ? "It is not text. The patch holds it." : noLines}
          </p>
        )
      }
    </Loaded>
  );
}
