import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { Agent, Note } from "@/api/schema";
import { Button, IconButton } from "@/ui/Button";
import { Confirm, Dialog, DialogFoot } from "@/ui/Dialog";
import { Field, Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Loaded } from "@/ui/States";
import { Section } from "./Section";

export function Memory({ agent }: { agent: Agent }) {
  const [writing, setWriting] = useState<{ note?: Note }>();
  const [deleting, setDeleting] = useState<Note>();
  const notes = useQuery({
    queryKey: ["agents", agent.id, "notes"],
    queryFn: () => unwrap(api.GET("/api/v1/agents/{agent}/notes", { params: { path: { agent: agent.id } } })),
  });
  async function remove(note: string) {
    await api.DELETE("/api/v1/agents/{agent}/notes/{note}", { params: { path: { agent: agent.id, note } } });
    await refresh("agents");
  }
  const none = agent.permissions.edit_self
    ? "No notes yet. Ask it to remember something."
    : "No notes. To keep its own, it needs the permission to edit its own prompt and memory.";
  return (
    <Section
      title="Memory"
      about="Its notes about working with you. They go out with your turns only, and nobody else sees this list."
      aside={
        <Button size="sm" icon={Plus} onClick={() => setWriting({})}>
          Add a note
        </Button>
      }
    >
      <Loaded query={notes} empty={<p className="rounded-lg bg-sunken px-3 py-2 text-muted">{none}</p>}>
        {(notes) => (
          <ul className="divide-y rounded-lg border">
            {notes.map((note) => (
              <li key={note.id} className="flex items-start gap-1 py-1.5 pr-1.5 pl-3">
                <p className="min-w-0 flex-1 py-0.5 wrap-anywhere">{note.text}</p>
                <IconButton size="sm" icon={Pencil} label="Edit note" onClick={() => setWriting({ note })} />
                <IconButton size="sm" icon={Trash2} label="Delete note" onClick={() => setDeleting(note)} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {writing && <NoteDialog agent={agent.id} note={writing.note} onClose={() => setWriting(undefined)} />}
      {deleting && (
        <Confirm
          title="Delete this note?"
          action="Delete note"
          onConfirm={() => remove(deleting.id)}
          onClose={() => setDeleting(undefined)}
        >
          {deleting.text}
        </Confirm>
      )}
    </Section>
  );
}

function NoteDialog({ agent, note, onClose }: { agent: string; note?: Note; onClose: () => void }) {
  const [text, setText] = useState(note?.text ?? "");
  const save = useMutation({
    meta: { inline: true },
    async mutationFn() {
      const body = { text };
      if (note) {
        const params = { path: { agent, note: note.id } };
        await api.PUT("/api/v1/agents/{agent}/notes/{note}", { params, body });
      } else await api.POST("/api/v1/agents/{agent}/notes", { params: { path: { agent } }, body });
      await refresh("agents");
    },
    onSuccess: onClose,
  });
  return (
    <Dialog title={note ? "Edit note" : "Add a note"} onClose={onClose}>
      <Form onSubmit={save.mutate} className="space-y-4">
        <Field label="Note" hint="One short fact or preference." error={save.error?.message}>
          <Textarea required rows={4} value={text} onChange={(event) => setText(event.target.value)} />
        </Field>
        <DialogFoot busy={save.isPending} onCancel={onClose}>
          Save note
        </DialogFoot>
      </Form>
    </Dialog>
  );
}
