/** A card's event says how things were. How they are now is read for each viewer. */

import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { isGone } from "@/api/client";
import type { WorkflowOutline } from "@/api/schema";
import { Caption } from "@/chat/cards/Card";
import { workflowQuery } from "../queries";

/** What was read before it went is not current. */
export const current = <T,>(query: UseQueryResult<T>) => (isGone(query.error) ? undefined : query.data);

export const useLive = ({ id }: WorkflowOutline) => useQuery(workflowQuery(id ?? ""));

/** Says why there is nothing current, once that is known. */
export function Absent({ query, noun }: { query: UseQueryResult; noun: string }) {
  if (isGone(query.error))
    return <Caption>This {noun} has since been deleted, or you may not see it.</Caption>;
  if (!query.error || query.data) return null;
  return (
    <Caption>
      How this {noun} stands now did not load. {query.error.message}{" "}
      <button type="button" className="link" onClick={() => query.refetch()}>
        Retry
      </button>
    </Caption>
  );
}
