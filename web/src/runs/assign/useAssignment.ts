import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import { agentsQuery } from "@/api/queries";
import type { Run } from "@/api/schema";
import { usePaired } from "@/computers/queries";
import { standingOf, useEngine } from "@/engines/queries";
import { useSession } from "@/shell/session";
import {
  beyondProfile,
  type Draft,
  earlierOf,
  isComplete,
  lastPlace,
  type Place,
  placeOn,
  realChanges,
  requestFor,
  type Settings,
  startingPoint,
} from "./draft";
import { usableOf } from "./fields";
import { choicesQuery, profilesQuery, recentQuery } from "./queries";
import { usePlan } from "./usePlan";

export type Assignment = ReturnType<typeof useAssignment>;

/** The Assign dialog's state. Its request can be sent before anything has loaded, and then names no setting. */
export function useAssignment(taskId: string | undefined, continues?: Run) {
  const session = useSession();
  const project = session.project.id;
  const [draft, setDraft] = useState<Draft>({
    title: "",
    page: "",
    tier: "medium",
    place: continues && { in: "earlier", run: continues },
    instructions: "",
    sendReview: true,
    changes: {},
  });
  const edit = (part: Partial<Draft>) => setDraft((now) => ({ ...now, ...part }));
  const reads = {
    task: useQuery({
      queryKey: ["tasks", "to assign", taskId],
      queryFn: taskId
        ? () => unwrap(api.GET("/api/v1/tasks/{task}", { params: { path: { task: taskId } } }))
        : skipToken,
    }),
    profiles: useQuery(profilesQuery(project)),
    agents: useQuery(agentsQuery(project)),
    recent: useQuery(recentQuery(project)),
  };
  const [task, saved, agents] = [reads.task.data, reads.profiles.data, reads.agents.data];

  const earlier = earlierOf(draft.place);
  const [picked, setPicked] = useState<string>();
  const byDefault = saved?.profiles.find((one) => one.default);
  // Moving a star must not change the profile that is on screen.
  const [usual, setUsual] = useState<string>();
  if (byDefault && !usual && !reads.profiles.isFetching) setUsual(byDefault.id);
  const withId = (id?: string) => saved?.profiles.find((one) => one.id === id);
  const profile = withId(picked) ?? (earlier ? undefined : (withId(usual) ?? byDefault));

  const wanted = draft.computer === undefined ? profile?.settings.computer : draft.computer;
  const own = usePaired();
  const reportOf = (computer?: string | null) => own?.find(({ id }) => id === computer)?.report;
  // Nor must a run that is assigned in another tab change the place.
  const [recent, setRecent] = useState<Run[]>();
  if (reads.recent.data && !recent && !reads.recent.isFetching) setRecent(reads.recent.data);
  const linked: Place = task?.repository ? { in: "checkout", repository: task.repository } : { in: "none" };
  const last = recent && lastPlace(recent, session.me.person.id, own?.find(({ id }) => id === wanted)?.id);
  const first = taskId ? task && linked : last;
  const place = draft.place ?? (first?.in === "none" ? placeOn(reportOf(wanted), first) : first);

  const start = startingPoint(profile, earlier);
  const changes = start && realChanges({ ...draft, place }, start);
  const settings = start && { ...start, ...changes };
  const agentId = settings?.agent ?? task?.owner ?? usableOf(agents ?? [])[0]?.id ?? null;
  const agent = usableOf(agents ?? []).find(({ id }) => id === agentId);
  const engine = useEngine(settings?.model?.engine);
  const nearest = engine && standingOf(engine);
  const asked = wanted ?? (nearest?.state === "ready" ? nearest.computer : draft.computer);
  const request = requestFor({ ...draft, place, computer: asked }, taskId, profile);
  const planned = usePlan(
    project,
    settings && agent && place && isComplete(place) ? request : undefined,
    start,
  );
  // A tier can name an engine, and then only the plan knows where that is.
  const byTier =
    planned.plan?.settings.model.engine && !settings?.model ? planned.plan.computer?.id : undefined;
  const computer = earlier ? earlier.computer?.id : (asked ?? byTier);
  const moveTo = (to: string | null) => ({ computer: to, place: place && placeOn(reportOf(to), place) });
  const choices = useQuery({ ...choicesQuery(project, computer), placeholderData: keepPreviousData });
  const usualChoices = useQuery(choicesQuery(project));
  // If that computer has been revoked meanwhile, the form stays, and the plan says so.
  const offer = choices.data ?? usualChoices.data;
  const ready = saved && agents && offer && place && settings && changes;

  return {
    draft,
    edit,
    task,
    request,
    agent,
    engine,
    computer,
    /** As the person or the profile has it, whatever an engine needs. */
    wanted: wanted ?? null,
    moveTo: (to: string | null) => edit(moveTo(to)),
    failed: [...Object.values(reads), usualChoices].find(({ data, error }) => error && data === undefined),
    loaded: ready && { saved, agents, offer, place, settings, changes, profile, earlier, agentId },
    ...planned,
    change: (part: Partial<Settings>) => edit({ changes: { ...draft.changes, ...part } }),
    pick(id?: string) {
      setPicked(id);
      const its = withId(id)?.settings.computer;
      edit({ changes: beyondProfile(draft.changes), ...(its && its !== computer && moveTo(its)) });
    },
  };
}
