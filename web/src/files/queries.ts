import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";

/** Nothing announces what a person's own editor changes, so files are read again whenever they come into view. */
const OFTEN = { staleTime: 0, gcTime: 60_000 };

export const folderQuery = (workspace: string, path: string) =>
  queryOptions({
    ...OFTEN,
    queryKey: ["workspaces", workspace, "folder", path],
    queryFn: () =>
      unwrap(
        api.GET("/api/v1/workspaces/{workspace}/files", { params: { path: { workspace }, query: { path } } }),
      ),
  });

export const workspaceQuery = (workspace: string) =>
  queryOptions({
    queryKey: ["workspaces", workspace, "record"],
    queryFn: () => unwrap(api.GET("/api/v1/workspaces/{workspace}", { params: { path: { workspace } } })),
  });

/** This person's own: their default one, and then the last used. */
export const workspacesQuery = (agent: string) =>
  queryOptions({
    queryKey: ["workspaces", "with", agent],
    queryFn: () => unwrap(api.GET("/api/v1/agents/{agent}/workspaces", { params: { path: { agent } } })),
  });
