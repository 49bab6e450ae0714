/** What the model picker opens. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Plug } from "lucide-react";
import { Tabs } from "radix-ui";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "@/api/client";
import type { ModelCheck } from "@/api/schema";
import { buttonClass } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Empty, Loaded } from "@/ui/States";
import { ModelList } from "./ModelList";
import { ModelModes } from "./ModelModes";
import {
  type ModelChoice,
  modelKey,
  modelsQuery,
  providersQuery,
  type Source,
  sameModel,
  sourceOf,
} from "./models";

type ModelMenuProps = {
  value: ModelChoice | null;
  onChange: (value: ModelChoice | null) => void;
  onDone: () => void;
  /** If given, null may be picked, and these are its words. */
  unset?: string;
  only?: Source;
  check?: ModelCheck;
};

const ALL = "All";

export function ModelMenu({ value, onChange, onDone, unset, only, check }: ModelMenuProps) {
  const [chosenTab, setTab] = useState(ALL);
  const models = useQuery(modelsQuery);
  const providers = useQuery(providersQuery).data ?? [];
  const query = { name: value?.name, base_url: value?.base_url ?? undefined };
  const known = useQuery({
    queryKey: ["providers", "facts", query],
    queryFn: () => unwrap(api.GET("/api/v1/models/facts", { params: { query } })),
    placeholderData: keepPreviousData,
  });
  const facts = new Map(known.data?.map((each) => [modelKey(each.choice), each]));
  const pick = (choice: ModelChoice | null) => {
    onDone();
    // Picking the same model again keeps its modes.
    if (!(choice && value && sameModel(choice, value))) onChange(choice);
  };
  return (
    <Loaded query={models}>
      {({ options }) => {
        const sources = only ? [only] : [...providers, ...options.map(sourceOf)];
        if (sources.length === 0 && !value) return <NoModels />;
        const labels = [...new Set(sources.map(({ label }) => label))];
        const tab = labels.includes(chosenTab) ? chosenTab : ALL;
        const shown = (label: string) => labels.includes(label) && (tab === ALL || tab === label);
        return (
          <>
            <Notice tone={check?.usable ? "warning" : "danger"} className="m-1 mb-0">
              {check?.remedy}
            </Notice>
            <SourceTabs labels={labels} value={tab} onChange={setTab}>
              <ModelList
                options={options.filter(({ provider }) => shown(provider))}
                sources={sources.filter(({ label }) => shown(label))}
                facts={facts}
                value={value}
                apart={value && !options.some(({ choice }) => sameModel(choice, value)) ? value : null}
                onPick={pick}
                unset={unset}
              />
            </SourceTabs>
            {value && (known.data || known.isError) && (
              <ModelModes value={value} facts={facts.get(modelKey(value))} onChange={onChange} />
            )}
          </>
        );
      }}
    </Loaded>
  );
}

type SourceTabsProps = {
  labels: string[];
  value: string;
  onChange: (value: string) => void;
  children: ReactNode;
};

function SourceTabs({ labels, value, onChange, children }: SourceTabsProps) {
  const several = labels.length > 1;
  // The list keeps its place in the tree either way, so that what was typed outlasts the loading of sources.
  const alone = several ? {} : { role: undefined, "aria-labelledby": undefined };
  return (
    <Tabs.Root value={value} onValueChange={onChange} className="flex min-h-0 flex-col">
      {several && (
        <Tabs.List aria-label="Sources" className="flex shrink-0 gap-0.5 overflow-x-auto border-b p-1">
          {[ALL, ...labels].map((label) => (
            <Tabs.Trigger
              key={label}
              value={label}
              className="h-7 whitespace-nowrap rounded-md px-2 text-muted -outline-offset-2 hover:text-ink aria-selected:bg-selected aria-selected:text-ink"
            >
              {label}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
      )}
      <Tabs.Content value={value} tabIndex={-1} {...alone} className="flex min-h-0 flex-col outline-none">
        {children}
      </Tabs.Content>
    </Tabs.Root>
  );
}

function NoModels() {
  const setUp = (
    <Link to="/setup" className={buttonClass({ variant: "primary" })}>
      Set up a model
    </Link>
  );
  return (
    <Empty icon={Plug} title="No models yet" action={setUp}>
      It takes an API key, or the address of a model server.
    </Empty>
  );
}
