import { usePrefetchQuery, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useMemo, useState } from "react";
import type { CalendarBlock } from "@/api/schema";
import { linkToRun } from "@/runs/place";
import { useSession } from "@/shell/session";
import { Failed } from "@/ui/States";
import type { CalendarPlace, Span } from "../place";
import { type Entry, eventsOf, unfolds } from "./events";
import { Grid } from "./Grid";
import { spanQuery } from "./queries";
import { SlotDialog } from "./SlotDialog";
import { localDay, rangeOf } from "./spans";
import { Toolbar } from "./Toolbar";
import { useMoving } from "./useMoving";

type ScheduleProps = {
  span: Span;
  /** With none, today. */
  day?: string;
  onGo: (change: CalendarPlace) => void;
  onCreate?: (at: Date) => void;
};

export function Schedule({ span, day = localDay(new Date()), onGo, onCreate }: ScheduleProps) {
  const navigate = useNavigate();
  const date = new Date(`${day}T12:00`);
  const [start, end] = rangeOf(span, date);
  const wanted = spanQuery(useSession().project.id, span, day);
  // The server then works while the empty grid is drawn.
  usePrefetchQuery(wanted);
  const query = useQuery(wanted);
  const calendar = query.data;
  const events = useMemo(() => calendar && eventsOf(calendar, span), [calendar, span]);
  const [unfolded, setUnfolded] = useState<Entry>();
  const moving = useMoving(span, (to) => (to < start || to >= end) && onGo({ date: localDay(to) }));

  const openBlock = ({ workflow, firing }: CalendarBlock) => {
    setUnfolded(undefined);
    if (firing?.run) navigate(linkToRun(firing.run));
    else onGo({ workflow });
  };
  const open = (entry: Entry) =>
    entry.block && !unfolds(entry.block) ? openBlock(entry.block) : setUnfolded(entry);
  return (
    <>
      <Toolbar span={span} date={date} busy={!calendar && !query.error} onDate={(date) => onGo({ date })} />
      {!calendar && query.error ? (
        <Failed error={query.error} onRetry={() => query.refetch()} />
      ) : (
        <Grid
          span={span}
          day={day}
          events={events}
          moving={moving}
          onOpen={open}
          onCreate={onCreate}
          onDay={(picked) => onGo({ show: "day", date: localDay(picked) })}
        />
      )}
      {unfolded && <SlotDialog entry={unfolded} onOpen={openBlock} onClose={() => setUnfolded(undefined)} />}
    </>
  );
}
