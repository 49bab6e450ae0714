import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import type { QueuedMessage } from "@/api/schema";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { refreshConversations } from "../queries";
import { useScene } from "../timeline/scene";
import { atMessage } from "./queue";

export function EditQueued({ message, onClose }: { message: QueuedMessage; onClose: () => void }) {
  const { id } = useScene().conversation;
  const [text, setText] = useState(message.text);
  const save = useMutation({
    mutationFn: () =>
      unwrap(
        api.PATCH("/api/v1/conversations/{conversation}/queue/{message}", {
          ...atMessage(id, message.seq),
          body: { text },
        }),
      ),
    onSuccess: () => refreshConversations().then(onClose),
    meta: { inline: true },
  });
  return (
    <Dialog wide title="Edit the queued message" onClose={onClose}>
      <Form className="flex flex-col gap-4" onSubmit={() => save.mutate()}>
        <Textarea
          aria-label="Text"
          dir="auto"
          rows={6}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
        <DialogFoot error={save.error} disabled={!text.trim()} busy={save.isPending} onCancel={onClose}>
          Save
        </DialogFoot>
      </Form>
    </Dialog>
  );
}
