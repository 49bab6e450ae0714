import { queryOptions, useMutation } from "@tanstack/react-query";
import { reread } from "@/api/cache";
import { api, unwrap } from "@/api/client";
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
