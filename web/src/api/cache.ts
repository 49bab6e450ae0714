import { MutationCache, QueryCache, QueryClient, type QueryFilters } from "@tanstack/react-query";
import { toast } from "@/ui/toast";
import { ApiError } from "./client";
import type { Topic } from "./messages";

declare module "@tanstack/react-query" {
  interface Register {
    /** A key begins with the topic that makes it stale, or with "fixed" if none does. */
    queryKey: readonly [Topic | "fixed", ...unknown[]];
    /**
     * `inline`: the screen shows this mutation's error itself, so a toast does only if that screen has gone.
     * `quiet`: no toast ever does.
     */
    mutationMeta: { inline?: boolean; quiet?: boolean };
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

/** The mutations whose dialog or page has closed. */
const unwatched = new WeakSet<object>();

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
      const { inline, quiet } = mutation.meta ?? {};
      if (!quiet && (!inline || unwatched.has(mutation))) toast(error.message, "danger");
    },
  }),
});

cache.getMutationCache().subscribe((event) => {
  if (event.type === "observerRemoved") unwatched.add(event.mutation);
});

/** Reads a topic again or, given none, every topic. Resolves once what is on screen is current. */
export const refresh = (topic?: Topic) =>
  reread({ predicate: ({ queryKey }) => (topic ? follows(queryKey[0], topic) : queryKey[0] !== "fixed") });

/** A workflow's firings have the status of their runs, and much names its computer and says if that is online. */
const FOLLOWERS: Partial<Record<Topic, unknown[]>> = {
  runs: ["workflows"],
  computers: ["runs", "conversations", "workspaces", "engines"],
};

const follows = (key: unknown, topic: Topic) => key === topic || Boolean(FOLLOWERS[topic]?.includes(key));

/** The same for chosen queries. */
export async function reread(filters: QueryFilters) {
  const stale = cache.getQueryCache().findAll(filters);
  await Promise.all(
    stale.map(async (query) => {
      // A read under way may be from before the change. Cancelling it could starve a busy topic, so it ends first.
      if (query.state.fetchStatus === "fetching") await Promise.allSettled([query.promise]);
      await cache.invalidateQueries({ predicate: (other) => other === query }, { cancelRefetch: false });
    }),
  );
}
