import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import { agentsQuery } from "@/api/queries";
import type { Run } from "@/api/schema";
import { useSession } from "@/shell/session";
import {
  beyondProfile,
  type Draft,
  earlierOf,
  isComplete,
  type Place,
  realChanges,
  requestFor,
  type Settings,
  startingPoint,
} from "./draft";
import { usableOf } from "./fields";
import { choicesQuery, profilesQuery } from "./queries";
import { usePlan } from "./usePlan";

export type Assignment = ReturnType<typeof useAssignment>;

/** The Assign dialog's state. Its request can be sent before anything has loaded, and then names no setting. */
export function useAssignment(taskId: string | undefined, continues?: Run) {
  const project = useSession().project.id;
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
    offer: useQuery(choicesQuery(project)),
  };
  const [task, saved, agents, offer] = [
    reads.task.data,
    reads.profiles.data,
    reads.agents.data,
    reads.offer.data,
  ];

  const earlier = earlierOf(draft.place);
  const [picked, setPicked] = useState<string>();
  const byDefault = saved?.profiles.find((one) => one.default);
  // Moving a star must not change the profile that is on screen.
  const [usual, setUsual] = useState<string>();
  if (byDefault && !usual && !reads.profiles.isFetching) setUsual(byDefault.id);
  const withId = (id?: string) => saved?.profiles.find((one) => one.id === id);
  const profile = withId(picked) ?? (earlier ? undefined : (withId(usual) ?? byDefault));

  const linked: Place = task?.repository ? { in: "checkout", repository: task.repository } : { in: "none" };
  const place = draft.place ?? (taskId && !task ? undefined : linked);
  const start = startingPoint(profile, earlier);
  const changes = start && realChanges({ ...draft, place }, start);
  const settings = start && { ...start, ...changes };
  const agentId = settings?.agent ?? task?.owner ?? usableOf(agents ?? [])[0]?.id ?? null;
  const agent = usableOf(agents ?? []).find(({ id }) => id === agentId);
  const request = requestFor({ ...draft, place }, taskId, profile);
  const ready = saved && agents && offer && place && settings && changes;

  return {
    draft,
    edit,
    task,
    request,
    agent,
    failed: Object.values(reads).find(({ data, error }) => error && data === undefined),
    loaded: ready && { saved, agents, offer, place, settings, changes, profile, earlier, agentId },
    ...usePlan(project, ready && agent && isComplete(place) ? request : undefined, start),
    change: (part: Partial<Settings>) => edit({ changes: { ...draft.changes, ...part } }),
    pick(id?: string) {
      setPicked(id);
      edit({ changes: beyondProfile(draft.changes) });
    },
  };
}
