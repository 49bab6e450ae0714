import type { BudgetOutput, RunChoices, RunPlan } from "@/api/schema";
import { Checkbox, Field, Fieldset, Input } from "@/ui/Field";
import { earlierOf, isResearch, type Place, type Settings } from "./draft";
import { AccessField, ChoiceField, COLUMNS } from "./fields";
import { chosenOf, GIT_LEVELS, MERGES, NETWORKS, OUTSIDES } from "./words";

type OptionsProps = {
  value: Settings;
  onChange: (part: Partial<Settings>) => void;
  place: Place;
  offer: RunChoices;
  paired: boolean;
  plan?: RunPlan;
};

export function MoreOptions(props: OptionsProps) {
  const { value, onChange, place, offer, paired } = props;
  return (
    <>
      {!isResearch(place) && <GitOptions {...props} />}
      <div className={COLUMNS}>
        <AccessField
          offer={offer}
          value={value.access_profile}
          onChange={(access_profile) => onChange({ access_profile })}
        />
        <ChoiceField
          label="Network"
          choices={NETWORKS}
          value={value.network}
          onChange={(network) => onChange({ network })}
        />
        {((offer.own_computer && !paired) || value.outside !== "none") && (
          <ChoiceField
            label="Outside access"
            choices={OUTSIDES}
            value={value.outside}
            onChange={(outside) => onChange({ outside })}
          />
        )}
      </div>
      <Budgets value={value.budget} onChange={(budget) => onChange({ budget })} />
      <Checkbox
        label="Mark the task done"
        hint="If the run finishes. Otherwise the task waits for your review."
        checked={value.mark_done}
        onChange={({ target }) => onChange({ mark_done: target.checked })}
      />
    </>
  );
}

function GitOptions({ value, onChange, place, offer, paired, plan }: OptionsProps) {
  const lowered = plan && plan.settings.git !== value.git && chosenOf(GIT_LEVELS, plan.settings.git);
  const unattended = value.mode === "unattended";
  const branchField = (name: "branch" | "base", label: string, placeholder: string) => (
    <Field label={label}>
      <Input
        spellCheck={false}
        autoCapitalize="off"
        placeholder={placeholder}
        value={value[name] ?? ""}
        onChange={({ target }) => onChange({ [name]: target.value || null })}
      />
    </Field>
  );
  return (
    <>
      <div className={COLUMNS}>
        <ChoiceField
          label="Git level"
          choices={GIT_LEVELS}
          hint={lowered ? `For this run that comes to: ${lowered.label}.` : null}
          value={value.git}
          onChange={(git) => onChange({ git })}
        />
        {!earlierOf(place) && branchField("branch", "Branch", "The agent’s choice")}
        {value.git === "pull-request" && (
          <>
            {branchField("base", "Pull request into", "The default branch")}
            <ChoiceField
              label="Once it is open"
              choices={MERGES.filter((merge) => !unattended || merge.value !== "ask")}
              hint=""
              value={unattended && value.merge === "ask" ? "leave" : value.merge}
              onChange={(merge) => onChange({ merge })}
            />
          </>
        )}
      </div>
      <div className={COLUMNS}>
        <Checkbox
          label="Use my Git sign-in"
          hint={
            paired
              ? "That computer’s own."
              : `Your stored token${offer.own_computer ? ", or the server’s sign-in" : ""}.`
          }
          checked={value.sign_in}
          onChange={({ target }) => onChange({ sign_in: target.checked })}
        />
        {/* Once ticked it stays, so that a safeguard is never dropped unseen. */}
        {(value.approve_commits ||
          (!unattended && value.git !== "local" && value.access_profile === "workspace")) && (
          <Checkbox
            label="Ask before each commit"
            checked={value.approve_commits}
            onChange={({ target }) => onChange({ approve_commits: target.checked })}
          />
        )}
      </div>
    </>
  );
}

const BUDGETS = [
  { name: "steps", label: "Steps", step: 1 },
  { name: "tool_calls", label: "Tool calls", step: 1 },
  { name: "minutes", label: "Minutes", step: "any" },
  { name: "usd", label: "US dollars", step: "any" },
] as const;

export function Budgets({
  value,
  onChange,
}: {
  value: BudgetOutput;
  onChange: (budget: BudgetOutput) => void;
}) {
  return (
    <Fieldset label="Budgets">
      <div className="grid grid-cols-2 gap-x-4 gap-y-2 sm:grid-cols-4 [&_label]:font-normal [&_label]:text-muted [&_label]:text-xs">
        {BUDGETS.map(({ name, label, step }) => (
          <Field key={name} label={label}>
            <Input
              type="number"
              min={0}
              step={step}
              placeholder="No limit"
              value={value[name] ?? ""}
              onChange={({ target }) =>
                onChange({ ...value, [name]: target.value ? Number(target.value) : null })
              }
            />
          </Field>
        ))}
      </div>
    </Fieldset>
  );
}
