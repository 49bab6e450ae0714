import type { ReactNode } from "react";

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
