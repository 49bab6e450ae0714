import { useMutation, useQuery } from "@tanstack/react-query";
import { GitBranch, Plus } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { GitToken } from "@/api/schema";
import { Button } from "@/ui/Button";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { day } from "@/ui/dates";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Empty } from "@/ui/States";
import { Remove, Row, Rows, Section } from "./parts";

export function GitSignIn() {
  const [adding, setAdding] = useState(false);
  const tokens = useQuery({
    queryKey: ["sessions", "git-tokens"],
    queryFn: () => unwrap(api.GET("/api/v1/git-tokens")),
  });
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      Add token
    </Button>
  );
  return (
    <Section
      title="Git tokens"
      description="For cloning, pushing and pull requests, in runs that use your Git sign-in. A token goes only to its own host, and no agent ever sees it."
      action={add}
    >
      <Rows
        query={tokens}
        empty={
          <Empty icon={GitBranch} title="No Git tokens">
            A public repository can be cloned without one.
          </Empty>
        }
        row={(token) => <TokenRow key={token.id} token={token} />}
      />
      {adding && <NewToken onClose={() => setAdding(false)} />}
    </Section>
  );
}

function TokenRow({ token: { id, origin, username, created_at } }: { token: GitToken }) {
  const host = origin.replace(/^https:\/\//, "");
  const remove = () =>
    api
      .DELETE("/api/v1/git-tokens/{token}", { params: { path: { token: id } } })
      .then(() => refresh("sessions"));
  return (
    <Row
      title={host}
      facts={[
        username && `As ${username}`,
        `Stored ${day(created_at)}`,
        origin.startsWith("http:") && "Sent unencrypted",
      ]}
    >
      <Remove verb="Remove" name={host} onConfirm={remove}>
        Workyard stops using this token at once. It stays valid until you revoke it on the host.
      </Remove>
    </Row>
  );
}

function NewToken({ onClose }: { onClose: () => void }) {
  const [body, setBody] = useState({ host: "github.com", token: "", username: "" });
  const bind = (name: keyof typeof body) => ({
    value: body[name],
    spellCheck: false,
    autoCapitalize: "none",
    onChange: ({ target }: { target: HTMLInputElement }) => setBody({ ...body, [name]: target.value }),
  });
  const store = useMutation({
    meta: { inline: true },
    mutationFn: () => unwrap(api.POST("/api/v1/git-tokens", { body })).then(() => refresh("sessions")),
    onSuccess: onClose,
  });
  return (
    <Dialog title="Add a Git token" onClose={onClose}>
      <Form onSubmit={store.mutate} className="space-y-4">
        <Field label="Host" hint="This replaces any token that you have for it.">
          <Input required {...bind("host")} />
        </Field>
        <Field
          label="Token"
          hint="It needs to write to the repository, and to its pull requests if runs are to open them."
        >
          <Input required type="password" autoComplete="new-password" {...bind("token")} />
        </Field>
        <Field label="User name (optional)" hint="GitHub and GitLab need none.">
          <Input autoComplete="off" {...bind("username")} />
        </Field>
        <DialogFoot error={store.error} busy={store.isPending} onCancel={onClose}>
          Store token
        </DialogFoot>
      </Form>
    </Dialog>
  );
}
