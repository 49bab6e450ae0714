import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { CalendarX2 } from "lucide-react";
import type { ReactNode } from "react";
import { isGone } from "@/api/client";
import type { Workflow } from "@/api/schema";
import { ACCESS_PROFILES, budgetWords, chosenOf, GIT_LEVELS, MODES, NETWORKS } from "@/runs/assign/words";
import { Part } from "@/runs/sheet/Part";
import { bareName, modesInWords } from "@/setup/models";
import { Notice } from "@/ui/Notice";
import { Sheet } from "@/ui/Sheet";
import { Empty, Loaded } from "@/ui/States";
import { Block } from "../Block";
import { localDay } from "../calendar/spans";
import { useLinkToCalendar } from "../links";
import { workflowQuery } from "../queries";
import { CATCH_UPS, fireTime } from "../words";
import { Actions } from "./Actions";
import { Firings } from "./Firings";
import { Hook } from "./Hook";

export function WorkflowSheet({ id, onClose }: { id: string; onClose: () => Promise<void> }) {
  const query = useQuery(workflowQuery(id));
  const gone = isGone(query.error);
  return (
    <Sheet name="workflow" title="Workflow" onClose={onClose}>
      {gone ? (
        <Empty icon={CalendarX2} title="There is no such workflow">
          It may have been deleted, or be in a project that you are not in.
        </Empty>
      ) : (
        <Loaded query={query}>
          {(workflow) => (
            <div className="flex flex-col gap-5 overflow-y-auto px-4 pb-4">
              <div className="space-y-2.5">
                <Block workflow={workflow} />
                <Notice tone={workflow.needs_you ? "danger" : "neutral"}>{workflow.reason}</Notice>
                <Actions workflow={workflow} onGone={onClose} />
              </div>
              {workflow.hook_url ? <Hook workflow={workflow} /> : <NextFires workflow={workflow} />}
              {workflow.instructions && (
                <Part title="Instructions">
                  <p className="whitespace-pre-wrap rounded-lg border bg-sunken px-3 py-2 wrap-anywhere">
                    {workflow.instructions}
                  </p>
                </Part>
              )}
              <Settings workflow={workflow} />
              <Firings workflow={id} />
            </div>
          )}
        </Loaded>
      )}
    </Sheet>
  );
}

function NextFires({ workflow: { next_fires, state } }: { workflow: Workflow }) {
  const linkTo = useLinkToCalendar();
  return (
    <Part
      title={state === "active" ? "Next fires" : "Would fire, if it were active"}
      note="In your time zone"
    >
      {next_fires.length === 0 && <p className="text-muted">Its time has passed.</p>}
      <ul className="flex flex-wrap gap-1.5">
        {next_fires.map((at) => (
          <li key={at}>
            <Link
              {...linkTo({ show: "day", date: localDay(new Date(at)), workflow: undefined })}
              className="block rounded-md border px-2 py-1 text-xs tabular-nums hover:bg-hover"
            >
              {fireTime(at)}
            </Link>
          </li>
        ))}
      </ul>
    </Part>
  );
}

function Settings({ workflow }: { workflow: Workflow }) {
  const { agent_name, owner, run_profile, settings, tools_off, repository, folder, catch_up, hook_url } =
    workflow;
  const access = [
    chosenOf(ACCESS_PROFILES, settings.access_profile)?.label,
    chosenOf(NETWORKS, settings.network)?.label,
    (repository || folder) && `Git: ${chosenOf(GIT_LEVELS, settings.git)?.label}`,
  ];
  const facts: Record<string, ReactNode> = {
    Agent: agent_name,
    "Runs as": owner.name,
    "Run profile": run_profile,
    [settings.model?.engine ? "Engine" : "Model"]: settings.model
      ? [bareName(settings.model), ...modesInWords(settings.model)].join(" · ")
      : "Auto (medium tier)",
    Mode: chosenOf(MODES, settings.mode)?.label,
    Access: access.filter(Boolean).join(" · "),
    "Works in": workflow.can.includes("inspect") && (repository ?? folder ?? "A scratch workspace"),
    Budget: budgetWords(workflow.budget),
    "Tools off": tools_off.length > 0 && <span className="font-mono text-xs">{tools_off.join(", ")}</span>,
    "After downtime": !hook_url && chosenOf(CATCH_UPS, catch_up)?.label,
  };
  return (
    <Part title="Settings">
      <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-baseline gap-x-4 gap-y-1">
        {Object.entries(facts).map(
          ([name, fact]) =>
            fact && (
              <div key={name} className="contents">
                <dt className="text-muted">{name}</dt>
                <dd className="wrap-anywhere">{fact}</dd>
              </div>
            ),
        )}
      </dl>
    </Part>
  );
}
