import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { EyeOff, SearchX, Unplug } from "lucide-react";
import { Tabs } from "radix-ui";
import { lazy, Suspense, useEffect } from "react";
import { isGone } from "@/api/client";
import type { RunReport } from "@/api/schema";
import { chooseProject } from "@/shell/session";
import { Sheet } from "@/ui/Sheet";
import { Skeleton } from "@/ui/Spinner";
import { Empty, Loaded } from "@/ui/States";
import { TABS, type Tab, useFilters, useLinkToRun } from "../place";
import { runQuery } from "../queries";
import { Heading } from "./Heading";
import { Results } from "./Results";
import { Traces } from "./Traces";
import { useLiveEvidence } from "./useLiveEvidence";
import { whyWithheld } from "./words";

const Review = lazy(async () => ({ default: (await import("../review/Review")).Review }));

const LABELS: Record<Tab, string> = { results: "Results", files: "Files", traces: "Traces" };

export function RunSheet() {
  const id = useParams({ from: "/signed-in/shell/runs/$run" }).run;
  const run = useQuery(runQuery(id));
  const navigate = useNavigate();
  const filters = useFilters();
  const close = () => navigate({ to: "/runs", search: filters });
  const gone = isGone(run.error);
  return (
    <Sheet name="run" title={(!gone && run.data?.title) || "Run"} onClose={close}>
      {gone ? (
        <Empty icon={SearchX} title="This run is not here">
          It was deleted, or it belongs to a project that you are not in.
        </Empty>
      ) : (
        <Loaded query={run}>{(run) => <Report key={run.id} run={run} onLeave={close} />}</Loaded>
      )}
    </Sheet>
  );
}

function Report({ run, onLeave }: { run: RunReport; onLeave: () => Promise<void> }) {
  const { tab = "results" } = useSearch({ from: "/signed-in/shell/runs/$run" });
  const navigate = useNavigate();
  const linkToRun = useLinkToRun();
  const files = run.changed_files.length + run.more_files;
  useLiveEvidence(run);
  // A link or a notification may lead here from another project.
  useEffect(() => chooseProject(run.project), [run.project]);
  return (
    <Tabs.Root
      value={tab}
      onValueChange={(picked) => navigate({ ...linkToRun(run.id, picked as Tab), replace: true })}
      className="flex min-h-0 flex-1 flex-col"
    >
      <Heading run={run} onLeave={onLeave} />
      <Tabs.List aria-label="About this run" className="flex shrink-0 gap-1 border-b px-2">
        {TABS.map((name) => (
          <Tabs.Trigger
            key={name}
            value={name}
            className="-mb-px flex h-9 items-center gap-1.5 border-transparent border-b-2 px-2 font-medium text-muted -outline-offset-2 hover:text-ink aria-selected:border-ink aria-selected:text-ink"
          >
            {LABELS[name]}
            {name === "files" && files > 0 && (
              <span aria-hidden className="rounded bg-hover px-1 text-muted text-xs tabular-nums">
                {files}
              </span>
            )}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <Tabs.Content
        key={tab}
        value={tab}
        className="relative flex min-h-0 flex-1 flex-col overflow-y-auto overscroll-contain -outline-offset-2"
      >
        <Panel run={run} tab={tab} />
      </Tabs.Content>
    </Tabs.Root>
  );
}

function Panel({ run, tab }: { run: RunReport; tab: Tab }) {
  if (tab === "results") return <Results run={run} />;
  if (!run.can.includes("inspect")) {
    return (
      <Empty icon={EyeOff} title="Only names and counts are shown">
        {whyWithheld(run)}
      </Empty>
    );
  }
  if (tab === "traces") return <Traces run={run} />;
  if (run.computer?.online === false) {
    const { name, revoked } = run.computer;
    return (
      <Empty icon={Unplug} title={`${name} is ${revoked ? "no longer paired" : "offline"}`}>
        The diff is kept on that computer{revoked ? "" : ", and appears here when it is back"}. Traces has
        each change as it was made.
      </Empty>
    );
  }
  return (
    <Suspense fallback={<Skeleton />}>
      <Review run={run} />
    </Suspense>
  );
}
