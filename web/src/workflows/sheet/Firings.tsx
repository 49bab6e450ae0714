import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { api, unwrap } from "@/api/client";
import type { Firing } from "@/api/schema";
import { counted } from "@/chat/words";
import { linkToRun } from "@/runs/place";
import { Part } from "@/runs/sheet/Part";
import { More } from "@/ui/More";
import { Skeleton } from "@/ui/Spinner";
import { Failed } from "@/ui/States";
import { FiringMark, statusWords } from "../Block";
import { fireTime } from "../words";

const PAGE = 10;

const CAUSES = { schedule: null, catch_up: "Catch-up", manual: "Run by hand", webhook: "Webhook" };

export function Firings({ workflow }: { workflow: string }) {
  const query = useInfiniteQuery({
    queryKey: ["workflows", "firings in pages", workflow],
    queryFn: ({ pageParam: before }) =>
      unwrap(
        api.GET("/api/v1/workflows/{workflow}/firings", {
          params: { path: { workflow }, query: { before, limit: PAGE } },
        }),
      ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
  });
  const firings = query.data?.pages.flatMap((page) => page.firings);
  return (
    <Part title="Latest firings">
      {!firings &&
        (query.error ? <Failed error={query.error} onRetry={() => query.refetch()} /> : <Skeleton />)}
      {firings?.length === 0 && <p className="text-muted">It has not fired yet.</p>}
      <ul className="divide-y overflow-hidden rounded-lg border empty:hidden">
        {firings?.map((firing) => (
          <li key={firing.id}>
            {firing.run ? (
              <Link {...linkToRun(firing.run)} className="block -outline-offset-2 hover:bg-hover">
                <FiringRow firing={firing} />
              </Link>
            ) : (
              <FiringRow firing={firing} />
            )}
          </li>
        ))}
      </ul>
      <More query={query} label="Show earlier ones" />
    </Part>
  );
}

function FiringRow({ firing: { status, due_at, until, times, cause, reason } }: { firing: Firing }) {
  const facts = [times > 1 && `${counted(times, "time")}, until ${fireTime(until)}`, CAUSES[cause], reason];
  return (
    <div className="flex gap-2.5 px-3 py-2">
      <span aria-hidden className="mt-0.5">
        <FiringMark status={status} />
      </span>
      <div className="min-w-0 flex-1">
        <p className="flex justify-between gap-2">
          <span className="font-medium">{statusWords(status)}</span>
          <span className="shrink-0 text-muted text-xs tabular-nums leading-5">{fireTime(due_at)}</span>
        </p>
        <p className="line-clamp-2 text-muted text-xs wrap-anywhere">{facts.filter(Boolean).join(" · ")}</p>
      </div>
    </div>
  );
}
