import { useMutation } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { Workflow } from "@/api/schema";
import { ShownOnce } from "@/settings/parts";
import { Dialog } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { atWorkflow, refreshWorkflows } from "../queries";

export const useNewSecret = () =>
  useMutation({
    mutationFn: (workflow: string) =>
      unwrap(api.POST("/api/v1/workflows/{workflow}/secret", atWorkflow(workflow))),
    onSuccess: refreshWorkflows,
    gcTime: 0,
  });

export function HookAddress({ workflow }: { workflow: Workflow }) {
  return (
    <Field label="URL" hint="It takes a POST with a GitHub or Standard Webhooks signature.">
      <Input
        readOnly
        value={new URL(workflow.hook_url ?? "", location.origin).href}
        onFocus={({ target }) => target.select()}
        className="font-mono"
      />
    </Field>
  );
}

type SecretDialogProps = { workflow: Workflow; secret: string; onClose: () => void };

export function SecretDialog({ workflow, secret, onClose }: SecretDialogProps) {
  return (
    <Dialog title={`The webhook of ${workflow.name}`} onClose={onClose}>
      <HookAddress workflow={workflow} />
      <ShownOnce label="Secret" secret={secret} onDone={onClose} />
    </Dialog>
  );
}
