import { useMutation } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { CalendarBlock } from "@/api/schema";
import { moment } from "@/ui/dates";
import type { Span } from "../place";
import { atWorkflow, refreshWorkflows } from "../queries";
import { ROW_MINUTES } from "./rows";
import { isTimed, localZone } from "./spans";

export type Moving = ReturnType<typeof useMoving>;

/** Moves one-offs, by a drop or by the arrow keys. */
export function useMoving(span: Span, onMoved: (to: Date) => void) {
  const patch = useMutation({
    scope: { id: "moving" },
    mutationFn: ({ workflow, to }: { workflow: string; to: Date }) =>
      unwrap(
        api.PATCH("/api/v1/workflows/{workflow}", {
          ...atWorkflow(workflow),
          body: { trigger: { kind: "once", at: to.toISOString(), zone: localZone() } },
        }),
      ),
    onSuccess: (_, { to }) => onMoved(to),
    onSettled: refreshWorkflows,
  });

  function nudge({ workflow, at }: CalendarBlock, key: string) {
    const vertical = isTimed(span) ? [0, ROW_MINUTES] : [span === "month" ? 7 : 1, 0];
    const [days = 0, minutes = 0] = key === "ArrowUp" || key === "ArrowDown" ? vertical : [1, 0];
    const sign = key === "ArrowUp" || key === "ArrowLeft" ? -1 : 1;
    // A second press counts from where the first is taking it.
    const to = new Date(patch.isPending && patch.variables.workflow === workflow ? patch.variables.to : at);
    to.setDate(to.getDate() + sign * days);
    patch.mutate({ workflow, to: new Date(to.getTime() + sign * minutes * 60_000) });
  }
  return {
    nudge,
    drop: ({ workflow }: CalendarBlock, to: Date, revert: () => void) =>
      patch.mutate({ workflow, to }, { onError: revert }),
    /** For a screen reader. */
    news: patch.isSuccess && `${patch.data.name} is now at ${moment(patch.variables.to.toISOString())}.`,
  };
}
