import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { GUARDS } from "@/agents/guards";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import { platformQuery } from "@/api/queries";
import type { Agent, HostedKey } from "@/api/schema";
import { workspacesQuery } from "@/files/queries";
import { ShownOnce } from "@/settings/parts";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { lifetimes } from "@/ui/dates";
import { Checkbox, Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Select } from "@/ui/Select";

export function NewKey({ agent, onClose }: { agent: Agent; onClose: () => void }) {
  const params = { path: { agent: agent.id } };
  const platform = useQuery(platformQuery).data;
  const workspaces = useQuery(workspacesQuery(agent.id)).data;
  const [name, setName] = useState("");
  const [workspace, setWorkspace] = useState("");
  const [changes, setChanges] = useState(false);
  const [chosenGuard, setGuard] = useState<HostedKey["guard"]>();
  const [days, setDays] = useState("90");
  const guard = chosenGuard ?? agent.guard ?? platform?.guard ?? "balanced";
  const create = useMutation({
    meta: { inline: true },
    mutationFn() {
      const body = { name, guard, workspace: workspace || null, allow_changes: changes, days: Number(days) };
      return unwrap(api.POST("/api/v1/agents/{agent}/hosted-keys", { params, body }));
    },
    onSuccess: () => refresh("agents"),
  });
  if (create.data) {
    const secret = configuration(agent.id, create.data.key);
    return (
      <Dialog
        wide
        title="New key"
        description="Paste this into your client’s MCP settings."
        onClose={onClose}
      >
        <ShownOnce label="Client configuration" secret={secret} rows={12} onDone={onClose} />
      </Dialog>
    );
  }
  const others = (workspaces ?? []).filter((each) => !each.default && each.can.includes("use"));
  return (
    <Dialog title="New key" description={`It acts as you, with ${agent.name} only.`} onClose={onClose}>
      <Form onSubmit={create.mutate} className="space-y-4">
        <Field label="Name" hint="What will use it. Approvals show this name.">
          <Input required maxLength={80} value={name} onChange={({ target }) => setName(target.value)} />
        </Field>
        <Field label="Workspace" hint="Its calls run there, in the sandbox.">
          <Select
            value={workspace}
            onChange={setWorkspace}
            options={[
              { value: "", label: "My workspace" },
              ...others.map(({ id, name }) => ({ value: id, label: name })),
            ]}
          />
        </Field>
        <Checkbox
          label="Allow changes"
          hint="It can assign work, and call the chosen tools that do more than read."
          checked={changes}
          onChange={({ target }) => setChanges(target.checked)}
        />
        {changes && (
          <Field label="Guard" hint={GUARDS.find(({ value }) => value === guard)?.hint}>
            <Select value={guard} onChange={setGuard} options={GUARDS} />
          </Field>
        )}
        <Field label="Expires after">
          <Select value={days} onChange={setDays} options={lifetimes(7, 30, 90, 365)} />
        </Field>
        <DialogFoot error={create.error} busy={create.isPending} onCancel={onClose}>
          Create key
        </DialogFoot>
      </Form>
    </Dialog>
  );
}

function configuration(agent: string, key: string) {
  const url = `${location.origin}/api/v1/agents/${agent}/mcp`;
  const workyard = { type: "http", url, headers: { Authorization: `Bearer ${key}` } };
  return JSON.stringify({ mcpServers: { workyard } }, null, 2);
}
