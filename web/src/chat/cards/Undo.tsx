import { useMutation, useQuery } from "@tanstack/react-query";
import { Redo2, Undo2 } from "lucide-react";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import type { Undo, UndoRequest } from "@/api/schema";
import { Button } from "@/ui/Button";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Notice } from "@/ui/Notice";
import { Loaded } from "@/ui/States";
import { at, isBusy } from "../queries";
import { useScene } from "../timeline/scene";
import { counted } from "../words";
import { ChangeList } from "./ChangeList";
import { Exact } from "./Exact";

/** With no turn, it takes back the latest undo. */
export function UndoButton({ turn }: { turn?: number }) {
  const { conversation } = useScene();
  const [asking, setAsking] = useState(false);
  if (!conversation.can.includes(conversation.requester ? "answer" : "send")) return null;
  return (
    <>
      <Button
        size="sm"
        variant="ghost"
        icon={turn ? Undo2 : Redo2}
        disabled={isBusy(conversation)}
        onClick={() => setAsking(true)}
      >
        {turn ? "Undo" : "Redo"}
      </Button>
      {asking && <UndoDialog turn={turn} onClose={() => setAsking(false)} />}
    </>
  );
}

export function UndoDialog({ turn, onClose }: { turn?: number; onClose: () => void }) {
  const { id } = useScene().conversation;
  const request = (body: UndoRequest) =>
    unwrap(api.POST("/api/v1/conversations/{conversation}/undo", { ...at(id), body }));
  const preview = useQuery({
    queryKey: ["fixed", "undo", id, turn],
    queryFn: () => request({ turn, apply: false, skip_conflicts: true }),
    gcTime: 0,
  });
  const apply = useMutation({
    mutationFn: ({ change, conflicts }: Undo) =>
      request({ turn, change, apply: true, skip_conflicts: conflicts.length > 0 }),
    onSuccess: ({ applied }) => (applied ? onClose() : preview.refetch()),
    meta: { inline: true },
  });
  const shown = preview.data;
  const redo = shown?.redo ?? !turn;
  const verb = redo ? "Redo" : "Undo";
  return (
    <Dialog
      wide
      title={redo ? "Put the changes back?" : turn ? `Undo turn ${turn}?` : "Rewind the files again?"}
      description="This is what would happen to the workspace. Commits and ignored folders stay as they are."
      onClose={onClose}
    >
      <Loaded query={preview}>{(undo) => <UndoPreview undo={undo} />}</Loaded>
      <Notice>{apply.error?.message}</Notice>
      <Notice tone="warning">
        {apply.data?.applied === false &&
          "The workspace changed while you looked, so nothing was done. This is how it stands now."}
      </Notice>
      <DialogFoot
        disabled={!shown || isEmpty(shown)}
        busy={apply.isPending}
        onClick={() => shown && apply.mutate(shown)}
        onCancel={onClose}
      >
        {shown?.conflicts.length ? `${verb} the rest` : verb}
      </DialogFoot>
    </Dialog>
  );
}

export const isEmpty = ({ changes, caches }: Undo) => changes.files.length === 0 && caches.length === 0;

export function UndoPreview({ undo }: { undo: Undo }) {
  const { changes, caches, conflicts } = undo;
  return (
    <>
      <div className="divide-y overflow-hidden rounded-lg border empty:hidden">
        <ChangeList id="undo" changes={changes} />
      </div>
      {isEmpty(undo) && <p>There is nothing left to take back.</p>}
      {caches.length > 0 && (
        <p className="text-muted">
          It also removes {counted(caches.length, "cache folder")} made along the way.
        </p>
      )}
      {conflicts.length > 0 && (
        <Notice tone="warning">
          Someone has changed these since, so they stay as they are:
          <ul className="mt-1 font-mono text-xs/5">
            {conflicts.map((path) => (
              <li key={path}>
                <Exact text={path} />
              </li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  );
}
