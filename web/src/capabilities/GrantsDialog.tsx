import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import type { Grants, ToolRow } from "@/api/schema";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Field, Fieldset, Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { RadioCards } from "@/ui/RadioCards";
import { asText, completed, entriesIn, suggestions } from "./entries";
import { GrantsSummary, INHERITED } from "./GrantsSummary";
import { putGrants } from "./queries";

type Allowing = "inherit" | "listed" | "nothing";

const allowingOf = ({ allow }: Grants): Allowing =>
  !allow ? "inherit" : allow.length ? "listed" : "nothing";

type GrantsDialogProps = {
  grants: Grants;
  tools: ToolRow[];
  caution?: string;
  onSaved: (saved: Grants) => void;
  onClose: () => void;
};

export function GrantsDialog({ grants, tools, caution, onSaved, onClose }: GrantsDialogProps) {
  const { scope } = grants;
  const [opened] = useState(grants.version);
  const [allowing, setAllowing] = useState(allowingOf(grants));
  const [allow, setAllow] = useState(asText(grants.allow ?? []));
  const [deny, setDeny] = useState(asText(grants.deny));
  const save = useMutation({
    meta: { inline: true },
    mutationFn: (version: number) =>
      putGrants(grants.id, {
        version,
        allow: { inherit: null, listed: entriesIn(allow), nothing: [] }[allowing],
        deny: entriesIn(deny),
      }),
    onSuccess(saved) {
      onSaved(saved);
      onClose();
    },
  });
  const overtaken = grants.version !== opened && !save.isPending && !save.isSuccess;
  const raced = save.variables !== grants.version;
  const names = tools.map(({ name }) => name);
  const choices = [
    { value: "inherit", label: scope === "instance" ? "Everything" : "Inherit", hint: INHERITED[scope] },
    { value: "listed", label: "Only those listed", hint: "Any other tool is off." },
    { value: "nothing", label: "Grant nothing", hint: "Every tool is off." },
  ] as const;
  return (
    <Dialog
      wide
      title={`Tool grants of the ${scope}`}
      description="An entry is a tool’s name, a prefix such as fs_*, or * for all. Case does not matter."
      onClose={onClose}
    >
      <Form onSubmit={() => save.mutate(opened)} className="space-y-4">
        <Notice tone="neutral">{caution}</Notice>
        <Fieldset label="Allow">
          <RadioCards value={allowing} onChange={setAllowing} options={choices} />
        </Fieldset>
        {allowing === "listed" && (
          <EntriesField required label="Allowed tools" names={names} text={allow} onChange={setAllow} />
        )}
        <EntriesField label="Denied tools" names={names} text={deny} onChange={setDeny} />
        {overtaken && (
          <div className="space-y-3 rounded-lg border p-3">
            <Notice>Someone else has changed these grants since you opened them. Theirs are:</Notice>
            <GrantsSummary grants={grants} />
          </div>
        )}
        <Notice>{!raced && save.error?.message}</Notice>
        <DialogActions>
          <Button onClick={onClose}>Cancel</Button>
          {overtaken && (
            <Button variant="danger" onClick={() => save.mutate(grants.version)}>
              Replace theirs
            </Button>
          )}
          <Button type="submit" variant="primary" disabled={overtaken} busy={save.isPending}>
            Save
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}

type EntriesFieldProps = {
  label: string;
  required?: boolean;
  names: string[];
  text: string;
  onChange: (text: string) => void;
};

function EntriesField({ label, required, names, text, onChange }: EntriesFieldProps) {
  const box = useRef<HTMLTextAreaElement>(null);
  return (
    <Field label={label}>
      <Textarea
        ref={box}
        rows={3}
        required={required}
        spellCheck={false}
        autoCapitalize="none"
        value={text}
        onChange={({ target }) => onChange(target.value)}
        className="font-mono"
      />
      <div className="flex min-h-5 flex-wrap gap-1">
        {suggestions(text, names).map((entry) => (
          <button
            key={entry}
            type="button"
            aria-label={`Add ${entry} to ${label.toLowerCase()}`}
            onClick={() => {
              onChange(completed(text, entry));
              box.current?.focus();
            }}
            className="max-w-full truncate rounded bg-hover px-1.5 py-0.5 font-mono text-muted text-xs hover:bg-selected hover:text-ink"
          >
            {entry}
          </button>
        ))}
      </div>
    </Field>
  );
}
