import { useMutation, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { useRef } from "react";
import { membersQuery } from "@/api/queries";
import { ModelPicker } from "@/setup/ModelPicker";
import { AgentAvatar } from "@/ui/Avatar";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Checkbox, Field, Fieldset, Input, Textarea } from "@/ui/Field";
import { Notice } from "@/ui/Notice";
import { Select } from "@/ui/Select";
import { Loaded } from "@/ui/States";
import type { Editor } from "./edits";
import { GUARDS } from "./guards";
import { useInherited } from "./inherited";
import { ColourPicker, IconPicker } from "./Pickers";
import { squarePicture } from "./picture";
import { Section, UNSAVED } from "./Section";

type Props = { editor: Editor };

export function Identity({ editor }: Props) {
  const { agent, edit, isUnsaved } = editor;
  return (
    <Section title="Identity">
      <PictureField editor={editor} />
      <Field label="Name" aside={isUnsaved("name") && UNSAVED}>
        <Input
          required
          autoComplete="off"
          value={agent.name}
          onChange={(event) => edit({ name: event.target.value })}
        />
      </Field>
      <Fieldset label="Icon" aside={isUnsaved("icon") && UNSAVED}>
        <IconPicker value={agent.icon} onChange={(icon) => edit({ icon })} />
      </Fieldset>
      <Fieldset label="Colour" aside={isUnsaved("colour") && UNSAVED}>
        <ColourPicker id={agent.id} value={agent.colour} onChange={(colour) => edit({ colour })} />
      </Fieldset>
    </Section>
  );
}

function PictureField({ editor: { agent, preview, edit, isUnsaved } }: Props) {
  const chooser = useRef<HTMLInputElement>(null);
  const read = useMutation({
    meta: { inline: true },
    mutationFn: squarePicture,
    onSuccess: (picture) => edit({ picture }),
  });
  return (
    <>
      <div className="flex items-center gap-3">
        <AgentAvatar agent={agent} size="lg" preview={preview} />
        <div className="flex-1 space-y-1">
          <div className="flex gap-1">
            <Button size="sm" busy={read.isPending} onClick={() => chooser.current?.click()}>
              Choose a picture
            </Button>
            {(preview || agent.picture) && (
              <Button size="sm" variant="ghost" onClick={() => edit({ picture: null })}>
                Remove
              </Button>
            )}
          </div>
          <p className="text-muted text-xs">PNG, JPEG or WebP. It takes the icon’s place.</p>
        </div>
        {isUnsaved("picture") && UNSAVED}
      </div>
      <Notice>{read.error?.message}</Notice>
      <input
        ref={chooser}
        hidden
        type="file"
        accept="image/png,image/jpeg,image/webp"
        onChange={({ target }) => {
          if (target.files?.[0]) read.mutate(target.files[0]);
          // Or choosing the same file again would be no change.
          target.value = "";
        }}
      />
    </>
  );
}

export function Behaviour({ editor }: Props) {
  const { agent, edit, isUnsaved } = editor;
  const inherited = useInherited();
  const disabled = !agent.can.includes("edit");
  const guard = GUARDS.find(({ value }) => value === agent.guard);
  return (
    <Section title="Behaviour">
      <Field label="Model" aside={isUnsaved("model") && UNSAVED} hint="New conversations start with it.">
        <ModelPicker
          value={agent.model}
          onChange={(model) => edit({ model })}
          inherit={inherited.model}
          disabled={disabled}
        />
      </Field>
      <Field
        label="Default guard"
        aside={isUnsaved("guard") && UNSAVED}
        hint={guard?.hint ?? "Decides when a person is asked."}
      >
        <Select
          value={agent.guard ?? ""}
          onChange={(guard) => edit({ guard: guard || null })}
          options={[{ value: "", label: inherited.guard }, ...GUARDS]}
          disabled={disabled}
        />
      </Field>
      <PromptField editor={editor} />
    </Section>
  );
}

function PromptField({ editor: { agent, edit, isUnsaved } }: Props) {
  const editable = agent.can.includes("edit");
  const custom = Boolean(agent.prompt?.trim());
  const aside = (
    <span className="flex items-center gap-1.5">
      {custom && editable && (
        <Button size="sm" variant="ghost" className="-my-1" onClick={() => edit({ prompt: null })}>
          Return to inherited
        </Button>
      )}
      {isUnsaved("prompt") && UNSAVED}
      <Badge tone={custom ? "accent" : "neutral"}>{custom ? "Custom" : "Inherited"}</Badge>
    </span>
  );
  const hint = custom
    ? "Upgrades leave a custom prompt alone. Save it empty to return to the inherited one."
    : "This is Workyard’s own prompt, and it follows upgrades. Editing it makes it custom.";
  return (
    <Field label="Prompt" aside={aside} hint={editable && hint}>
      <Textarea
        rows={12}
        readOnly={!editable}
        value={agent.prompt ?? agent.shipped_prompt}
        placeholder={agent.shipped_prompt}
        onChange={({ target }) =>
          edit({ prompt: target.value === agent.shipped_prompt ? null : target.value })
        }
        className={clsx(!custom && "text-muted")}
      />
    </Field>
  );
}

export function Sharing({ editor }: Props) {
  const { agent, edit, isUnsaved } = editor;
  return (
    <Section title="Sharing">
      <div className="flex justify-between gap-2">
        <Checkbox
          label="Share with the project"
          hint="Every member can talk to it. Their conversations stay private."
          checked={agent.shared}
          onChange={(event) => edit({ shared: event.target.checked })}
        />
        {isUnsaved("shared") && UNSAVED}
      </div>
      {agent.can.includes("assign") && <Assignees editor={editor} />}
    </Section>
  );
}

function Assignees({ editor: { agent, edit, isUnsaved } }: Props) {
  const members = useQuery({
    ...membersQuery(agent.project),
    select: (members) =>
      members.filter(({ person, role }) => person.id !== agent.created_by && role !== "viewer"),
  });
  const toggle = (person: string, on: boolean) =>
    edit({
      assignees: on ? [...agent.assignees, person].sort() : agent.assignees.filter((id) => id !== person),
    });
  return (
    <Fieldset label="Assigned to" aside={isUnsaved("assignees") && UNSAVED}>
      <p className="mb-2 text-muted text-xs">They can use, change and delete it, as its creator can.</p>
      <div className="space-y-2">
        <Loaded
          query={members}
          empty={<p className="text-muted">There is no other member to assign it to.</p>}
        >
          {(members) =>
            members.map(({ person }) => (
              <Checkbox
                key={person.id}
                label={
                  <span className="wrap-anywhere">
                    {person.name} <span className="ml-1 text-muted">{person.email}</span>
                  </span>
                }
                checked={agent.assignees.includes(person.id)}
                onChange={(event) => toggle(person.id, event.target.checked)}
              />
            ))
          }
        </Loaded>
      </div>
    </Fieldset>
  );
}
