import { useQuery } from "@tanstack/react-query";
import { CalendarClock, SearchX } from "lucide-react";
import { useDeferredValue, useState } from "react";
import type { Workflow } from "@/api/schema";
import { search } from "@/shell/search";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { moment } from "@/ui/dates";
import { Input } from "@/ui/Field";
import { Select } from "@/ui/Select";
import { Empty, Loaded } from "@/ui/States";
import { Block, STATES, statusWords } from "./Block";
import { WorkflowLink } from "./links";
import { workflowsQuery } from "./queries";

const PAGE = 50;

const FILTERS = [
  { value: "", label: "Any state" },
  ...Object.entries(STATES).map(([value, label]) => ({ value, label })),
];

/** All of them, since drafts, paused ones and those that wait for a webhook have no time to be shown at. */
export function WorkflowList({ onCreate }: { onCreate?: () => void }) {
  const query = useQuery(workflowsQuery(useSession().project.id));
  const empty = (
    <Empty
      icon={CalendarClock}
      title="No workflows yet"
      action={onCreate && <Button onClick={onCreate}>Write the first one</Button>}
    >
      A workflow starts a run at set times, or when its webhook is called.
    </Empty>
  );
  return (
    <Loaded query={query} empty={empty}>
      {(workflows) => <Found workflows={workflows} />}
    </Loaded>
  );
}

function Found({ workflows }: { workflows: Workflow[] }) {
  const [typed, setTyped] = useState("");
  const [state, setState] = useState("");
  const [shown, setShown] = useState(PAGE);
  const entries = workflows
    .filter((workflow) => !state || workflow.state === state)
    .map((workflow) => {
      const { name, schedule, agent_name, owner } = workflow;
      return { workflow, label: name, group: schedule, detail: `${agent_name} ${owner.name}` };
    });
  const found = search(entries, useDeferredValue(typed));
  return (
    <>
      <div className="flex shrink-0 gap-2 border-b px-3 py-2">
        <Input
          type="search"
          aria-label="Search workflows"
          placeholder="Search"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Select aria-label="State" value={state} onChange={setState} options={FILTERS} className="shrink-0" />
      </div>
      <div className="flex flex-1 flex-col gap-3 overflow-y-auto p-3">
        {found.length === 0 && <Empty icon={SearchX} title="No workflow matches" />}
        <ul aria-label="Workflows" className="grid @4xl:grid-cols-2 grid-cols-1 gap-2">
          {found.slice(0, shown).map(({ workflow }) => (
            <li key={workflow.id}>
              <WorkflowLink workflow={workflow.id} className="block h-full rounded-md hover:shadow-sm">
                <Block workflow={workflow} className="h-full">
                  <p className="mt-1 truncate pl-6 text-muted text-xs">{factsOf(workflow)}</p>
                </Block>
              </WorkflowLink>
            </li>
          ))}
        </ul>
        {found.length > shown && (
          <Button onClick={() => setShown(shown + PAGE)} className="self-center">
            Show more ({found.length - shown} left)
          </Button>
        )}
      </div>
    </>
  );
}

function factsOf({ agent_name, state, next_fires: [next], latest, running, reason }: Workflow) {
  const facts = [
    agent_name,
    state === "active" ? next && `Next: ${moment(next)}` : reason,
    latest && !running && `Last: ${statusWords(latest.status)}`,
  ];
  return facts.filter(Boolean).join(" · ");
}
