import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { GUARDS } from "@/agents/guards";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import { platformQuery } from "@/api/queries";
import type { PlatformChange, Platform as Saved } from "@/api/schema";
import { ModelPicker } from "@/setup/ModelPicker";
import { TIERS } from "@/setup/models";
import { Button } from "@/ui/Button";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Select } from "@/ui/Select";
import { Loaded } from "@/ui/States";
import { toast } from "@/ui/toast";
import { Unsaved } from "@/ui/Unsaved";
import { Section } from "./parts";

const LIMITS = [
  { name: "agents_per_project", label: "Most agents in a project", hint: undefined, min: 1 },
  {
    name: "paste_image_mb",
    label: "Largest picture, in MB",
    hint: "For one that is pasted or attached.",
    min: 1,
    max: 100,
  },
  {
    name: "paste_characters",
    label: "Longest message, in characters",
    hint: "With all that is pasted into it. Neither this nor a picture’s size limits tools.",
    min: 1000,
    max: 2_000_000,
  },
] as const;

export function Platform() {
  const platform = useQuery(platformQuery);
  return (
    <Section
      title="Defaults and limits"
      description="These hold in every project, from the moment that they are saved."
    >
      <Loaded query={platform}>{(saved) => <Fields saved={saved} />}</Loaded>
    </Section>
  );
}

function Fields({ saved }: { saved: Saved }) {
  // Only what was touched is sent, so that two people who change different settings keep both changes.
  const [change, setChange] = useState<PlatformChange>({});
  const edit = (more: PlatformChange) => setChange({ ...change, ...more });
  const { model, guard, ...limits } = { ...saved, ...change };
  const tiers = { ...saved.tiers, ...change.tiers };
  const unsaved = Object.keys(change).length > 0;
  const save = useMutation({
    meta: { inline: true },
    mutationFn: () => api.PATCH("/api/v1/platform", { body: change }),
    async onSuccess() {
      await refresh("platform");
      setChange({});
      toast("The settings are saved.");
    },
  });
  return (
    <Form onSubmit={save.mutate} className="max-w-104 space-y-4 p-4">
      <Field label="Default model" hint="For agents that have none of their own.">
        <ModelPicker value={model} onChange={(model) => edit({ model })} inherit="None" />
      </Field>
      <fieldset className="min-w-0 space-y-2">
        <legend className="mb-0.5 font-medium">Models by tier</legend>
        <p className="text-muted text-xs">What Auto gives a task of each complexity.</p>
        <div className="space-y-3 border-l pl-3">
          {TIERS.map((tier) => (
            <fieldset key={tier} className="flex min-w-0 flex-col gap-1.5">
              <legend className="mb-1 text-muted first-letter:uppercase">{tier} tier</legend>
              <ModelPicker
                value={tiers[tier] ?? null}
                onChange={(model) => edit({ tiers: { ...change.tiers, [tier]: model } })}
                inherit="The agent’s model, or the default"
              />
            </fieldset>
          ))}
        </div>
      </fieldset>
      <Field label="Default guard" hint={GUARDS.find(({ value }) => value === guard)?.hint}>
        <Select value={guard ?? saved.guard} onChange={(guard) => edit({ guard })} options={GUARDS} />
      </Field>
      {LIMITS.map(({ name, label, hint, ...range }) => (
        <Field key={name} label={label} hint={hint}>
          <Input
            required
            type="number"
            {...range}
            value={limits[name] ?? ""}
            onChange={({ target }) => edit({ [name]: target.value ? target.valueAsNumber : null })}
            className="max-w-28"
          />
        </Field>
      ))}
      <Notice>{save.error?.message}</Notice>
      <Button type="submit" variant="primary" disabled={!unsaved} busy={save.isPending}>
        Save
      </Button>
      {unsaved && <Unsaved what="these settings" />}
    </Form>
  );
}
