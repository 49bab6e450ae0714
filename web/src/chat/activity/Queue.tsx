import { useMutation } from "@tanstack/react-query";
import { ArrowDown, ArrowUp, CornerDownRight, type LucideIcon, Pencil, X } from "lucide-react";
import { api, unwrap } from "@/api/client";
import type { MessageQueue, QueuedMessage } from "@/api/schema";
import { useSession } from "@/shell/session";
import { Badge } from "@/ui/Badge";
import { Button, IconButton } from "@/ui/Button";
import { at, refreshConversations } from "../queries";
import { useScene } from "../timeline/scene";
import { counted } from "../words";
import { atMessage } from "./queue";

const MESSAGE = "/api/v1/conversations/{conversation}/queue/{message}";

type QueueProps = { queue: MessageQueue; shown: QueuedMessage[]; onEdit: (message: QueuedMessage) => void };

export function Queue({ queue: { messages, held }, shown, onEdit }: QueueProps) {
  const { id } = useScene().conversation;
  // A refusal means that the queue has moved on, so it is read again either way.
  const { mutate, isPending } = useMutation({
    mutationFn: (request: () => Promise<{ data?: MessageQueue }>) => unwrap(request()),
    onSettled: refreshConversations,
  });
  const steer = ({ seq }: QueuedMessage) =>
    mutate(() => api.PATCH(MESSAGE, { ...atMessage(id, seq), body: { delivery: "steer" } }));
  const remove = ({ seq }: QueuedMessage) => mutate(() => api.DELETE(MESSAGE, atMessage(id, seq)));
  const swap = (one: QueuedMessage, other: QueuedMessage) => {
    const order = messages.map(({ seq }) =>
      seq === one.seq ? other.seq : seq === other.seq ? one.seq : seq,
    );
    mutate(() => api.PUT("/api/v1/conversations/{conversation}/queue", { ...at(id), body: { order } }));
  };

  const [next] = shown;
  return (
    <div aria-busy={isPending}>
      {held && (
        <div className="flex min-h-9 items-center justify-between gap-2 bg-sunken py-1 pr-1.5 pl-3 text-muted text-xs">
          The last turn did not finish, so these wait until someone goes on.
          {next?.can.includes("steer") && (
            <Button size="sm" disabled={isPending} onClick={() => steer(next)}>
              Go on with the queue
            </Button>
          )}
        </div>
      )}
      <ol className="divide-y">
        {shown.map((message, index) => {
          const [above, below] = [shown[index - 1], shown[index + 1]];
          const may = (action: QueuedMessage["can"][number]) => message.can.includes(action);
          // Never `disabled`, which would drop the focus of someone who moves a message by keyboard.
          const control = (icon: LucideIcon, label: string, act?: () => void) => (
            <IconButton
              size="sm"
              icon={icon}
              label={label}
              aria-disabled={!act || isPending}
              onClick={isPending ? undefined : act}
              className={`pointer-coarse:size-8 ${act ? "" : "opacity-40"}`}
            />
          );
          return (
            <li
              key={message.seq}
              className="flex flex-wrap items-center justify-end gap-x-2 py-1 pr-1.5 pl-3"
            >
              <Summary message={message} held={held} />
              <div className="flex">
                {may("move") && shown.length > 1 && (
                  <>
                    {control(ArrowUp, "Move up", above && (() => swap(message, above)))}
                    {control(ArrowDown, "Move down", below && (() => swap(message, below)))}
                  </>
                )}
                {may("edit") && control(Pencil, "Edit", () => onEdit(message))}
                {may("steer") &&
                  control(CornerDownRight, held ? "Send now" : "Steer now", () => steer(message))}
                {may("remove") && control(X, "Remove", () => remove(message))}
              </div>
            </li>
          );
        })}
      </ol>
    </div>
  );
}

function Summary({
  message: { by, text, files, delivery },
  held,
}: {
  message: QueuedMessage;
  held: boolean;
}) {
  const { nameOf } = useScene();
  const mine = useSession().me.person.id === by;
  return (
    <div className="flex min-w-0 flex-1 basis-32 items-center gap-2">
      <p dir="auto" className="line-clamp-2 min-w-0 wrap-anywhere">
        {!mine && <span className="text-muted">{nameOf(by)}: </span>}
        {text.slice(0, 400)}
      </p>
      {files.length > 0 && <Badge>{counted(files.length, "file")}</Badge>}
      {delivery === "steer" && !held && <Badge tone="accent">Read next</Badge>}
    </div>
  );
}
