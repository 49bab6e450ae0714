import { queryOptions, useMutation, useQuery } from "@tanstack/react-query";
import { cache } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import { type Layout, parseLayout } from "./widgets";

export const layoutQuery = (agent: string) =>
  queryOptions({
    queryKey: ["fixed", "layout", agent],
    queryFn: async () => {
      const saved = await unwrap(api.GET("/api/v1/agents/{agent}/layout", { params: { path: { agent } } }));
      return parseLayout(saved.value);
    },
  });

/** How this person has arranged this agent's widgets. A change shows at once, and is saved behind it. */
export function useLayout(agent: string) {
  const params = { path: { agent } };
  const query = useQuery(layoutQuery(agent));
  const { mutate: save } = useMutation({
    // Saves in one scope go one at a time, so the last one wins.
    scope: { id: `layout ${agent}` },
    mutationFn: (value: Layout) =>
      api.PUT("/api/v1/agents/{agent}/layout", { params, body: { value }, keepalive: true }),
    onMutate: (value) => cache.setQueryData(layoutQuery(agent).queryKey, value),
  });
  return { query, save };
}
