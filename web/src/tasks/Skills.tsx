import { useQuery } from "@tanstack/react-query";
import { Link2, Plus } from "lucide-react";
import { useState } from "react";
import type { Skill, Task } from "@/api/schema";
import { taskSkillsQuery } from "@/skills/queries";
import { NewSkill } from "@/skills/SkillDialogs";
import { keyOf, SkillRow } from "@/skills/SkillRow";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Loaded } from "@/ui/States";
import { LinkSkills } from "./LinkSkills";
import { BOX, Part } from "./parts";

export function Skills({ task }: { task: Task }) {
  const query = useQuery(taskSkillsQuery(task.id));
  const [open, setOpen] = useState<"link" | "write">();
  const close = () => setOpen(undefined);
  const actions = (
    <>
      <Button variant="ghost" size="sm" icon={Link2} onClick={() => setOpen("link")}>
        Link skills
      </Button>
      <Button variant="ghost" size="sm" icon={Plus} onClick={() => setOpen("write")}>
        Write a skill
      </Button>
    </>
  );
  return (
    <Part label="Skills" actions={task.can.includes("edit") && actions}>
      <Loaded query={query}>{(known) => <Listed task={task} known={known} />}</Loaded>
      {open === "link" && <LinkSkills task={task} onClose={close} />}
      {open === "write" && (
        <NewSkill holders={[{ kind: "task", id: task.id, label: task.title }]} onClose={close} />
      )}
    </Part>
  );
}

function Listed({ task, known }: { task: Task; known: Skill[] }) {
  const linked = ({ name }: Skill) => task.skills.includes(name);
  const shown = known.filter((skill) => skill.source === "task" || linked(skill));
  const unknown = task.skills.filter((name) => !known.some((skill) => skill.name === name));
  if (shown.length + unknown.length === 0)
    return <p className="text-muted">None. A linked skill is loaded when a run starts.</p>;
  return (
    <ul className={BOX}>
      {shown.map((skill) => (
        <SkillRow
          key={keyOf(skill)}
          skill={skill}
          editable={skill.source === "task" && task.can.includes("edit")}
        >
          {linked(skill) ? <Badge tone="accent">Linked</Badge> : <Badge>On demand</Badge>}
        </SkillRow>
      ))}
      {unknown.map((name) => (
        <li key={name} aria-label={name} className="flex flex-wrap items-center gap-x-2 px-3 py-2">
          <code className="font-medium wrap-anywhere">{name}</code>
          <Badge tone="accent">Linked</Badge>
          <span className="text-muted text-xs">Not found here. A run looks for it in its workspace.</span>
        </li>
      ))}
    </ul>
  );
}
