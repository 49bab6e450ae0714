import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";

export function NewProject({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const navigate = useNavigate();
  const create = useMutation({
    meta: { inline: true },
    mutationFn: () => unwrap(api.POST("/api/v1/projects", { body: { name } })),
    async onSuccess({ id }) {
      await refresh("projects");
      onClose();
      navigate({ to: "/projects/$project", params: { project: id } });
    },
  });
  return (
    <Dialog
      title="New project"
      description="A project has its own members, agents and workspaces."
      onClose={onClose}
    >
      <Form onSubmit={create.mutate} className="space-y-4">
        <Field label="Name" error={create.error?.message}>
          <Input required value={name} onChange={(event) => setName(event.target.value)} />
        </Field>
        <DialogFoot busy={create.isPending} onCancel={onClose}>
          Create project
        </DialogFoot>
      </Form>
    </Dialog>
  );
}
