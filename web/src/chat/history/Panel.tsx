import { infiniteQueryOptions, keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { MessagesSquare, SearchX } from "lucide-react";
import { memo, type ReactNode, useDeferredValue, useState } from "react";
import { cache } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { Agent, HistoryEntry } from "@/api/schema";
import { Button } from "@/ui/Button";
import { More } from "@/ui/More";
import { Notice } from "@/ui/Notice";
import { Skeleton } from "@/ui/Spinner";
import { Empty, Failed } from "@/ui/States";
import { DeleteDialog } from "./DeleteDialog";
import { Entry } from "./Entry";
import { Family } from "./Family";
import { FilterBar, type Filters, OPENING } from "./FilterBar";
import { grouped, midnight, PERIODS } from "./periods";

/** About what a row takes. */
const ROW_PX = 110;

function historyQuery({ id: agent, project }: Agent, { period, origin, participant, ...rest }: Filters) {
  const daysAgo = PERIODS.find(({ value }) => value === period)?.daysAgo;
  const since = daysAgo === undefined ? undefined : midnight(daysAgo).toISOString();
  const query = { ...rest, agent, since, origin: origin || undefined, participant: participant || undefined };
  return infiniteQueryOptions({
    queryKey: ["conversations", "history", query],
    queryFn: ({ pageParam: before, signal }) =>
      unwrap(
        api.GET("/api/v1/projects/{project}/history", {
          params: { path: { project }, query: { ...query, before } },
          signal,
        }),
      ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    placeholderData: keepPreviousData,
  });
}

export const prefetchHistory = (agent: Agent) => cache.prefetchInfiniteQuery(historyQuery(agent, OPENING));

type PanelProps = {
  agent: Agent;
  current?: string;
  onPick: () => void;
  onLeave: (id: string) => Promise<void>;
  onClose: () => void;
};

export function Panel({ agent, current, onPick, onLeave, onClose }: PanelProps) {
  const [filters, setFilters] = useState(OPENING);
  const [doomed, setDoomed] = useState<HistoryEntry>();
  const history = useInfiniteQuery(historyQuery(agent, filters));
  const { data, error } = history;
  function filter(next: Filters) {
    // The query would be sent only once the page had been drawn again.
    void cache.prefetchInfiniteQuery(historyQuery(agent, next));
    setFilters(next);
  }
  const widen = filters.period !== "all" && (
    <Button size="sm" onClick={() => filter({ ...filters, period: "all" })}>
      {filters.search ? "Search all time" : "Show all time"}
    </Button>
  );
  return (
    <>
      <FilterBar filters={filters} onChange={filter} onClose={onClose} />
      <div aria-busy={history.isPlaceholderData} className="flex min-h-0 flex-1 flex-col overflow-y-auto p-1">
        {!data && (error ? <Failed error={error} onRetry={() => history.refetch()} /> : <Skeleton />)}
        {data && <Groups pages={data.pages} current={current} onPick={onPick} onDelete={setDoomed} />}
        {data && !history.isFetchNextPageError && <Notice>{error?.message}</Notice>}
        {data?.pages[0]?.entries.length === 0 ? (
          <Nothing filters={filters} action={widen} />
        ) : (
          <div className="flex justify-center p-2">
            {history.hasNextPage ? <More query={history} /> : data && widen}
          </div>
        )}
      </div>
      {doomed && (
        <DeleteDialog conversation={doomed} onLeave={onLeave} onClose={() => setDoomed(undefined)} />
      )}
    </>
  );
}

type GroupsProps = Pick<PanelProps, "current" | "onPick"> & {
  pages: { entries: HistoryEntry[] }[];
  onDelete: (entry: HistoryEntry) => void;
};

/** A key press redraws no row until its results come. */
const Groups = memo(({ pages, current, ...handlers }: GroupsProps) => {
  const groups = grouped(pages.flatMap(({ entries }) => entries));
  const first = new Set(groups.flatMap(({ members }) => members).slice(0, Math.ceil(innerHeight / ROW_PX)));
  return groups.map(({ name, members }) => (
    <section key={name} aria-label={name}>
      <h3 className="px-2 pt-3 pb-1 font-medium text-muted text-xs">{name}</h3>
      <Family members={members}>
        {(entry) => (
          <Soon now={first.has(entry)}>
            <Entry entry={entry} current={entry.id === current} {...handlers} />
          </Soon>
        )}
      </Family>
    </section>
  ));
});

/** A row that is out of sight follows the others, a frame or two later. */
function Soon({ now, children }: { now: boolean; children: ReactNode }) {
  return useDeferredValue(true, now) ? children : <div style={{ height: ROW_PX }} />;
}

function Nothing({ filters, action }: { filters: Filters; action: ReactNode }) {
  return filters.search || filters.origin || filters.participant ? (
    <Empty icon={SearchX} title="Nothing matches" action={action}>
      Try other words, or fewer filters.
    </Empty>
  ) : (
    <Empty
      icon={MessagesSquare}
      title={action ? "No conversations in this time" : "No conversations yet"}
      action={action}
    />
  );
}
