import { queryOptions, useMutation } from "@tanstack/react-query";
import { reread } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { RunReview } from "@/api/schema";
import { counted } from "@/chat/words";
import { atRun } from "../queries";

export const changesQuery = (run: string) =>
  queryOptions({
    queryKey: ["fixed", "changes", run],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{run}/changes", atRun(run))),
  });

export const diffQuery = (run: string, file: string) =>
  queryOptions({
    queryKey: ["fixed", "diff", run, file],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{run}/changes/{file}", { params: { path: { run, file } } })),
  });

export const reviewQuery = (run: string) =>
  queryOptions({
    queryKey: ["runs", "review", run],
    queryFn: () => unwrap(api.GET("/api/v1/runs/{run}/review", atRun(run))),
  });

/** A change to a run's review. It stays busy until the screen shows it. */
export function useReviewing<T = void>(run: string, change: (given: T) => Promise<unknown>, inline = false) {
  return useMutation({
    mutationFn: change,
    onSuccess: () => reread({ queryKey: reviewQuery(run).queryKey }),
    meta: { inline },
  });
}

/** What no follow-up has been told of, in words. */
export const unsentIn = ({ comments, rejections }: RunReview) =>
  Object.entries({ comment: comments, rejection: rejections })
    .map(([noun, all]) => [noun, all.filter(({ sent_to }) => !sent_to).length] as const)
    .flatMap(([noun, count]) => (count > 0 ? counted(count, noun) : []))
    .join(" and ");
