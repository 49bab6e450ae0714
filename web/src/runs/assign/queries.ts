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

export const choicesQuery = (project: string) =>
  queryOptions({
    queryKey: ["projects", project, "run choices"],
    queryFn: () =>
      unwrap(api.GET("/api/v1/projects/{project}/run-choices", { params: { path: { project } } })),
  });

export const assignRun = (project: string, body: NewRun) =>
  unwrap(api.POST("/api/v1/projects/{project}/runs", { params: { path: { project } }, body }));
