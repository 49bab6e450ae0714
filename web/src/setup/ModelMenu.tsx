/** What the model picker opens. */

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Plug } from "lucide-react";
import { Tabs } from "radix-ui";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "@/api/client";
import type { ModelCheck } from "@/api/schema";
import { optionsOf, readyOf, useAsking } from "@/engines/offers";
import { enginesQuery } from "@/engines/queries";
import { SignInNote } from "@/engines/SignInNote";
import { Unready } from "@/engines/Unready";
import { Windows } from "@/engines/Windows";
import { buttonClass } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Skeleton } from "@/ui/Spinner";
import { Empty, Loaded } from "@/ui/States";
import { Ticked } from "@/ui/Ticked";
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
  computer?: string | null;
  check?: ModelCheck;
};

const ALL = "All";
const ENGINES = "Engines";

export function ModelMenu({ value, onChange, onDone, unset, only, computer, check }: ModelMenuProps) {
  const [chosenTab, setTab] = useState(ALL);
  const models = useQuery(modelsQuery);
  const providers = useQuery(providersQuery).data ?? [];
  const listed = useQuery({ ...enginesQuery, enabled: !only });
  const engines = (!only && listed.data) || [];
  const ready = readyOf(engines, computer);
  const unready = engines.filter((engine) => !ready.some((offer) => offer.engine === engine));
  // An engine is started only once the person has shown an interest in it.
  const asking = useAsking(
    ready.filter(({ engine }) => chosenTab === ENGINES || engine.id === value?.engine),
  );
  const asides = new Map(
    ready.map(({ engine, standing }) => [
      engine.title,
      <>
        <Windows usage={standing.usage} />
        <span className="line-clamp-3 wrap-anywhere">{asking.get(engine.id)}</span>
      </>,
    ]),
  );
  const query = value?.engine ? {} : { name: value?.name, base_url: value?.base_url ?? undefined };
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
        if (sources.length + ready.length === 0 && !value)
          return listed.isLoading ? <Skeleton /> : <NoModels />;
        const labels = [...new Set([...sources.map(({ label }) => label), ...(only ? [] : [ENGINES])])];
        const tab = labels.includes(chosenTab) ? chosenTab : ALL;
        const shown = (label: string) => labels.includes(label) && (tab === ALL || tab === label);
        const ofEngines = ready.flatMap(optionsOf);
        const isListed = value && [...options, ...ofEngines].some(({ choice }) => sameModel(choice, value));
        return (
          <>
            <Notice tone={check?.usable ? "warning" : "danger"} className="m-1 mb-0">
              {check?.remedy && <Ticked text={check.remedy} />}
            </Notice>
            <SourceTabs labels={labels} value={tab} onChange={setTab}>
              <ModelList
                options={[
                  ...options.filter(({ provider }) => shown(provider)),
                  ...(shown(ENGINES) ? ofEngines : []),
                ]}
                asides={asides}
                sources={sources.filter(({ label }) => shown(label))}
                facts={facts}
                value={value}
                apart={isListed ? null : value}
                onPick={pick}
                unset={unset}
              />
              {tab === ENGINES && <Notice className="m-1">{listed.error?.message}</Notice>}
              {tab === ENGINES && unready.length > 0 && <Unready engines={unready} computer={computer} />}
            </SourceTabs>
            <SignInNote engine={value?.engine} className="shrink-0 border-t p-3" />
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
      It takes an API key, the address of a model server, or{" "}
      <Link to="/settings/$section" params={{ section: "engines" }} className="link">
        a coding agent on your own plan
      </Link>
      .
    </Empty>
  );
}
