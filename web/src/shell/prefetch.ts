/**
 * Starts the reads that a page will make. Each function resolves once its last read has begun.
 * None rejects: a read that fails is shown as failed by the component that needs it.
 */

import { cache } from "@/api/cache";
import { agentsQuery, meQuery } from "@/api/queries";
import { widgetsAndCardsQuery } from "@/cards/declared";
import { prefetchConversation } from "@/chat/queries";
import type { Filters } from "@/runs/place";
import { historyQuery, queueQuery } from "@/runs/queries";
import { readStored } from "@/ui/stored";
import { isPhone } from "@/ui/usePhone";
import { spanQuery } from "@/workflows/calendar/queries";
import { type CalendarPlace, shownAt } from "@/workflows/place";
import { layoutQuery } from "./layout";
import { projectOf } from "./session";

const readMe = () => cache.ensureQueryData(meQuery).catch(() => undefined);

export async function prefetchWorkbench(agent: string) {
  const me = await readMe();
  const likely = me && projectOf(me);
  if (likely) void cache.prefetchQuery(widgetsAndCardsQuery(likely.id));
  for (const { id } of me?.projects ?? []) {
    const agents = await cache.ensureQueryData(agentsQuery(id)).catch(() => []);
    if (agents.some(({ id }) => id === agent)) return void cache.prefetchQuery(layoutQuery(agent));
  }
}

/** The project whose runs this tab read last. After a reload they need not wait to hear who is signed in. */
const LAST_READ = "workyard.runs of";

function readRuns(project: string | null, filters: Filters) {
  if (!project) return;
  sessionStorage.setItem(LAST_READ, project);
  void cache.prefetchQuery(queueQuery(project));
  void cache.prefetchInfiniteQuery(historyQuery(project, filters));
}

export async function prefetchRuns(filters: Filters) {
  const me = await readMe();
  if (me) readRuns(projectOf(me)?.id ?? null, filters);
}

/** The server counts a month while the calendar library is still arriving. */
export async function prefetchCalendar(place: CalendarPlace) {
  import("@/workflows/Calendar").catch(() => {});
  const me = await readMe();
  const project = me && projectOf(me);
  const show = shownAt(place, readStored("calendar"), isPhone());
  if (project?.can.includes("read_workflows") && show !== "workflows")
    void cache.prefetchQuery(spanQuery(project.id, show, place.date));
}

/** For the pages that people open most, before there is a router. Its loaders see to the rest. */
export async function prefetchPage({ pathname, search }: Location) {
  const [, agent, conversation] = pathname.match(/^\/agents\/(a_\w+)(?:\/c\/(\w+))?$/) ?? [];
  if (conversation) prefetchConversation(conversation);
  if (agent) await prefetchWorkbench(agent);
  if (pathname === "/runs" && !search) {
    const reading = prefetchRuns({});
    readRuns(sessionStorage.getItem(LAST_READ), {});
    await reading;
  }
}
