import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { toast } from "@/ui/toast";
import { ApiError } from "./client";
import type { Topic } from "./messages";

declare module "@tanstack/react-query" {
  interface Register {
    /** A key begins with the topic that makes it stale, or with "fixed" if none does. */
    queryKey: readonly [Topic | "fixed", ...unknown[]];
    /** `inline`: the screen shows this mutation's error itself, so no toast does. */
    mutationMeta: { inline?: boolean };
  }
}

const ACCOUNT_PAGES = ["/sign-in", "/welcome", "/invite", "/reset"];

/** A whole page load, so that nothing of the last person stays in memory. */
function leaveIfSignedOut(error: Error) {
  if (!(error instanceof ApiError) || error.status !== 401 || ACCOUNT_PAGES.includes(location.pathname))
    return;
  const next = location.pathname + location.search;
  location.replace(next === "/" ? "/sign-in" : `/sign-in?${new URLSearchParams({ next })}`);
}

export const cache = new QueryClient({
  defaultOptions: {
    // The stream says when something is stale. The server may be on this machine, so being offline stops nothing.
    queries: { staleTime: Number.POSITIVE_INFINITY, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({ onError: leaveIfSignedOut }),
  mutationCache: new MutationCache({
    onError(error, _variables, _context, mutation) {
      leaveIfSignedOut(error);
      if (!mutation.meta?.inline) toast(error.message, "danger");
    },
  }),
});

/** Reads a topic again, and resolves once what is on screen is current. */
export function refresh(topic: Topic) {
  return cache.invalidateQueries({ queryKey: [topic] });
}
