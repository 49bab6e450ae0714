import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import type { SkillText, WrittenSkill } from "@/api/schema";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Notice } from "@/ui/Notice";
import { Select } from "@/ui/Select";
import { Loaded } from "@/ui/States";
import { atSkill, createSkill, type Holder, skillQuery } from "./queries";
import { SkillForm } from "./SkillForm";

export function NewSkill({ holders, onClose }: { holders: [Holder, ...Holder[]]; onClose: () => void }) {
  const [kind, setKind] = useState(holders[0].kind);
  const holder = holders.find((each) => each.kind === kind) ?? holders[0];
  const options = holders.map(({ kind, label }) => ({ value: kind, label }));
  return (
    <Dialog title="Write a skill" wide onClose={onClose}>
      <SkillForm onSave={(text) => createSkill(holder, text)} onClose={onClose}>
        {holders.length > 1 && (
          <Field label="For">
            <Select value={kind} onChange={setKind} options={options} />
          </Field>
        )}
      </SkillForm>
    </Dialog>
  );
}

export function OpenSkill({ id, name, onClose }: { id: string; name: string; onClose: () => void }) {
  const query = useQuery(skillQuery(id));
  return (
    <Dialog title={`The skill ${name}`} wide onClose={onClose}>
      <Loaded query={query}>{(skill) => <Editor skill={skill} onClose={onClose} />}</Loaded>
    </Dialog>
  );
}

/** `skill` follows the server. So a save replaces only a version that this dialog has shown. */
function Editor({ skill, onClose }: { skill: WrittenSkill; onClose: () => void }) {
  const [opened] = useState(skill.version);
  const [saving, setSaving] = useState(false);
  const overtaken = skill.version !== opened && !saving;
  const save = (text: SkillText) => {
    setSaving(true);
    const body = { ...text, version: skill.version };
    return api.PUT("/api/v1/skills/{skill}", { ...atSkill(skill.id), body }).catch((error) => {
      setSaving(false);
      throw error;
    });
  };
  return (
    <SkillForm
      skill={skill}
      onSave={skill.can.includes("edit") ? save : undefined}
      saveLabel={overtaken ? "Replace theirs" : "Save"}
      onClose={onClose}
    >
      {overtaken && (
        <Notice tone="warning">
          <details>
            <summary className="cursor-pointer">Someone has saved this skill since you opened it.</summary>
            <p className="mt-2 whitespace-pre-wrap text-ink">
              {[skill.name, skill.description, skill.instructions, skill.allowed_tools.join(" ")].join(
                "\n\n",
              )}
            </p>
          </details>
        </Notice>
      )}
    </SkillForm>
  );
}
