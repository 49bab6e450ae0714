import { useQuery } from "@tanstack/react-query";
import { Pencil } from "lucide-react";
import { useState } from "react";
import { agentsQuery } from "@/api/queries";
import type { Task } from "@/api/schema";
import { IconButton } from "@/ui/Button";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Select } from "@/ui/Select";
import { MAX_TITLE_CHARS } from "./limits";
import { useChange } from "./queries";
import { STATUSES, TIER_LABELS } from "./Status";

export function Title({ task }: { task: Task }) {
  const [renaming, setRenaming] = useState(false);
  return (
    <div className="flex items-start gap-2">
      <h2 className="min-w-0 font-semibold text-xl wrap-anywhere">{task.title}</h2>
      {task.can.includes("edit") && (
        <IconButton
          icon={Pencil}
          label="Rename"
          size="sm"
          onClick={() => setRenaming(true)}
          className="mt-0.5"
        />
      )}
      {renaming && <Rename task={task} onClose={() => setRenaming(false)} />}
    </div>
  );
}

function Rename({ task, onClose }: { task: Task; onClose: () => void }) {
  const [title, setTitle] = useState(task.title);
  const change = useChange(task, { inline: true });
  return (
    <Dialog title="Rename the task" onClose={onClose}>
      <Form onSubmit={() => change.mutate({ title }, { onSuccess: onClose })} className="flex flex-col gap-4">
        <Field label="Title" error={change.error?.message}>
          <Input
            required
            maxLength={MAX_TITLE_CHARS}
            value={title}
            onChange={({ target }) => setTitle(target.value)}
          />
        </Field>
        <DialogFoot busy={change.isPending} onCancel={onClose}>
          Rename
        </DialogFoot>
      </Form>
    </Dialog>
  );
}

export function Properties({ task }: { task: Task }) {
  const agents = useQuery(agentsQuery(task.project)).data ?? [];
  // The owner may be an agent that this person cannot see.
  const owners = Object.fromEntries([
    ["", "Nobody"],
    ...agents.map(({ id, name }) => [id, name]),
    ...(task.owner ? [[task.owner, task.owner_name]] : []),
  ]);
  const statuses = Object.fromEntries(Object.entries(STATUSES).map(([status, { label }]) => [status, label]));
  return (
    <div className="grid max-w-lg grid-cols-3 gap-2">
      <Property task={task} name="status" label="Status" words={statuses} />
      <Property task={task} name="tier" label="Tier" words={TIER_LABELS} />
      <Property task={task} name="owner" label="Owner" words={owners} />
    </div>
  );
}

type PropertyProps = {
  task: Task;
  name: "status" | "tier" | "owner";
  label: string;
  words: Record<string, string>;
};

function Property({ task, name, label, words }: PropertyProps) {
  const change = useChange(task);
  const value = (change.isPending ? change.variables : task)[name] ?? "";
  const caption = <span className="mb-1 block text-muted text-xs">{label}</span>;
  if (!task.can.includes("edit"))
    return (
      <p className="truncate">
        {caption}
        {words[value]}
      </p>
    );
  return (
    <div>
      {caption}
      <Select
        aria-label={label}
        value={value}
        onChange={(picked) => change.mutate({ [name]: picked || null })}
        options={Object.entries(words).map(([value, label]) => ({ value, label }))}
      />
    </div>
  );
}
