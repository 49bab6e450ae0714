import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import type { Conversation, DeletionPreview } from "@/api/schema";
import { formatSize } from "@/files/sizes";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Fieldset } from "@/ui/Field";
import { Notice } from "@/ui/Notice";
import { RadioCards } from "@/ui/RadioCards";
import { Loaded } from "@/ui/States";
import { toast } from "@/ui/toast";
import { at, refreshConversations } from "../queries";
import { counted } from "../words";

type DeleteProps = {
  conversation: Conversation;
  onLeave: (id: string) => Promise<void>;
  onClose: () => void;
};

const whyNotKept = ({ computer }: Conversation) =>
  computer.kind === "paired"
    ? `to keep them, first run “workyard paired allow --checkouts” on ${computer.name}.`
    : "only the operator can keep them.";

export function DeleteDialog({ conversation, onLeave, onClose }: DeleteProps) {
  const { id, title, workspace_name } = conversation;
  const [choice, setChoice] = useState<"keep" | "remove">("keep");
  const preview = useQuery({
    queryKey: ["fixed", "preview", id],
    queryFn: () => unwrap(api.GET("/api/v1/conversations/{conversation}/deletion-preview", at(id))),
    gcTime: 0,
  });
  const remove = useMutation({
    /** Its tab closes first, so that nothing on screen asks for it once it has gone. */
    async mutationFn({ keep_as }: DeletionPreview) {
      await onLeave(id);
      const query = { with_folder: choice === "remove" || !keep_as };
      const params = { ...at(id).params, query };
      const { kept } = await unwrap(api.DELETE("/api/v1/conversations/{conversation}", { params }));
      if (kept) toast(`Its files are now in the workspace “${kept.name}”.`);
      await refreshConversations();
    },
    onSuccess: onClose,
    meta: { inline: true },
  });
  const shown = preview.data;
  const delegates = shown?.delegates ? `, with its ${counted(shown.delegates, "delegate")},` : "";
  return (
    <Dialog
      title="Delete this conversation?"
      description={`“${title}”${delegates} goes for everyone in it, and its turns can no longer be undone. Its forks stay, and so does all that is in the workspace “${workspace_name}”.`}
      onClose={onClose}
    >
      <Loaded query={preview}>
        {({ files, bytes, names, keep_as }) => {
          if (files === 0) return <p className="text-muted">Its own folder holds nothing to keep.</p>;
          const held = `Its own folder holds ${counted(files, "file")} (${formatSize(bytes)})`;
          if (!keep_as)
            return (
              <Notice tone="warning">
                {held}. They go too: {whyNotKept(conversation)}
              </Notice>
            );
          return (
            <Fieldset label={held}>
              <p className="mb-2 text-muted text-xs wrap-anywhere">
                {names.join(", ")}
                {files > names.length && " and more"}
              </p>
              <RadioCards
                value={choice}
                onChange={setChoice}
                options={[
                  {
                    value: "keep",
                    label: "The chat alone",
                    hint: `What it holds moves to a new workspace, “${keep_as}”.`,
                  },
                  { value: "remove", label: "With its folder", hint: "What it holds is deleted too." },
                ]}
              />
            </Fieldset>
          );
        }}
      </Loaded>
      <DialogFoot
        error={remove.error}
        variant="danger"
        disabled={!shown}
        busy={remove.isPending}
        onClick={() => shown && remove.mutate(shown)}
        onCancel={onClose}
      >
        Delete conversation
      </DialogFoot>
    </Dialog>
  );
}
