import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { SkillText, WrittenSkill } from "@/api/schema";
import { DialogFoot } from "@/ui/Dialog";
import { Field, Input, Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { useDraft } from "@/ui/useDraft";
import { refreshSkills } from "./queries";

type SkillFormProps = {
  skill?: WrittenSkill;
  /** Absent for those who may only look. */
  onSave?: (text: SkillText) => Promise<unknown>;
  saveLabel?: string;
  onClose: () => void;
  children?: ReactNode;
};

export function SkillForm({ skill, onSave, saveLabel = "Save", onClose, children }: SkillFormProps) {
  const [draft, bind, setDraft] = useDraft({
    name: skill?.name ?? "",
    description: skill?.description ?? "",
    allowed_tools: skill?.allowed_tools.join(" ") ?? "",
    instructions: skill?.instructions ?? "",
  });
  const save = useMutation({
    meta: { inline: true },
    mutationFn: async () => onSave?.(draft),
    onSuccess: () => refreshSkills().then(onClose),
    onError: refreshSkills,
  });
  const readOnly = !onSave;
  const code = { readOnly, spellCheck: false, autoCapitalize: "none", autoComplete: "off" };
  return (
    <Form onSubmit={() => save.mutate()} className="flex flex-col gap-4">
      {children}
      <Field
        label="Name"
        hint={`Lower case, with hyphens. Put /${draft.name || "name"} in a message to load it.`}
      >
        <Input {...bind("name")} {...code} required maxLength={64} placeholder="release-notes" />
      </Field>
      <Field label="Description" hint="What it is for, and when to use it. The agent chooses by this.">
        <Input {...bind("description")} readOnly={readOnly} required />
      </Field>
      <Field label="Instructions" hint="Markdown. The agent gets them when the skill is loaded.">
        <Textarea
          value={draft.instructions}
          onChange={({ target }) => setDraft((now) => ({ ...now, instructions: target.value }))}
          readOnly={readOnly}
          required
          rows={9}
          className="font-mono"
        />
      </Field>
      <Field
        label="Tools"
        hint="Optional, such as shell fs_read. An agent with none of them does not get the skill."
      >
        <Input {...bind("allowed_tools")} {...code} />
      </Field>
      <Notice>{save.error?.message}</Notice>
      {onSave && (
        <DialogFoot busy={save.isPending} onCancel={onClose}>
          {saveLabel}
        </DialogFoot>
      )}
    </Form>
  );
}
