import { useQuery } from "@tanstack/react-query";
import { type NavigateOptions, useNavigate } from "@tanstack/react-router";
import { Fragment, useEffect, useRef, useState } from "react";
import { decisionsQuery } from "@/api/queries";
import { counted } from "@/chat/words";
import { linkToRun } from "@/runs/place";
import { lastEndedQuery, pausedWorkflowsQuery } from "@/runs/queries";
import { STATUSES } from "@/runs/Status";
import { linkToDecision } from "./places";
import { requestOf } from "./requests";
import { useSession } from "./session";

type News = { id: string; at: string; title: string; body: string; link: NavigateOptions };

/** Announces new decisions, and the person's own ended runs and paused workflows, from all of their projects. */
export function Notifier() {
  const { projects } = useSession().me;
  return (
    useIsChosenTab() && (
      <>
        <NewDecisions />
        {projects.map(({ id }) => (
          <Fragment key={id}>
            <EndedRuns project={id} />
            <PausedWorkflows project={id} />
          </Fragment>
        ))}
      </>
    )
  );
}

/** One tab at a time holds the lock, and another takes over when it closes. */
function useIsChosenTab() {
  const [chosen, setChosen] = useState(false);
  useEffect(() => {
    const { promise: unmounted, resolve } = Promise.withResolvers<void>();
    void navigator.locks.request("workyard.notifier", () => {
      setChosen(true);
      return unmounted;
    });
    return () => resolve();
  }, []);
  return chosen;
}

function NewDecisions() {
  useAnnounce(
    useQuery(decisionsQuery).data?.map((decision) => ({
      id: decision.id,
      at: decision.created_at,
      title: `Needs you: ${decision.title}`,
      body: requestOf(decision).join(" "),
      link: linkToDecision(decision),
    })),
  );
  return null;
}

function EndedRuns({ project }: { project: string }) {
  const { person } = useSession().me;
  const ended = useQuery(lastEndedQuery(project)).data?.runs;
  useAnnounce(
    ended?.map((run) => ({
      id: run.id,
      at: run.ended_at ?? run.created_at,
      title: `${STATUSES[run.status].label}: ${run.title}`,
      body: run.reason ?? `${counted(run.files_changed, "file")} changed`,
      link: linkToRun(run.id),
      wanted: run.author.id === person.id && !(run.quiet && run.status === "done"),
    })),
    ({ wanted }) => wanted,
  );
  return null;
}

function PausedWorkflows({ project }: { project: string }) {
  useAnnounce(
    useQuery(pausedWorkflowsQuery(project)).data?.map(({ id, name, reason, updated_at }) => ({
      id: `${id} ${updated_at}`,
      at: updated_at,
      title: `Paused: ${name}`,
      body: reason ?? "",
      link: { to: "/calendar", search: { workflow: id } },
    })),
  );
  return null;
}

/** Whatever is no later than the first reading is old. The times are all the server's, so no clock can be off. */
function useAnnounce<T extends News>(all: T[] | undefined, wanted: (news: T) => boolean = () => true) {
  const navigate = useNavigate();
  const known = useRef<{ since: number; told: Set<string> }>(null);
  useEffect(() => {
    if (!all) return;
    known.current ??= { since: Math.max(...all.map(({ at }) => Date.parse(at))), told: new Set() };
    const { since, told } = known.current;
    for (const { id, at, title, body, link } of all.filter(wanted)) {
      if (Date.parse(at) <= since || told.has(id)) continue;
      told.add(id);
      const shown = new Notification(title, { body, tag: id });
      shown.onclick = () => {
        window.focus();
        shown.close();
        void navigate(link);
      };
    }
  });
}
