import { useQuery } from "@tanstack/react-query";
import { type NavigateOptions, useNavigate } from "@tanstack/react-router";
import { useEffect, useRef, useState } from "react";
import { decisionsQuery } from "@/api/queries";
import { counted } from "@/chat/words";
import { linkToRun } from "@/runs/place";
import { lastEndedQuery } from "@/runs/queries";
import { STATUSES } from "@/runs/Status";
import { linkToDecision } from "./places";
import { requestOf } from "./requests";
import { useSession } from "./session";

type News = { id: string; at: string; title: string; body: string; link: NavigateOptions };

/** Announces new decisions, and the person's own runs as they end, from all of their projects. */
export function Notifier() {
  const { projects } = useSession().me;
  return (
    useIsChosenTab() && (
      <>
        <NewDecisions />
        {projects.map(({ id }) => (
          <EndedRuns key={id} project={id} />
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
      at: decision.at,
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
      mine: run.author.id === person.id,
    })),
    ({ mine }) => mine,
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
