/** Small, so that the server counts a month while the calendar library is still arriving. */

import { cache } from "@/api/cache";
import { meQuery } from "@/api/queries";
import { projectOf } from "@/shell/session";
import { readStored } from "@/ui/stored";
import { isPhone } from "@/ui/usePhone";
import { type CalendarPlace, shownAt } from "../place";
import { spanQuery } from "./queries";

export async function readAhead(place: CalendarPlace) {
  const project = projectOf(await cache.ensureQueryData(meQuery));
  const show = shownAt(place, readStored("calendar"), isPhone());
  if (project?.can.includes("read_workflows") && show !== "workflows")
    await cache.prefetchQuery(spanQuery(project.id, show, place.date));
}
