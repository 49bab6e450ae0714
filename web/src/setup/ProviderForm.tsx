import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Provider, ProviderKind } from "@/api/schema";
import { Button } from "@/ui/Button";
import { Field, Fieldset, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Loaded } from "@/ui/States";
import { useDraft } from "@/ui/useDraft";
import { kindsQuery, providersQuery } from "./models";
import { connectProvider, storeProvider } from "./providers";

type ProviderFormProps = {
  /** The person's own key, and not the instance's. */
  personal: boolean;
  replacing?: Provider;
  onConnected: (provider: Provider) => void;
};

type Target = ProviderKind & { url?: string | null };

/** Takes a key or a server's address, tests it and stores it. */
export function ProviderForm(props: ProviderFormProps) {
  const kinds = useQuery(kindsQuery);
  const providers = useQuery(providersQuery).data ?? [];
  const targets = (kinds: ProviderKind[]): Target[] => {
    const at = ({ kind, label, url }: Provider) =>
      kinds.filter((known) => known.kind === kind).map((known) => ({ ...known, label, url }));
    if (props.replacing) return at(props.replacing);
    if (!props.personal) return kinds;
    // A person's key goes where the instance's would, or else to a hosted provider's public address.
    const shared = providers.filter(({ personal }) => !personal).flatMap(at);
    const hosted = kinds.filter(
      ({ kind, needs_key }) => needs_key && !shared.some((one) => one.kind === kind),
    );
    return [...shared, ...hosted];
  };
  return <Loaded query={kinds}>{(kinds) => <Fields {...props} targets={targets(kinds)} />}</Loaded>;
}

function Fields({ targets, personal, replacing, onConnected }: ProviderFormProps & { targets: Target[] }) {
  const [label, setLabel] = useState<string>();
  const target = targets.find((target) => target.label === label) ?? (targets[0] as Target);
  const [draft, bind, setDraft] = useDraft({ url: replacing?.url ?? "", key: "" });
  const url = personal ? target.url : draft.url;
  const body = { kind: target.kind, url: url || null, key: draft.key || null, personal };
  const connect = useMutation({
    meta: { inline: true },
    mutationFn: (how: typeof connectProvider) => how(body, replacing),
    onSuccess: (provider) => onConnected(provider),
  });
  const choose = (label: string) => {
    setLabel(label);
    setDraft({ url: "", key: "" }); // or one provider's key could be sent to another
    connect.reset();
  };
  const needsKey = personal || target.needs_key;
  const address = !personal && (
    <Field label="Server URL" aside={target.usual_url && OPTIONAL}>
      <Input
        required={!target.usual_url}
        inputMode="url"
        autoComplete="off"
        spellCheck={false}
        placeholder={target.usual_url ?? "http://localhost:8080/v1"}
        {...bind("url")}
      />
    </Field>
  );
  // Some compatible servers answer well, but have no list of models to test them by.
  const untested = target.kind === "compatible" && (
    <Button size="sm" onClick={() => connect.mutate(storeProvider)}>
      Save untested
    </Button>
  );
  return (
    <Form onSubmit={() => connect.mutate(connectProvider)} className="space-y-4">
      {!replacing && <Targets targets={targets} value={target.label} onChange={choose} />}
      {!needsKey && address}
      <Field
        label="API key"
        aside={!needsKey && OPTIONAL}
        hint={
          replacing?.has_key && !needsKey
            ? "Enter it again, or leave this empty to remove it."
            : "It is stored encrypted, and is never shown again."
        }
      >
        <Input required={needsKey} type="password" autoComplete="new-password" {...bind("key")} />
      </Field>
      {needsKey && address}
      <Notice actions={untested}>{connect.error?.message}</Notice>
      <Button type="submit" variant="primary" size="lg" busy={connect.isPending} className="w-full">
        Test and connect
      </Button>
    </Form>
  );
}

const OPTIONAL = <span className="text-muted text-xs">Optional</span>;

type TargetsProps = { targets: Target[]; value: string; onChange: (label: string) => void };

function Targets({ targets, value, onChange }: TargetsProps) {
  return (
    <Fieldset label="Provider">
      <div className="grid grid-cols-2 gap-2">
        {targets.map(({ label }) => (
          <label
            key={label}
            className="flex min-h-10 items-center gap-2 rounded-md border border-line-strong px-2.5 py-1 leading-4 wrap-anywhere hover:bg-hover has-checked:border-accent has-checked:bg-accent-soft"
          >
            <input
              type="radio"
              name="provider"
              checked={label === value}
              onChange={() => onChange(label)}
              className="shrink-0 accent-accent"
            />
            {label}
          </label>
        ))}
      </div>
    </Fieldset>
  );
}
