import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Loaded } from "./States";
import { Widget } from "./Widget";

type ListPageProps<T> = {
  title: string;
  query: UseQueryResult<T[]>;
  actions?: ReactNode;
  empty: ReactNode;
  /** List items that stand above the query's. */
  first?: ReactNode;
  row: (item: T) => ReactNode;
};

/** A page in the shell that is one list. */
export function ListPage<T extends { id: string }>({
  title,
  query,
  actions,
  empty,
  first,
  row,
}: ListPageProps<T>) {
  return (
    <Widget label={title} header={<h1 className="font-medium">{title}</h1>} actions={actions}>
      <title>{`${title} · Workyard`}</title>
      <Loaded query={query} empty={empty}>
        {(items) => (
          <div className="overflow-y-auto @2xl:p-6">
            <ul className="mx-auto max-w-3xl divide-y overflow-hidden @2xl:rounded-lg @2xl:border">
              {first}
              {items.map((item) => (
                <li key={item.id} className={ROW}>
                  {row(item)}
                </li>
              ))}
            </ul>
          </div>
        )}
      </Loaded>
    </Widget>
  );
}

export const ROW = "flex items-center gap-1 pr-2 hover:bg-hover";

/** For the link that fills a row. */
export const ROW_LINK = "flex min-w-0 flex-1 items-center gap-3 rounded-lg p-3 -outline-offset-2";

export function RowText({ facts, children }: { facts: (string | undefined)[]; children: ReactNode }) {
  return (
    <span className="min-w-0 flex-1">
      <span className="block truncate font-medium">{children}</span>
      <span className="block truncate text-muted text-xs">{facts.filter(Boolean).join(" · ")}</span>
    </span>
  );
}
