import { queryOptions } from "@tanstack/react-query";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { NewGrants } from "@/api/schema";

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

/** With neither list, the scope inherits again. It ends once the screen is current, after a conflict too. */
export const putGrants = (scope: string, body: NewGrants) =>
  unwrap(api.PUT("/api/v1/grants/{scope}", { params: { path: { scope } }, body })).finally(() =>
    refresh("agents"),
  );
