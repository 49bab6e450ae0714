import { useQuery } from "@tanstack/react-query";
import { type ChangeEvent, useState } from "react";
import { agentsQuery } from "@/api/queries";
import type { Workflow } from "@/api/schema";
import { completed, suggestions } from "@/capabilities/entries";
import { capabilitiesQuery } from "@/capabilities/queries";
import { SERVER, usePaired } from "@/computers/queries";
import { AgentField, ChoiceField, COLUMNS, ModeField } from "@/runs/assign/fields";
import { Budgets } from "@/runs/assign/MoreOptions";
import { choicesQuery, profilesQuery } from "@/runs/assign/queries";
import { ModelPicker } from "@/setup/ModelPicker";
import { Button } from "@/ui/Button";
import { Field, Input } from "@/ui/Field";
import { CATCH_UPS } from "../words";
import { type Draft, KEPT_RUNS } from "./draft";

const PLACES = [
  { value: "scratch", label: "A scratch workspace" },
  { value: "repository", label: "A new checkout" },
  { value: "folder", label: "A folder of my own" },
] as const;

const NOT_PAIRED = "Its runs are on the server, since no workflow runs on a paired computer.";

type OptionsProps = { project: string; draft: Draft; onChange: (part: Partial<Draft>) => void };

/** Who does the work, and on which terms. */
export function RunOptions({ project, draft, onChange, workflow }: OptionsProps & { workflow?: Workflow }) {
  const agents = useQuery(agentsQuery(project)).data;
  const profiles = useQuery(profilesQuery(project)).data?.profiles ?? [];
  const paired = usePaired();
  const standing = workflow ?? profiles.find((profile) => profile.default);
  const chosen = profiles.find(({ id }) => id === draft.profile) ?? standing;
  const choices = [
    {
      value: "",
      label: !standing
        ? ""
        : "run_profile" in standing
          ? `As saved (${standing.run_profile})`
          : standing.name,
    },
    ...profiles.filter((profile) => profile !== standing).map(({ id, name }) => ({ value: id, label: name })),
  ];
  return (
    <div className={COLUMNS}>
      {agents && <AgentField agents={agents} value={draft.agent} onChange={(agent) => onChange({ agent })} />}
      <ChoiceField
        label="Run profile"
        choices={choices}
        hint={paired?.some(({ id }) => id === chosen?.settings.computer) ? NOT_PAIRED : null}
        value={draft.profile}
        onChange={(profile) => onChange({ profile, model: undefined, mode: undefined })}
      />
      {chosen && (
        <>
          <Field label="Model">
            <ModelPicker
              auto={{ tier: "medium", agentModel: agents?.find(({ id }) => id === draft.agent)?.model }}
              computer={SERVER}
              value={draft.model === undefined ? chosen.settings.model : draft.model}
              onChange={(model) => onChange({ model })}
            />
          </Field>
          <ModeField value={draft.mode ?? chosen.settings.mode} onChange={(mode) => onChange({ mode })} />
        </>
      )}
    </div>
  );
}

export function MoreOptions({ project, draft, onChange }: OptionsProps) {
  const ownComputer = useQuery(choicesQuery(project)).data?.own_computer;
  const { place } = draft;
  const typed = (name: "repository" | "folder" | "keepRuns") => ({
    value: draft[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => onChange({ [name]: target.value }),
  });
  return (
    <>
      <div className={COLUMNS}>
        <ChoiceField
          label="Each run works in"
          choices={PLACES.filter(({ value }) => value !== "folder" || ownComputer || value === place)}
          value={place}
          onChange={(place) => onChange({ place })}
        />
        {place !== "scratch" && (
          <Field label={place === "folder" ? "Folder" : "Repository"}>
            <Input
              required
              spellCheck={false}
              placeholder={place === "folder" ? "" : "A Git URL"}
              {...typed(place)}
            />
          </Field>
        )}
      </div>
      <Budgets value={draft.budget} onChange={(budget) => onChange({ budget })} />
      {draft.agent && <ToolsOff agent={draft.agent} text={draft.toolsOff} onChange={onChange} />}
      <div className={COLUMNS}>
        {draft.timing.kind !== "webhook" && (
          <ChoiceField
            label="After downtime"
            choices={CATCH_UPS}
            value={draft.catch_up}
            onChange={(catch_up) => onChange({ catch_up })}
          />
        )}
        <Field label="Runs to keep" hint="Older ones are deleted, unless tagged, followed up or unpushed.">
          <Input type="number" min={1} max={1000} placeholder={String(KEPT_RUNS)} {...typed("keepRuns")} />
        </Field>
      </div>
    </>
  );
}

function ToolsOff({
  agent,
  text,
  onChange,
}: Pick<OptionsProps, "onChange"> & { agent: string; text: string }) {
  const [used, setUsed] = useState(false);
  const tools = useQuery({ ...capabilitiesQuery(agent), enabled: used }).data?.tools ?? [];
  const names = tools.filter(({ granted }) => granted).map(({ name }) => name);
  return (
    <div className="space-y-1.5">
      <Field label="Tools off" hint="For its runs only. Names, or prefixes such as web_*.">
        <Input
          spellCheck={false}
          autoCapitalize="off"
          value={text}
          onFocus={() => setUsed(true)}
          onChange={({ target }) => onChange({ toolsOff: target.value })}
          className="font-mono"
        />
      </Field>
      <div className="flex flex-wrap gap-1 empty:hidden">
        {suggestions(text, names).map((entry) => (
          <Button
            key={entry}
            size="sm"
            className="font-mono"
            onClick={() => onChange({ toolsOff: completed(text, entry) })}
          >
            {entry}
          </Button>
        ))}
      </div>
    </div>
  );
}
