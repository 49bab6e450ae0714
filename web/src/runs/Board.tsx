import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Unplug } from "lucide-react";
import { lazy, type ReactNode, Suspense, useId, useState } from "react";
import type { Decision, Run, RunQueue, Workflow } from "@/api/schema";
import { counted } from "@/chat/words";
import { Ago } from "@/ui/Ago";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Skeleton } from "@/ui/Spinner";
import { Blocked, StopButton } from "./controls";
import { useLinkToRun } from "./place";
import { isBlocked } from "./queries";
import { STATUSES, StatusMark } from "./Status";
import { useByline } from "./words";

const Asks = lazy(async () => ({ default: (await import("./Asks")).Asks }));
const OutsideAsks = lazy(async () => ({ default: (await import("@/hosting/OutsideAsks")).OutsideAsks }));
const PausedWorkflow = lazy(async () => ({ default: (await import("./PausedWorkflow")).PausedWorkflow }));

/** So that a long line does not push the history out of reach. */
const QUEUED_SHOWN = 5;

type BoardProps = { queue: RunQueue; paused: Workflow[]; outside: Decision[] };

/** The runs that have not ended, the person's workflows that have paused themselves, and their keys' calls that wait. */
export function Board({ queue: { needs_you, working, up_next, more_up_next }, paused, outside }: BoardProps) {
  const needy = needs_you.length + paused.length + outside.length;
  const [all, setAll] = useState(false);
  const queued = up_next.length + more_up_next;
  return (
    <div
      className={clsx(
        "grid grid-cols-1 gap-x-4 gap-y-5",
        needy > 0 ? "lg:grid-cols-[minmax(0,3fr)_repeat(2,minmax(0,2fr))]" : "lg:grid-cols-3",
      )}
    >
      <Column title="Needs you" runs={needs_you} count={needy} empty="Nothing is waiting for you.">
        <Suspense fallback={<Skeleton rows={2} />}>
          {outside.map((decision) => (
            <OutsideAsks key={decision.id} decision={decision} />
          ))}
          {paused.map((workflow) => (
            <PausedWorkflow key={workflow.id} workflow={workflow} />
          ))}
        </Suspense>
      </Column>
      <Column title="Working now" runs={working} empty="No run is at work." />
      <Column
        title="Up next"
        runs={all ? up_next : up_next.slice(0, QUEUED_SHOWN)}
        count={queued}
        empty="The queue is empty."
      >
        {all && more_up_next > 0 && (
          <p className="text-center text-muted text-xs">And {counted(more_up_next, "run")} after these.</p>
        )}
        {queued > QUEUED_SHOWN && (
          <Button variant="ghost" size="sm" aria-expanded={all} onClick={() => setAll(!all)}>
            {all ? "Show fewer" : `Show ${up_next.length - QUEUED_SHOWN} more`}
          </Button>
        )}
      </Column>
    </div>
  );
}

type ColumnProps = { title: string; runs: Run[]; count?: number; empty: string; children?: ReactNode };

function Column({ title, runs, count = runs.length, empty, children }: ColumnProps) {
  return (
    <section aria-label={title} className="flex flex-col gap-2">
      <h2 className="flex gap-2 font-medium">
        {title} <span className="text-muted tabular-nums">{count || null}</span>
      </h2>
      {runs.map((run) => (
        <RunCard key={run.id} run={run} />
      ))}
      {count === 0 && (
        <p className="rounded-lg border border-dashed px-3 py-2.5 text-muted lg:py-5 lg:text-center">
          {empty}
        </p>
      )}
      {children}
    </section>
  );
}

function RunCard({ run }: { run: Run }) {
  const linkToRun = useLinkToRun();
  const title = useId();
  return (
    <article aria-labelledby={title} className="@container rounded-lg border bg-raised shadow-xs">
      <div className="relative flex items-start gap-2.5 rounded-[7px] py-2.5 pr-1.5 pl-3 hover:bg-hover">
        <StatusMark status={run.status} className="mt-0.5" />
        <div className="min-w-0 flex-1 text-muted text-xs">
          <div className="flex items-start justify-between gap-1">
            <Link
              {...linkToRun(run.id)}
              id={title}
              className="line-clamp-2 font-medium text-ink text-sm outline-none wrap-anywhere after:absolute after:inset-0 after:rounded-[7px] after:outline-accent focus-visible:after:outline-2"
            >
              {run.title}
            </Link>
            <StopButton run={run} compact />
          </div>
          <p className="truncate">{useByline(run)}</p>
          <p className="mt-1.5 wrap-anywhere">
            {run.computer?.online === false && !run.reason && (
              <Badge tone="warning" icon={Unplug} className="mr-1.5 align-middle">
                Offline
              </Badge>
            )}
            <Standing run={run} />
          </p>
        </div>
      </div>
      {(isBlocked(run) || run.decisions.length > 0) && (
        <div className="space-y-2 px-2 pb-2">
          <Blocked run={run} />
          <Suspense fallback={<Skeleton rows={2} />}>
            {run.decisions.length > 0 && <Asks run={run} />}
          </Suspense>
        </div>
      )}
    </article>
  );
}

function Standing({ run }: { run: Run }) {
  const linkToRun = useLinkToRun();
  if (run.status === "queued") {
    return (
      <>
        {run.reason ?? "It is about to start."}{" "}
        {run.behind && (
          <Link {...linkToRun(run.behind)} className="link relative">
            See that run
          </Link>
        )}
      </>
    );
  }
  return (
    <>
      {STATUSES[run.status].label} · {!run.waiting_since && "started "}
      <Ago at={run.waiting_since ?? run.started_at ?? run.created_at} />
      {run.status === "interrupted" && <span className="block">{run.reason}</span>}
    </>
  );
}
