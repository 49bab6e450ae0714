import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";

export const capabilitiesQuery = (agent: string, workspace?: string) =>
  queryOptions({
    queryKey: ["agents", agent, "capabilities", workspace],
    queryFn: () =>
      unwrap(
        api.GET("/api/v1/agents/{agent}/capabilities", { params: { path: { agent }, query: { workspace } } }),
      ),
    // No topic says when a skill's file changes in the workspace.
    staleTime: 0,
  });
