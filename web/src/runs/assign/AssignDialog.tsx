import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import type { KeyboardEvent } from "react";
import type { NewRun, Run } from "@/api/schema";
import { TIERS } from "@/setup/models";
import { useSession } from "@/shell/session";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Field, Input, Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Select } from "@/ui/Select";
import { assignRun } from "./queries";
import { RunFields } from "./RunFields";
import { type Assignment, useAssignment } from "./useAssignment";
import { planInWords } from "./words";

type AssignDialogProps = {
  /** With neither this nor `continues`, it also asks for a new task. */
  task?: string;
  /** An earlier run to follow up. */
  continues?: Run;
  onClose: () => void;
};

export function AssignDialog({ task, continues, onClose }: AssignDialogProps) {
  const project = useSession().project.id;
  const navigate = useNavigate();
  const existing = task ?? continues?.task;
  const assignment = useAssignment(existing, continues);
  const { draft, edit, request, plan, agent } = assignment;
  const assign = useMutation({
    meta: { inline: true },
    mutationFn: (body: NewRun) => assignRun(project, body),
    onSuccess({ id }) {
      onClose();
      return navigate({ to: "/runs/$run", params: { run: id } });
    },
  });
  const unchanged = JSON.stringify(assign.variables) === JSON.stringify(request);
  const refusal = (unchanged && assign.error) || assignment.refusal;
  const instructions = (
    <Field label="Instructions for this attempt">
      <Textarea
        rows={3}
        autoFocus={Boolean(continues)}
        value={draft.instructions}
        onChange={({ target }) => edit({ instructions: target.value })}
      />
    </Field>
  );
  return (
    <Dialog
      wide
      title={continues ? "Follow up" : "Assign a task"}
      description={assignment.task?.title ?? continues?.title}
      onClose={onClose}
    >
      <Form
        onSubmit={() => assign.isPending || assign.mutate(request)}
        onKeyDown={submitOnCtrlEnter}
        // The overlay is what scrolls, and it must bring a focused control clear of the sticky footer.
        className="flex flex-col gap-4 [:has(>*>&)]:scroll-pb-32"
      >
        {!existing && <TaskFields {...assignment} />}
        {continues && instructions}
        <RunFields of={assignment}>{!continues && instructions}</RunFields>
        <div className="sticky -bottom-3 -mx-5 -mb-5 flex flex-col gap-x-4 gap-y-2 rounded-b-lg border-t bg-raised px-5 py-3 sm:flex-row sm:items-center">
          <div className="max-h-32 min-w-0 flex-1 overflow-y-auto">
            <Notice>{refusal?.message}</Notice>
            <p role="status" className="text-muted text-xs wrap-anywhere">
              {!refusal && plan && agent && planInWords(plan, agent.name)}
            </p>
          </div>
          <DialogFoot
            autoFocus={Boolean(existing) && !continues}
            aria-keyshortcuts="Control+Enter Meta+Enter"
            busy={assign.isPending}
            onCancel={onClose}
          >
            Assign
          </DialogFoot>
        </div>
      </Form>
    </Dialog>
  );
}

const TIER_OPTIONS = TIERS.map((tier) => ({
  value: tier,
  label: tier.charAt(0).toUpperCase() + tier.slice(1),
}));

function TaskFields({ draft, edit }: Assignment) {
  return (
    <>
      <div className="flex gap-4">
        <Field label="Title" className="flex-1">
          <Input
            required
            autoFocus
            autoComplete="off"
            placeholder="What should be done?"
            value={draft.title}
            onChange={({ target }) => edit({ title: target.value })}
          />
        </Field>
        <Field label="Tier" className="w-28">
          <Select value={draft.tier} onChange={(tier) => edit({ tier })} options={TIER_OPTIONS} />
        </Field>
      </div>
      <Field label="Description">
        <Textarea
          rows={3}
          placeholder="What the agent should know, and what counts as done. Markdown works."
          value={draft.page}
          onChange={({ target }) => edit({ page: target.value })}
        />
      </Field>
    </>
  );
}

function submitOnCtrlEnter(event: KeyboardEvent<HTMLFormElement>) {
  // React also passes on the keys of the dialogs and menus that the form has opened.
  const own = event.currentTarget.contains(event.target as Node);
  if (own && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    event.currentTarget.requestSubmit();
  }
}
