import { queryOptions } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { operations } from "@/api/schema";
import type { Span } from "../place";
import { ROWS } from "./rows";
import { isTimed, localDay, localZone, rangeOf } from "./spans";

export type Range = operations["get_calendar"]["parameters"]["query"];

export const calendarQuery = (project: string, range: Range) =>
  queryOptions({
    queryKey: ["workflows", "calendar", project, range],
    queryFn: () =>
      unwrap(
        api.GET("/api/v1/projects/{project}/calendar", {
          params: { path: { project }, query: { ...range, zone: localZone() } },
        }),
      ),
  });

/** How many blocks a slot shows before it says how many more there are. */
const LIMITS = { month: 4, week: ROWS - 1, day: ROWS - 1, agenda: 10 };

export function spanQuery(project: string, span: Span, day = localDay(new Date())) {
  const [start, end] = rangeOf(span, new Date(`${day}T12:00`));
  const by = isTimed(span) ? "hour" : "day";
  return calendarQuery(project, {
    start: start.toISOString(),
    end: end.toISOString(),
    by,
    limit: LIMITS[span],
  });
}
