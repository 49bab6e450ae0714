import { useQuery } from "@tanstack/react-query";
import { Navigate, useNavigate } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { agentsQuery } from "@/api/queries";
import { useCurrentAgent, useLinkBack } from "@/shell/places";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Select } from "@/ui/Select";
import { Loaded } from "@/ui/States";
import { useStored } from "@/ui/stored";
import { usePhone } from "@/ui/usePhone";
import { Widget } from "@/ui/Widget";
import { Schedule } from "./calendar/Schedule";
import { VIEWS } from "./calendar/spans";
import { useCalendarPlace, useLinkToCalendar, WorkflowLink } from "./links";
import { type CalendarPlace, NEW, SPANS, shownAt } from "./place";
import { workflowsQuery } from "./queries";
import { WorkflowList } from "./WorkflowList";

const Editor = lazy(async () => ({ default: (await import("./editor/Editor")).Editor }));
const WorkflowSheet = lazy(async () => ({ default: (await import("./sheet/WorkflowSheet")).WorkflowSheet }));

const SHOWN = [
  ...SPANS.map((value) => ({ value, label: VIEWS[value].label })),
  { value: "workflows" as const, label: "Workflows" },
];

/** The project's workflows, in time or as a list. The one that the URL names lies over them as a sheet. */
export function Calendar() {
  const writes = useSession().project.can.includes("write_workflows");
  const [place, linkTo, navigate] = [useCalendarPlace(), useLinkToCalendar(), useNavigate()];
  const [last, remember] = useStored("calendar");
  const [slot, setSlot] = useState<Date>();
  const show = shownAt(place, last, usePhone());
  const go = (change: CalendarPlace) => navigate(linkTo(change));
  const open = (workflow?: string) => navigate({ ...linkTo({ workflow }), replace: place.workflow === NEW });
  const choose = (show: (typeof SHOWN)[number]["value"]) => {
    remember(show);
    go({ show });
  };
  const create = (at?: Date) => {
    setSlot(at);
    go({ workflow: NEW });
  };
  const header = (
    <>
      <h2 className="mr-auto truncate font-medium">Calendar</h2>
      <Select aria-label="Show" value={show} onChange={choose} options={SHOWN} className="@xl:hidden" />
      <div className="@max-xl:hidden flex gap-0.5 rounded-lg bg-hover p-0.5">
        {SHOWN.map(({ value, label }) => (
          <button
            key={value}
            type="button"
            aria-pressed={value === show}
            onClick={() => choose(value)}
            className="h-7 rounded-md px-2.5 font-medium text-muted -outline-offset-2 hover:text-ink aria-pressed:bg-raised aria-pressed:text-ink aria-pressed:shadow-xs"
          >
            {label}
          </button>
        ))}
      </div>
    </>
  );
  const actions = writes && (
    <Button
      variant="primary"
      icon={Plus}
      aria-label="New workflow"
      onClick={() => create()}
      className="ml-1.5"
    >
      New
    </Button>
  );
  return (
    <Widget label="Calendar" header={header} actions={actions}>
      <Halted />
      {show === "workflows" ? (
        <WorkflowList onCreate={writes ? () => create() : undefined} />
      ) : (
        <Schedule span={show} day={place.date} onGo={go} onCreate={writes ? create : undefined} />
      )}
      <Suspense>
        {place.workflow === NEW
          ? writes && <Editor slot={slot} onClose={open} />
          : place.workflow && (
              <WorkflowSheet key={place.workflow} id={place.workflow} onClose={() => open()} />
            )}
      </Suspense>
    </Widget>
  );
}

/** A workflow that paused itself has no blocks to come, so it would vanish without a word. */
function Halted() {
  const [first, ...others] =
    useQuery(workflowsQuery(useSession().project.id, { needs_you: true })).data ?? [];
  return (
    first && (
      <Notice tone="warning" className="rounded-none border-b">
        <WorkflowLink workflow={first.id} className="font-medium underline underline-offset-2">
          {first.name}
        </WorkflowLink>
        {others.length > 0
          ? ` and ${others.length} more have paused themselves.`
          : ` is paused. ${first.reason}`}
      </Notice>
    )
  );
}

/** At `/calendar`, for links that know no agent. It stands alone only for someone who has none to tile with. */
export function CalendarPage() {
  const agents = useQuery(agentsQuery(useSession().project.id));
  const [agent, linkBack, place] = [useCurrentAgent(), useLinkBack(), useCalendarPlace()];
  const [asked] = useState(place);
  if (agent) return <Navigate {...linkBack(agent.id)} search={{ view: "calendar", ...asked }} replace />;
  return <Loaded query={agents}>{() => <Calendar />}</Loaded>;
}
