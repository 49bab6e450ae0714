import { clsx } from "clsx";
import { Eye, Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api } from "@/api/client";
import type { Skill } from "@/api/schema";
import { Remove } from "@/settings/parts";
import { Badge } from "@/ui/Badge";
import { IconButton } from "@/ui/Button";
import { atSkill, refreshSkills } from "./queries";
import { OpenSkill } from "./SkillDialogs";

const STATES = {
  ready: null,
  malformed: <Badge tone="danger">Malformed</Badge>,
  withheld: <Badge tone="warning">Withheld</Badge>,
  hidden: <Badge>Hidden</Badge>,
};

export const keyOf = ({ id, source, place, name }: Skill) => id ?? `${source} ${place} ${name}`;

export const sourceOf = ({ source, place }: Skill) =>
  ({
    task: "This task",
    agent: `Agent ${place}`,
    project: "Project",
    workspace: `Workspace, ${place}`,
    package: `Package ${place}`,
  })[source];

type SkillRowProps = { skill: Skill; editable: boolean; children?: ReactNode };

export function SkillRow({ skill, editable, children }: SkillRowProps) {
  const { id, name, description, state = "ready", reason } = skill;
  const [open, setOpen] = useState(false);
  return (
    <li aria-label={name} className="flex items-start gap-3 px-3 py-2">
      <div className="min-w-0 flex-1 space-y-0.5 wrap-anywhere">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
          <code className={clsx("font-medium", state !== "ready" && "text-muted")}>{name}</code>
          {STATES[state]}
          {children}
          <span className="text-muted text-xs">{sourceOf(skill)}</span>
        </div>
        {description && <p className="text-muted text-xs">{description}</p>}
        {reason && <p className="text-xs">{reason}</p>}
      </div>
      {id && (
        <div className="flex shrink-0 gap-1 self-center">
          <IconButton
            icon={editable ? Pencil : Eye}
            label={`${editable ? "Edit" : "Read"} ${name}`}
            onClick={() => setOpen(true)}
          />
          {editable && (
            <Remove
              verb="Delete"
              name={name}
              onConfirm={() => api.DELETE("/api/v1/skills/{skill}", atSkill(id)).then(refreshSkills)}
            >
              It goes for good. A conversation that has loaded it keeps what it was given.
            </Remove>
          )}
          {open && <OpenSkill id={id} name={name} onClose={() => setOpen(false)} />}
        </div>
      )}
    </li>
  );
}
