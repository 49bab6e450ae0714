import { clsx } from "clsx";
import { Plus } from "lucide-react";
import { Fragment, type KeyboardEvent, memo, useCallback, useMemo, useRef, useState } from "react";
import type { DiffHunk, DiffLine, FileDiff, ReviewComment } from "@/api/schema";
import { Exact } from "@/chat/cards/Exact";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { CommentCard, isHalfWritten, NewComment } from "./Comments";
import type { Reviewed } from "./FileReview";
import { Verdict } from "./Verdict";

const LINES_AT_A_TIME = 1000;

/** A removed line has its old number, and any other its new one. */
const placeOf = (line: DiffLine) =>
  line.new === null
    ? { side: "old" as const, line: line.old ?? 0 }
    : { side: "new" as const, line: line.new };

const keyOf = ({ side, line }: Pick<ReviewComment, "side" | "line">) => `${side} ${line}`;

function firstLines(hunks: DiffHunk[], limit: number) {
  let room = limit;
  return hunks.flatMap((hunk) => {
    const lines = hunk.lines.slice(0, Math.max(room, 0));
    room -= hunk.lines.length;
    return lines.length > 0 ? [{ ...hunk, lines, range: rangeOf(hunk) }] : [];
  });
}

function rangeOf({ lines }: DiffHunk) {
  const side = lines.some((line) => line.new !== null) ? "new" : "old";
  const numbers = lines.flatMap((line) => line[side] ?? []);
  return numbers.length > 1 ? `Lines ${numbers[0]}–${numbers.at(-1)}` : `Line ${numbers[0]}`;
}

/** Tab stops once in each hunk, and the arrows go from line to line. */
function walk(event: KeyboardEvent<HTMLButtonElement>) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const gutters = [
    ...(event.currentTarget.closest("section")?.querySelectorAll<HTMLElement>("[data-gutter]") ?? []),
  ];
  gutters[gutters.indexOf(event.currentTarget) + step]?.focus();
}

export function Hunks({ run, file, diff, rejections, comments }: Reviewed & { diff: FileDiff }) {
  const [limit, setLimit] = useState(LINES_AT_A_TIME);
  const body = useRef<HTMLDivElement>(null);
  const all = useMemo(() => diff.hunks.flatMap(({ lines }) => lines), [diff]);
  const [drafts, setDrafts] = useState(() =>
    all
      .map(placeOf)
      .filter((place) => isHalfWritten(run.id, { file: file.id, ...place }))
      .map(keyOf),
  );
  const hunks = useMemo(() => firstLines(diff.hunks, limit), [diff, limit]);
  const begin = useCallback((key: string) => setDrafts((now) => [...new Set([...now, key])]), []);
  const backTo = (key: string) => body.current?.querySelector<HTMLElement>(`[data-gutter="${key}"]`)?.focus();

  const reviews = run.can.includes("review");
  const rejected = new Set(rejections.map(({ hunk }) => hunk));
  // Windows line ends are worth showing only where some lines have them and some do not.
  const mixed = all.some(({ end }) => end === "lf");
  const shown = new Set(all.slice(0, limit).map((line) => keyOf(placeOf(line))));
  const byLine = Map.groupBy(comments, (comment) =>
    shown.has(keyOf(comment)) ? keyOf(comment) : "elsewhere",
  );
  const cards = (key: string) =>
    byLine
      .get(key)
      ?.map((comment) => (
        <CommentCard key={comment.id} run={run.id} comment={comment} onDone={() => backTo(key)} />
      ));

  return (
    <div ref={body} className="divide-y">
      {hunks.map((hunk) => {
        const gone = rejected.has(null) || rejected.has(hunk.id);
        return (
          <div key={hunk.id}>
            {diff.divisible && (
              <div className="flex h-8 items-center gap-2 pr-1 pl-3 text-muted text-xs">
                {hunk.range}
                {rejected.has(hunk.id) && <Badge tone="danger">Rejected</Badge>}
                <span className="flex-1" />
                {reviews && !rejected.has(null) && (
                  <Verdict run={run.id} file={file.id} hunk={hunk.id} rejected={gone} />
                )}
              </div>
            )}
            {hunk.lines.map((line, index) => {
              const key = keyOf(placeOf(line));
              const close = () => {
                setDrafts((now) => now.filter((other) => other !== key));
                backTo(key);
              };
              return (
                <Fragment key={key}>
                  <Line
                    line={line}
                    first={index === 0}
                    gone={gone}
                    mixed={mixed}
                    onComment={reviews ? begin : undefined}
                  />
                  {cards(key)}
                  {drafts.includes(key) && (
                    <NewComment run={run.id} file={file.id} {...placeOf(line)} onDone={close} />
                  )}
                </Fragment>
              );
            })}
          </div>
        );
      })}
      {all.length > limit && (
        <div className="p-2">
          <Button size="sm" onClick={() => setLimit(limit + LINES_AT_A_TIME)}>
            Show more lines ({(all.length - limit).toLocaleString("en")} left)
          </Button>
        </div>
      )}
      {diff.cut && all.length <= limit && (
        <p className="px-3 py-2 text-muted">The rest is only in the patch.</p>
      )}
      {cards("elsewhere")}
    </div>
  );
}

type LineProps = {
  line: DiffLine;
  first: boolean;
  gone: boolean;
  mixed: boolean;
  onComment?: (key: string) => void;
};

const GUTTER = "flex min-w-11 shrink-0 select-none items-start justify-end pl-1 text-muted";

const Line = memo(function Line({ line, first, gone, mixed, onComment }: LineProps) {
  const place = placeOf(line);
  const [added, removed] = [line.old === null, line.new === null];
  const number = <span className={clsx(removed && "@lg:invisible")}>{place.line}</span>;
  return (
    <div
      className={clsx(
        "group flex font-mono text-xs/5 [tab-size:4]",
        gone ? added && "text-muted" : added ? "bg-success-soft" : removed && "bg-danger-soft",
      )}
    >
      <span className={clsx(GUTTER, "@max-lg:hidden")}>{line.old}</span>
      {onComment ? (
        <button
          type="button"
          data-gutter={keyOf(place)}
          aria-label={`Comment on ${removed ? "removed " : ""}line ${place.line}`}
          tabIndex={first ? 0 : -1}
          onClick={() => onComment(keyOf(place))}
          onKeyDown={walk}
          className={clsx(GUTTER, "relative scroll-mt-16 -outline-offset-2 hover:text-ink")}
        >
          {number}
          <span className="absolute top-0.5 -right-5 hidden rounded bg-accent text-on-accent group-hover:block group-has-focus-visible:block">
            <Plus />
          </span>
        </button>
      ) : (
        <span className={GUTTER}>{number}</span>
      )}
      <span className={clsx("w-6 shrink-0 select-none text-center", added ? "text-success" : "text-danger")}>
        {added ? "+" : removed && "−"}
      </span>
      <span className="min-w-0 whitespace-pre-wrap pr-3 wrap-anywhere">
        <span className={clsx(gone && added && "line-through")}>
          <Exact text={line.text} />
        </span>
        {(line.end === "none" || (mixed && line.end === "crlf")) && (
          <span className="ml-2 select-none whitespace-nowrap font-sans text-muted">
            {line.end === "none" ? "no newline at end" : "CRLF"}
          </span>
        )}
      </span>
    </div>
  );
});
