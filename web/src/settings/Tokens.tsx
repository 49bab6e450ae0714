import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, Ticket } from "lucide-react";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { Token } from "@/api/schema";
import { Button } from "@/ui/Button";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { day, lifetimes } from "@/ui/dates";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Select } from "@/ui/Select";
import { Empty } from "@/ui/States";
import { Remove, Row, Rows, Section, ShownOnce } from "./parts";

export function Tokens() {
  const [creating, setCreating] = useState(false);
  const tokens = useQuery({
    queryKey: ["sessions", "tokens"],
    queryFn: () => unwrap(api.GET("/api/v1/tokens")),
    staleTime: 0, // nothing announces a token's use
  });
  const create = (
    <Button icon={Plus} onClick={() => setCreating(true)}>
      New token
    </Button>
  );
  return (
    <Section
      title="API tokens"
      description="With a token, a script or the command line acts as you."
      action={create}
    >
      <Rows
        query={tokens}
        empty={<Empty icon={Ticket} title="No tokens" />}
        row={(token) => <TokenRow key={token.id} token={token} />}
      />
      {creating && <NewToken onClose={() => setCreating(false)} />}
    </Section>
  );
}

function TokenRow({ token: { id, name, used_at, expires_at } }: { token: Token }) {
  const revoke = () =>
    api.DELETE("/api/v1/tokens/{token}", { params: { path: { token: id } } }).then(() => refresh("sessions"));
  return (
    <Row
      title={name}
      facts={[used_at ? `Last used ${day(used_at)}` : "Never used", `Expires ${day(expires_at)}`]}
    >
      <Remove verb="Revoke" name={name} onConfirm={revoke}>
        Whatever uses this token will stop working at once.
      </Remove>
    </Row>
  );
}

function NewToken({ onClose }: { onClose: () => void }) {
  const [name, setName] = useState("");
  const [days, setDays] = useState("90");
  const create = useMutation({
    meta: { inline: true },
    mutationFn: () => unwrap(api.POST("/api/v1/tokens", { body: { name, days: Number(days) } })),
    onSuccess: () => refresh("sessions"),
  });
  return (
    <Dialog title="New token" onClose={onClose}>
      {create.data ? (
        <ShownOnce label="Your token" secret={create.data.token} onDone={onClose} />
      ) : (
        <Form onSubmit={create.mutate} className="space-y-4">
          <Field label="Name" hint="What will use it." error={create.error?.message}>
            <Input required value={name} onChange={({ target }) => setName(target.value)} />
          </Field>
          <Field label="Expires after">
            <Select value={days} onChange={setDays} options={lifetimes(7, 30, 90, 365)} />
          </Field>
          <DialogFoot busy={create.isPending} onCancel={onClose}>
            Create token
          </DialogFoot>
        </Form>
      )}
    </Dialog>
  );
}
