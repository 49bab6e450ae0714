import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Skill, Task } from "@/api/schema";
import { taskSkillsQuery } from "@/skills/queries";
import { sourceOf } from "@/skills/SkillRow";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Checkbox, Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Loaded } from "@/ui/States";
import { useChange } from "./queries";

export function LinkSkills({ task, onClose }: { task: Task; onClose: () => void }) {
  const query = useQuery(taskSkillsQuery(task.id));
  // Only what was ticked here is kept, since a colleague may link others meanwhile.
  const [ticks, setTicks] = useState(new Map<string, boolean>());
  const [typed, setTyped] = useState("");
  const change = useChange(task, { inline: true });
  const isOn = (name: string) => ticks.get(name) ?? task.skills.includes(name);
  const save = () => {
    const skills = [...[...task.skills, ...ticks.keys()].filter(isOn), ...(typed.match(/[^\s,]+/g) ?? [])];
    change.mutate({ skills: [...new Set(skills)] }, { onSuccess: onClose });
  };
  const choices = (known: Skill[]) => {
    const byName = Map.groupBy(
      known.filter(({ state }) => state !== "malformed"),
      ({ name }) => name,
    );
    const names = [...new Set([...byName.keys(), ...task.skills])];
    if (names.length === 0) return <p className="text-muted">No skill has been written in this project.</p>;
    return names.map((name) => (
      <Checkbox
        key={name}
        label={<code className="wrap-anywhere">{name}</code>}
        hint={hintFor(byName.get(name))}
        checked={isOn(name)}
        onChange={({ target }) => setTicks(new Map(ticks).set(name, target.checked))}
      />
    ));
  };
  return (
    <Dialog
      title="Link skills"
      description="Each is loaded when a run of this task starts."
      onClose={onClose}
    >
      <Form onSubmit={save} className="flex flex-col gap-4">
        <div className="-m-1 flex max-h-80 flex-col gap-3 overflow-y-auto p-1">
          <Loaded query={query}>{choices}</Loaded>
        </div>
        <Field
          label="From the workspace"
          hint="Names of skills in the repository or folder where it will run."
        >
          <Input
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            spellCheck={false}
            autoCapitalize="none"
          />
        </Field>
        <DialogFoot error={change.error} busy={change.isPending} onCancel={onClose}>
          Save
        </DialogFoot>
      </Form>
    </Dialog>
  );
}

function hintFor(alike: Skill[] = []) {
  return alike[0] ? `${alike.map(sourceOf).join(", ")} · ${alike[0].description}` : "Not found here";
}
