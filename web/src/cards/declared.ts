/** What packages declare for the screen. This much is in the first load, and the rest of the folder is not. */

import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { OfferedCard } from "@/api/schema";
import type { CallRow } from "@/chat/timeline/rows";

/** Its addresses last four hours at least. */
const FRESH_FOR_MS = 3_600_000;

export const widgetsAndCardsQuery = (project: string) =>
  queryOptions({
    queryKey: ["packages", "widgets and cards", project],
    queryFn: () =>
      unwrap(api.GET("/api/v1/projects/{project}/widgets-and-cards", { params: { path: { project } } })),
    staleTime: FRESH_FOR_MS,
    refetchInterval: FRESH_FOR_MS,
  });

/** It goes by the source that the log names, since several packages may have a tool of one name. */
export const isOwn = (card: OfferedCard, { started }: CallRow) =>
  started !== undefined && card.sources.includes(started.package);

/** That of the tool's own package, or else the most trusted. A call that never started has none. */
export function cardFor(row: CallRow, cards: OfferedCard[]) {
  if (!row.started || row.init) return undefined;
  const bound = cards.filter(({ tool }) => tool === row.call.tool);
  return bound.find((card) => isOwn(card, row)) ?? bound[0];
}

export function appOf({ started, finished }: CallRow) {
  const result = finished?.details?.kind === "mcp" ? finished.details : undefined;
  const call = finished ? result : started?.subject?.kind === "act" ? started.subject.mcp : undefined;
  return call?.template ? call : undefined;
}

/** Only a call's own package may file it under Changes, and only once it has succeeded. */
export function isChange(row: CallRow, cards: OfferedCard[]) {
  const card = cardFor(row, cards);
  return card?.tab === "changes" && isOwn(card, row) && row.finished?.outcome === "ok";
}
