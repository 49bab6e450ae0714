import { useMutation } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { ColourPicker, IconPicker } from "@/agents/Pickers";
import { api, unwrap } from "@/api/client";
import type { NewWorkflow, Workflow } from "@/api/schema";
import { useCurrentAgent } from "@/shell/places";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { ConfirmDiscard, Dialog, DialogActions } from "@/ui/Dialog";
import { Field, Fieldset, Input, Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Popover } from "@/ui/Popover";
import { TINTED, tint, WorkflowIcon } from "../Block";
import { atWorkflow, refreshWorkflows } from "../queries";
import { bodyOf, changesTo, type Draft, draftOf, newDraft } from "./draft";
import { MoreOptions, RunOptions } from "./RunOptions";
import { SecretDialog, useNewSecret } from "./Secret";
import { TriggerFields } from "./TriggerFields";

type EditorProps = {
  /** With none, it writes a new one. */
  workflow?: Workflow;
  /** The one that was clicked. */
  slot?: Date;
  /** With the workflow's id, if it was saved. */
  onClose: (saved?: string) => void;
};

export function Editor({ workflow: live, slot, onClose }: EditorProps) {
  const { me, project: here } = useSession();
  const agent = useCurrentAgent();
  // As it was when the editor opened, so that a change made meanwhile is noticed.
  const [workflow] = useState(live);
  const project = me.projects.find(({ id }) => id === workflow?.project) ?? here;
  const activates = project.can.includes("activate_workflows");
  const [first] = useState(() => (workflow ? draftOf(workflow) : newDraft(agent?.id ?? null, slot)));
  const [draft, setDraft] = useState(first);
  const [leaving, setLeaving] = useState(false);
  const [more, setMore] = useState(first.place !== "scratch" || first.toolsOff !== "");
  const change = (part: Partial<Draft>) => setDraft((now) => ({ ...now, ...part }));
  const changes = changesTo(first, draft);
  const unsaved = Object.keys(changes).length > 0;

  const secret = useNewSecret();
  const save = useMutation({
    mutationFn: (activate: boolean) =>
      unwrap(
        workflow
          ? api.PATCH("/api/v1/workflows/{workflow}", {
              ...atWorkflow(workflow.id),
              body: { ...changes, version: live?.version },
            })
          : api.POST("/api/v1/projects/{project}/workflows", {
              params: { path: { project: project.id } },
              body: { ...bodyOf(draft), activate } as NewWorkflow,
            }),
      ),
    async onSuccess({ id, hook_url, has_secret }) {
      await refreshWorkflows();
      if (hook_url && !has_secret) secret.mutate(id, { onError: () => onClose(id) });
      else onClose(id);
    },
    onError: refreshWorkflows,
    meta: { inline: true },
  });
  const saved = save.data;
  if (saved && secret.data)
    return <SecretDialog workflow={saved} {...secret.data} onClose={() => onClose(saved.id)} />;

  const busy = save.isPending || save.isSuccess;
  const overtaken = live?.version !== workflow?.version && !busy;
  const options = { project: project.id, draft, onChange: change };
  return (
    <Dialog
      wide
      title={workflow ? "Edit workflow" : "New workflow"}
      unsaved={unsaved}
      onClose={() => onClose()}
    >
      <Form onSubmit={() => busy || save.mutate(activates)} className="flex flex-col gap-4">
        <div className="flex items-end gap-2">
          <Field label="Name" className="flex-1">
            <Input
              required
              maxLength={80}
              value={draft.name}
              onChange={({ target }) => change({ name: target.value })}
            />
          </Field>
          <Looks draft={draft} onChange={change} />
        </div>
        <Field label="Instructions">
          <Textarea
            required
            rows={3}
            placeholder="What the agent is to do each time"
            value={draft.instructions}
            onChange={({ target }) => change({ instructions: target.value })}
            className="field-sizing-content max-h-72 min-h-20"
          />
        </Field>
        <TriggerFields value={draft.timing} onChange={(timing) => change({ timing })} />
        <RunOptions {...options} workflow={workflow} />
        <Button
          variant="ghost"
          size="sm"
          onClick={() => setMore(!more)}
          aria-expanded={more}
          className="-ml-2 self-start aria-expanded:bg-transparent!"
        >
          <ChevronRight className={more ? "rotate-90" : undefined} />
          More options
        </Button>
        {more && <MoreOptions {...options} />}
        <Notice tone="warning">
          {workflow?.state === "active" &&
            !activates &&
            "If you change what it does, it becomes a draft until a manager activates it again."}
        </Notice>
        {overtaken && (
          <Notice tone="warning">
            It has been changed since you opened it. Saving replaces only what you changed here.
            {changes.instructions && live?.instructions !== first.instructions && (
              <p className="mt-1 max-h-40 overflow-y-auto whitespace-pre-wrap">
                Its instructions are now: {live?.instructions}
              </p>
            )}
          </Notice>
        )}
        <Notice>{save.error?.message}</Notice>
        <DialogActions>
          <Button variant="ghost" onClick={() => (unsaved ? setLeaving(true) : onClose())}>
            Cancel
          </Button>
          {!workflow && activates && (
            <Button
              disabled={busy}
              onClick={({ currentTarget }) => currentTarget.form?.reportValidity() && save.mutate(false)}
            >
              Save as a draft
            </Button>
          )}
          <Button type="submit" variant="primary" busy={busy}>
            {overtaken ? "Save anyway" : workflow ? "Save" : activates ? "Activate" : "Save as a draft"}
          </Button>
        </DialogActions>
      </Form>
      {leaving && <ConfirmDiscard onDiscard={() => onClose()} onClose={() => setLeaving(false)} />}
    </Dialog>
  );
}

function Looks({ draft, onChange }: { draft: Draft; onChange: (part: Partial<Draft>) => void }) {
  const trigger = (
    <button
      type="button"
      aria-label="Icon and colour"
      title="Icon and colour"
      style={tint(draft)}
      className={`grid size-8 shrink-0 place-items-center rounded-md border ${TINTED}`}
    >
      <WorkflowIcon icon={draft.icon} />
    </button>
  );
  return (
    <Popover label="Icon and colour" trigger={trigger} align="end" className="w-86 space-y-3 p-3">
      <Fieldset label="Icon">
        <IconPicker value={draft.icon ?? ""} onChange={(icon) => onChange({ icon })} />
      </Fieldset>
      <Fieldset label="Colour">
        <ColourPicker id={draft.name} value={draft.colour} onChange={(colour) => onChange({ colour })} />
      </Fieldset>
    </Popover>
  );
}
