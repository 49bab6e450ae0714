import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import type { Task, TaskLink } from "@/api/schema";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Select } from "@/ui/Select";
import { Loaded } from "@/ui/States";
import { useDraft } from "@/ui/useDraft";
import { firstTasksQuery, refreshTasks, useChange } from "./queries";
import { SearchBox } from "./SearchBox";
import { StatusMark } from "./Status";

const OFFERED = 8;

export const KINDS: Record<TaskLink["kind"], string> = {
  depends_on: "Depends on",
  needed_by: "Needed by",
  related: "Related to",
};

type DialogProps = { task: Task; onClose: () => void };

export function EditLinks({ task, onClose }: DialogProps) {
  const [before] = useState({
    repository: task.repository ?? "",
    source: task.source ?? "",
  });
  const [draft, bind] = useDraft(before);
  const change = useChange(task, { inline: true });
  // What was not touched is left out, since a colleague may have changed it meanwhile.
  const edited = (name: keyof typeof draft) => (draft[name] === before[name] ? undefined : draft[name]);
  const save = () =>
    change.mutate({ repository: edited("repository"), source: edited("source") }, { onSuccess: onClose });
  return (
    <Dialog title="Edit links" onClose={onClose}>
      <Form onSubmit={save} className="flex flex-col gap-4">
        <Field label="Repository" hint="Each run gets a checkout of it, unless you choose another place.">
          <Input
            {...bind("repository")}
            placeholder="https://github.com/OWNER/NAME.git"
            spellCheck={false}
            autoCapitalize="none"
          />
        </Field>
        <Field label="Source" hint="Where the work came from, such as an issue's page.">
          <Input {...bind("source")} type="url" placeholder="https://" />
        </Field>
        <DialogFoot error={change.error} busy={change.isPending} onCancel={onClose}>
          Save
        </DialogFoot>
      </Form>
    </Dialog>
  );
}

export function LinkTask({ task, onClose }: DialogProps) {
  const [kind, setKind] = useState<TaskLink["kind"]>("depends_on");
  const [search, setSearch] = useState("");
  const taken = [task.id, ...task.links.map((link) => link.task)];
  const found = useQuery({
    ...firstTasksQuery(task.project, { search, limit: OFFERED + taken.length }),
    select: ({ tasks }) => tasks.filter(({ id }) => !taken.includes(id)).slice(0, OFFERED),
  });
  const link = useMutation({
    meta: { inline: true },
    mutationFn: (other: string) =>
      api.PUT("/api/v1/tasks/{task}/links/{other}", {
        params: { path: kind === "needed_by" ? { task: other, other: task.id } : { task: task.id, other } },
        body: { kind: kind === "related" ? kind : "depends_on" },
      }),
    onSuccess: () => refreshTasks().then(onClose),
  });
  const kinds = Object.entries(KINDS).map(([value, label]) => ({ value: value as typeof kind, label }));
  return (
    <Dialog
      title="Link a task"
      description="The agent is told of linked tasks. A link holds no run back."
      onClose={onClose}
    >
      <div className="flex gap-2">
        <Select
          aria-label="Kind of link"
          value={kind}
          onChange={setKind}
          options={kinds}
          className="w-36 shrink-0"
        />
        <SearchBox onSearch={setSearch} autoFocus className="flex-1" />
      </div>
      <Notice>{link.error?.message}</Notice>
      <Loaded query={found} empty={<p className="py-4 text-center text-muted">No other task to link.</p>}>
        {(tasks) => (
          <ul className="-mx-2">
            {tasks.map(({ id, title, status }) => (
              <li key={id}>
                <button
                  type="button"
                  disabled={link.isPending}
                  onClick={() => link.mutate(id)}
                  className="flex h-9 w-full items-center gap-2 rounded-md px-2 hover:bg-hover"
                >
                  <StatusMark status={status} />
                  <span className="truncate">{title}</span>
                </button>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Dialog>
  );
}
