import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Pause, Play } from "lucide-react";
import { api, unwrap } from "@/api/client";
import type { RunQueue, RunQueueChange } from "@/api/schema";
import { counted } from "@/chat/words";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Field } from "@/ui/Field";
import { Notice } from "@/ui/Notice";
import { Popover } from "@/ui/Popover";
import { Select } from "@/ui/Select";
import { refreshRuns } from "./queries";

const SLOT_COUNTS = [1, 2, 3, 4, 5, 6, 7, 8];

function useChangeQueue() {
  const project = useSession().project.id;
  return useMutation({
    mutationFn: (body: RunQueueChange) =>
      unwrap(api.PATCH("/api/v1/projects/{project}/queue", { params: { path: { project } }, body })),
    onSuccess: refreshRuns,
  });
}

export function QueueControls({ queue }: { queue: RunQueue }) {
  const change = useChangeQueue();
  const { paused, can } = queue;
  return (
    <>
      <div className="flex items-center justify-between gap-2">
        <Slots queue={queue} />
        {can.includes("pause") && (
          <Button
            variant={paused ? "secondary" : "ghost"}
            icon={paused ? Play : Pause}
            busy={change.isPending}
            onClick={() => change.mutate({ paused: !paused })}
            className={clsx(!paused && "-mr-2")}
          >
            {paused ? "Resume" : "Pause all"}
          </Button>
        )}
      </div>
      <Notice tone="warning">
        {paused &&
          "This project's runs are paused. None starts, and those at work halt before their next step."}
      </Notice>
    </>
  );
}

function Slots({ queue: { slots, workers, slots_in_use, extra_slot, can } }: { queue: RunQueue }) {
  const change = useChangeQueue();
  const total = slots * workers + Number(extra_slot);
  const trigger = (
    <Button variant="ghost" className="-ml-2 gap-2 px-2!">
      <span className={clsx("flex gap-0.5", total > 17 && "hidden")}>
        {Array.from({ length: total }, (_, index) => index).map((slot) => (
          <span
            key={slot}
            className={clsx("h-3.5 w-1.5 rounded-xs", slot < slots_in_use ? "bg-accent" : "bg-line-strong")}
          />
        ))}
      </span>
      {slots_in_use} of {counted(total, "slot")} in use
    </Button>
  );
  return (
    <Popover label="Slots" trigger={trigger} className="w-88 space-y-3 p-4">
      <p>
        Each run takes a slot from its start to its end, even while it waits for an answer. Chats take none.
      </p>
      <p className="text-muted">
        All of this server's projects share the slots, and a free one goes to whoever holds the fewest.{" "}
        {extra_slot
          ? "There is one extra for now, because a run has waited an hour on a person."
          : "Once a run has waited an hour on a person, one extra run may start."}
      </p>
      {can.includes("set_slots") ? (
        <Field
          label={workers > 1 ? `Runs at a time, on each of ${workers} workers` : "Runs at a time"}
          hint="Lowering it stops nothing that has begun."
        >
          <Select
            value={String((change.isPending && change.variables.slots) || slots)}
            onChange={(count) => change.mutate({ slots: Number(count) })}
            options={SLOT_COUNTS.map((count) => ({ value: String(count), label: String(count) }))}
          />
        </Field>
      ) : (
        <p className="text-muted">An admin of the server's first project can change their number.</p>
      )}
    </Popover>
  );
}
