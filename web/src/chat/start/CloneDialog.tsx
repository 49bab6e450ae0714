import { useState } from "react";
import type { NewWorkspace } from "@/api/schema";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";

export type Creation = {
  busy: boolean;
  error: Error | null;
  onCreate: (body: NewWorkspace) => void;
  onClose: () => void;
};

export function CloneDialog({ busy, error, onCreate, onClose }: Creation) {
  const [url, setUrl] = useState("");
  return (
    <Dialog
      title="Clone a repository"
      description="The clone becomes a new workspace of yours."
      onClose={onClose}
    >
      <Form onSubmit={() => onCreate({ repository: url.trim() })} className="space-y-4">
        <Field
          label="Git URL"
          error={error?.message}
          hint="For a private repository, put user:token@ before the host. It is used once, and not stored."
        >
          <Input
            inputMode="url"
            autoComplete="off"
            spellCheck={false}
            placeholder="https://example.com/team/project.git"
            value={url}
            onChange={({ target }) => setUrl(target.value)}
          />
        </Field>
        <DialogFoot busy={busy} disabled={!url.trim()} onCancel={onClose}>
          {busy ? "Cloning…" : "Clone"}
        </DialogFoot>
      </Form>
    </Dialog>
  );
}
