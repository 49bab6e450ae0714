import { useMutation, useQuery } from "@tanstack/react-query";
import { Pencil, Plus, Webhook as WebhookIcon } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { Webhook as Saved, WebhookAttempt } from "@/api/schema";
import { useSession } from "@/shell/session";
import { Ago } from "@/ui/Ago";
import { Button, IconButton } from "@/ui/Button";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Empty, Loaded } from "@/ui/States";
import { Remove, Row, Section, ShownOnce } from "./parts";

const PATH = "/api/v1/projects/{project}/webhook";

const SUBJECTS: Record<WebhookAttempt["type"], string> = {
  "decision.requested": "A decision",
  "run.ended": "A run’s ending",
  "webhook.test": "A test",
  "workflow.paused": "A workflow’s pause",
};

function useProject() {
  return { params: { path: { project: useSession().project.id } } };
}

export function Webhook() {
  const at = useProject();
  const [editing, setEditing] = useState(false);
  const saved = useQuery({
    queryKey: ["runs", "webhook", at.params.path.project],
    queryFn: () => unwrap(api.GET(PATH, at)),
  });
  const setUp = (
    <Button icon={Plus} onClick={() => setEditing(true)}>
      Add a webhook
    </Button>
  );
  return (
    <Section
      title="Webhook"
      description="It is told when a run needs a decision, and when one ends. A message names the task and the agent, and holds no file or command."
    >
      <Loaded query={saved}>
        {({ webhook }) =>
          webhook ? (
            <Current webhook={webhook} onEdit={() => setEditing(true)} />
          ) : (
            <Empty icon={WebhookIcon} title="No webhook" action={setUp}>
              Use your own service, or a chat tool’s incoming webhook.
            </Empty>
          )
        }
      </Loaded>
      {editing && <NewWebhook onClose={() => setEditing(false)} />}
    </Section>
  );
}

function Current({
  webhook: { origin, gone, last, unsent },
  onEdit,
}: {
  webhook: Saved;
  onEdit: () => void;
}) {
  const at = useProject();
  const test = useMutation({
    mutationFn: () => api.POST(`${PATH}/check`, at),
    onSuccess: () => refresh("runs"),
  });
  const waiting = `${unsent} ${unsent === 1 ? "message waits" : "messages wait"} to be sent`;
  return (
    <>
      <ul>
        <Row
          title={origin}
          facts={[unsent > 0 ? waiting : last ? "Messages are signed" : "Nothing sent yet"]}
        >
          <Button size="sm" busy={test.isPending} onClick={() => test.mutate()}>
            Send test
          </Button>
          <IconButton icon={Pencil} label="Change the URL" onClick={onEdit} />
          <Remove
            verb="Remove"
            name="the webhook"
            onConfirm={() => api.DELETE(PATH, at).then(() => refresh("runs"))}
          >
            Nothing more is sent to it, not even the messages that wait.
          </Remove>
        </Row>
      </ul>
      {last && (
        <Notice tone={last.ok ? "success" : "warning"} className="mx-3 mb-3">
          {SUBJECTS[last.type]} was {last.ok ? "delivered" : "not delivered"} (<Ago at={last.at} />
          ). {last.detail} {gone && "Nothing more is sent until it accepts a test."}
        </Notice>
      )}
    </>
  );
}

function NewWebhook({ onClose }: { onClose: () => void }) {
  const at = useProject();
  const [url, setUrl] = useState("");
  const save = useMutation({
    meta: { inline: true },
    mutationFn: () => unwrap(api.PUT(PATH, { ...at, body: { url } })),
    onSuccess: () => refresh("runs"),
  });
  return (
    <Dialog title="Webhook" onClose={onClose}>
      {save.data ? (
        <ShownOnce label="Signing secret" secret={save.data.secret} onDone={onClose} />
      ) : (
        <Form onSubmit={save.mutate} className="space-y-4">
          <Field
            label="URL"
            hint="It is stored encrypted, and only its host is shown again. Saving makes a new signing secret."
            error={save.error?.message}
          >
            <Input
              required
              type="url"
              autoComplete="off"
              placeholder="https://hooks.example.com/workyard"
              value={url}
              onChange={({ target }) => setUrl(target.value)}
            />
          </Field>
          <DialogFoot busy={save.isPending} onCancel={onClose}>
            Save
          </DialogFoot>
        </Form>
      )}
    </Dialog>
  );
}
