/** The reads that several features share. A read with one user lives beside that user. */

import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "./client";

export const meQuery = queryOptions({
  queryKey: ["projects", "me"],
  queryFn: () => unwrap(api.GET("/api/v1/me")),
});

export const platformQuery = queryOptions({
  queryKey: ["platform"],
  queryFn: () => unwrap(api.GET("/api/v1/platform")),
});

export const membersQuery = (project: string) =>
  queryOptions({
    queryKey: ["projects", project, "members"],
    queryFn: () => unwrap(api.GET("/api/v1/projects/{project}/members", { params: { path: { project } } })),
  });

export const agentsQuery = (project: string) =>
  queryOptions({
    queryKey: ["agents", "of", project],
    queryFn: () => unwrap(api.GET("/api/v1/projects/{project}/agents", { params: { path: { project } } })),
  });

/** Those that wait on this person, in all their projects. */
export const decisionsQuery = queryOptions({
  queryKey: ["conversations", "decisions"],
  queryFn: () => unwrap(api.GET("/api/v1/decisions")),
});
