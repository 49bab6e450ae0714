import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Button } from "./Button";
import { Notice } from "./Notice";

type MoreProps = { query: UseInfiniteQueryResult; label?: string; className?: string };

/** The foot of a list that comes in pages. */
export function More({ query, label = "Show more", className }: MoreProps) {
  if (!query.hasNextPage) return null;
  const showMore = async () => {
    // Asking for a page would cancel a refresh that is under way, and its news would be lost.
    if (query.isFetching) await query.refetch({ cancelRefetch: false });
    await query.fetchNextPage();
  };
  return (
    <div className={clsx("flex flex-col items-center gap-1 p-1", className)}>
      <Notice>{query.isFetchNextPageError && query.error?.message}</Notice>
      <Button size="sm" busy={query.isFetchingNextPage} onClick={showMore}>
        {label}
      </Button>
    </div>
  );
}
