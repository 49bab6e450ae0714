import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { NewRun } from "@/api/schema";

export const profilesQuery = (project: string) =>
  queryOptions({
    queryKey: ["runs", "profiles", project],
    queryFn: () =>
      unwrap(api.GET("/api/v1/projects/{project}/run-profiles", { params: { path: { project } } })),
    staleTime: 0, // their remedies also follow agents and providers
  });

export const choicesQuery = (project: string, computer?: string) =>
  queryOptions({
    queryKey: [computer ? "computers" : "projects", project, "run choices", computer],
    queryFn: () =>
      unwrap(
        api.GET("/api/v1/projects/{project}/run-choices", {
          params: { path: { project }, query: { computer } },
        }),
      ),
  });

export const assignRun = (project: string, body: NewRun) =>
  unwrap(api.POST("/api/v1/projects/{project}/runs", { params: { path: { project } }, body }));

export const recentQuery = (project: string) =>
  queryOptions({
    queryKey: ["runs", "recent", project],
    queryFn: async () =>
      (await unwrap(api.GET("/api/v1/projects/{project}/runs", { params: { path: { project } } }))).runs,
  });
