import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import { agentsQuery } from "@/api/queries";
import type { RunProfile } from "@/api/schema";
import { computersQuery, SERVER } from "@/computers/queries";
import { ModelPicker } from "@/setup/ModelPicker";
import { useSession } from "@/shell/session";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Loaded } from "@/ui/States";
import type { RunProfileSettings } from "./draft";
import { AccessField, AgentField, ChoiceField, COLUMNS, ModeField } from "./fields";
import { choicesQuery } from "./queries";
import { GIT_LEVELS, NETWORKS } from "./words";

type ProfileDialogProps = {
  title: string;
  /** With none, a new one is saved. */
  profile?: RunProfile;
  /** What it starts from. With none, only the name is asked for. */
  settings?: RunProfileSettings;
  onSaved?: (profile: RunProfile) => void;
  onClose: () => void;
};

export function ProfileDialog({ title, profile, settings: first, onSaved, onClose }: ProfileDialogProps) {
  const project = useSession().project.id;
  const [name, setName] = useState(profile?.name ?? "");
  const [settings, setSettings] = useState(first);
  const save = useMutation({
    meta: { inline: true },
    mutationFn: () =>
      unwrap(
        profile
          ? api.PATCH("/api/v1/projects/{project}/run-profiles/{profile}", {
              params: { path: { project, profile: profile.id } },
              body: { name, settings },
            })
          : api.POST("/api/v1/projects/{project}/run-profiles", {
              params: { path: { project } },
              body: { name, settings },
            }),
      ),
    async onSuccess(saved) {
      await refresh("runs");
      onSaved?.(saved);
      onClose();
    },
  });
  return (
    <Dialog title={title} wide={Boolean(settings)} onClose={onClose}>
      <Form onSubmit={save.mutate} className="space-y-4">
        <Field label="Name">
          <Input
            required
            autoComplete="off"
            value={name}
            onChange={({ target }) => setName(target.value)}
            onFocus={({ target }) => target.select()}
          />
        </Field>
        {settings && (
          <ProfileFields value={settings} onChange={(part) => setSettings({ ...settings, ...part })} />
        )}
        <DialogFoot error={save.error} busy={save.isPending} onCancel={onClose}>
          Save
        </DialogFoot>
      </Form>
    </Dialog>
  );
}

type ProfileFieldsProps = {
  value: RunProfileSettings;
  onChange: (part: Partial<RunProfileSettings>) => void;
};

function ProfileFields({ value, onChange }: ProfileFieldsProps) {
  const project = useSession().project.id;
  const agents = useQuery(agentsQuery(project));
  const choices = useQuery(choicesQuery(project));
  const usable = useQuery(computersQuery).data?.filter(({ can }) => can.includes("use")) ?? [];
  const computers = [{ value: "", label: "The server, or a worker" }];
  computers.push(
    ...usable
      .filter(({ id }) => id !== SERVER || id === value.computer)
      .map(({ id, name }) => ({ value: id, label: name })),
  );
  if (value.computer && !usable.some(({ id }) => id === value.computer))
    computers.push({ value: value.computer, label: "A computer that is gone" });
  return (
    <div className={COLUMNS}>
      <Loaded query={agents}>
        {(agents) => (
          <AgentField
            agents={agents}
            unset="The task’s owner, or the first agent"
            value={value.agent}
            onChange={(agent) => onChange({ agent })}
          />
        )}
      </Loaded>
      <Field label="Model">
        <ModelPicker
          inherit="Auto (by the task’s tier)"
          value={value.model}
          onChange={(model) => onChange({ model })}
        />
      </Field>
      <ModeField value={value.mode} onChange={(mode) => onChange({ mode })} />
      <ChoiceField
        label="Git level"
        choices={GIT_LEVELS}
        value={value.git}
        onChange={(git) => onChange({ git })}
      />
      <Loaded query={choices}>
        {(offer) => (
          <AccessField
            offer={offer}
            value={value.access_profile}
            onChange={(access_profile) => onChange({ access_profile })}
          />
        )}
      </Loaded>
      <ChoiceField
        label="Network"
        choices={NETWORKS}
        value={value.network}
        onChange={(network) => onChange({ network })}
      />
      {computers.length > 1 && (
        <ChoiceField
          label="Runs on"
          choices={computers}
          value={value.computer ?? ""}
          onChange={(computer) => onChange({ computer: computer || null })}
        />
      )}
    </div>
  );
}
