import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { History as HistoryIcon, Search, SearchX } from "lucide-react";
import { useCallback, useEffect, useState } from "react";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Input } from "@/ui/Field";
import { More } from "@/ui/More";
import { Select } from "@/ui/Select";
import { Empty, Loaded } from "@/ui/States";
import { type Filters, OUTCOMES, useFilters } from "./place";
import { historyQuery, tagsQuery } from "./queries";
import { RunRow } from "./RunRow";
import { STATUSES } from "./Status";

const TYPING_PAUSE_MS = 200;
const MAX_SEARCH_CHARS = 200;

export function useHistory() {
  const filters = useFilters();
  const query = useInfiniteQuery({
    ...historyQuery(useSession().project.id, filters),
    select: ({ pages }) => pages.flatMap(({ runs }) => runs),
    placeholderData: keepPreviousData,
  });
  const filtered = Object.values(filters).some(Boolean);
  return { query, filtered, neverRan: !filtered && !query.isPlaceholderData && query.data?.length === 0 };
}

function useSetFilters() {
  const navigate = useNavigate();
  return useCallback(
    (change: Filters) =>
      navigate({ to: ".", search: (rest: Filters) => ({ ...rest, ...change }), replace: true }),
    [navigate],
  );
}

/** The runs that have ended, the latest first. */
export function History({ query, filtered }: ReturnType<typeof useHistory>) {
  const setFilters = useSetFilters();
  const clear = () => setFilters({ search: undefined, outcome: undefined, tag: undefined });
  const empty = filtered ? (
    <Empty icon={SearchX} title="No run matches" action={<Button onClick={clear}>Clear filters</Button>} />
  ) : (
    <Empty icon={HistoryIcon} title="No run has ended yet">
      Each one is kept here, with the evidence of what it did.
    </Empty>
  );
  return (
    <section aria-label="History" className="mt-5 flex flex-col gap-2">
      <div className="flex flex-wrap items-center gap-2">
        <h2 className="@max-2xl:w-full mr-auto font-medium">History</h2>
        <SearchBox />
        <Choices />
      </div>
      <div className="flex flex-col overflow-hidden rounded-lg border">
        <Loaded query={query} empty={empty}>
          {(runs) => (
            <ul aria-busy={query.isPlaceholderData} className="divide-y">
              {runs.map((run) => (
                <li key={run.id}>
                  <RunRow run={run} />
                </li>
              ))}
            </ul>
          )}
        </Loaded>
      </div>
      <More query={query} label="Show older runs" />
    </section>
  );
}

/** What is typed reaches the URL after a pause. Until then the box holds it. */
function SearchBox() {
  const { search = "" } = useFilters();
  const setFilters = useSetFilters();
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined) return;
    if (typed === search) return setTyped(undefined);
    const timer = setTimeout(() => setFilters({ search: typed || undefined }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, search, setFilters]);
  return (
    <span className="relative @2xl:w-60 w-full">
      <Search className="pointer-events-none absolute top-2 left-2.5 text-muted" />
      <Input
        type="search"
        aria-label="Search runs"
        placeholder="Search by title"
        maxLength={MAX_SEARCH_CHARS}
        value={typed ?? search}
        onChange={({ target }) => setTyped(target.value)}
        className="pl-8"
      />
    </span>
  );
}

function Choices() {
  const { outcome, tag } = useFilters();
  const setFilters = useSetFilters();
  const used = useQuery(tagsQuery(useSession().project.id)).data ?? [];
  const tags = [...new Set(tag ? [...used, tag] : used)];
  const size = "@2xl:w-36 min-w-0 @max-2xl:flex-1";
  return (
    <>
      <Select
        aria-label="Outcome"
        value={outcome ?? ""}
        onChange={(picked) => setFilters({ outcome: picked || undefined })}
        options={[
          { value: "", label: "Any outcome" },
          ...OUTCOMES.map((value) => ({ value, label: STATUSES[value].label })),
        ]}
        className={size}
      />
      {tags.length > 0 && (
        <Select
          aria-label="Tag"
          value={tag ?? ""}
          onChange={(picked) => setFilters({ tag: picked || undefined })}
          options={[{ value: "", label: "Any tag" }, ...tags.map((value) => ({ value, label: value }))]}
          className={size}
        />
      )}
    </>
  );
}
