import type { UseInfiniteQueryResult } from "@tanstack/react-query";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { showMore } from "./queries";

export const BOX = "divide-y overflow-hidden rounded-lg border";

type PartProps = { label: string; actions?: ReactNode; children: ReactNode };

/** One headed part of a task's sheet. */
export function Part({ label, actions, children }: PartProps) {
  return (
    <section aria-label={label} className="flex flex-col gap-2">
      <div className="flex h-7 items-center gap-1">
        <h3 className="mr-auto font-medium">{label}</h3>
        {actions}
      </div>
      {children}
    </section>
  );
}

export function More({ query, className }: { query: UseInfiniteQueryResult; className?: string }) {
  if (!query.hasNextPage) return null;
  return (
    <div className={clsx("flex flex-col items-center gap-1 p-1", className)}>
      <Notice>{query.isFetchNextPageError && query.error?.message}</Notice>
      <Button variant="ghost" size="sm" busy={query.isFetchingNextPage} onClick={() => showMore(query)}>
        Show more
      </Button>
    </div>
  );
}
