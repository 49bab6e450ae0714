import FullCalendar, { type CalendarOptions, type CalendarRef, type EventInput } from "@fullcalendar/react";
import dayGrid from "@fullcalendar/react/daygrid";
import interaction from "@fullcalendar/react/interaction";
import list from "@fullcalendar/react/list";
import timeGrid from "@fullcalendar/react/timegrid";
import { CalendarClock } from "lucide-react";
import { memo, useEffect, useLayoutEffect, useRef, useState } from "react";
import { Empty } from "@/ui/States";
import type { Span } from "../place";
import { AgendaRow, Chip, type LineProps } from "./Chip";
import { type Entry, isMovable } from "./events";
import { LOOKS, weekDay } from "./looks";
import { ROW_MINUTES } from "./rows";
import { AGENDA_DAYS, firstDay, isTimed, locale } from "./spans";
import type { Moving } from "./useMoving";

const USUAL_HOUR = 9;

const entriesOf = ({ event }: { event: { extendedProps: Record<string, unknown> } }) =>
  event.extendedProps.entries as [Entry, ...Entry[]];

const OPTIONS: CalendarOptions = {
  ...LOOKS,
  plugins: [dayGrid, timeGrid, list, interaction],
  views: {
    month: { type: "dayGridMonth", fixedWeekCount: false },
    week: { type: "timeGridWeek", dayHeaderContent: weekDay },
    day: { type: "timeGridDay" },
    agenda: { type: "list", duration: { days: AGENDA_DAYS }, listDayFormat: { weekday: "long" } },
  },
  navLinks: true,
  eventDisplay: "block",
  eventOrder: "order",
  eventOrderStrict: true,
  headerToolbar: false,
  borderless: true,
  height: "100%",
  locale: locale(),
  firstDay: firstDay(),
  nowIndicator: true,
  allDayText: "All day",
  slotDuration: { hours: 1 },
  snapDuration: { minutes: ROW_MINUTES },
  slotMinHeight: 88,
  // The hour that a clock change repeats has two slots, side by side.
  slotEventOverlap: false,
  scrollTimeReset: false,
  longPressDelay: 400,
  // An hour would carry a fire at 23:30 into the next day.
  defaultTimedEventDuration: { seconds: 1 },
  listDayAltFormat: { month: "long", day: "numeric" },
  eventAllow: ({ allDay, start, end }) => (allDay ? end : start) > new Date(),
  displayEventTime: false,
  noEventsContent: () => (
    <Empty icon={CalendarClock} title="Nothing in these two weeks">
      Workflows appear here at the times when they fire.
    </Empty>
  ),
};

const Library = memo(FullCalendar);

type GridProps = {
  span: Span;
  day: string;
  /** None until they have been read. */
  events?: EventInput[];
  moving: Moving;
  onOpen: (entry: Entry) => void;
  onCreate?: (at: Date) => void;
  onDay: (day: Date) => void;
};

/** The one place that drives the calendar library. */
export function Grid(props: GridProps) {
  const { span, day, events, moving } = props;
  const calendar = useRef<CalendarRef>(null);
  // The library draws everything again when an option is a new function.
  const latest = useRef(props);
  useLayoutEffect(() => {
    latest.current = props;
  });
  const [dragging, setDragging] = useState(false);
  const [own] = useState(() => optionsFor(latest, setDragging));
  const [drawn, setDrawn] = useState({ span, day, events });
  const current = drawn.span === span && drawn.day === day && drawn.events === events;
  // New dates wait for their blocks, so that the grid is drawn once. And news must not take a block from
  // under the pointer that is dragging it.
  useEffect(() => {
    if (current || !events || dragging) return;
    // It updates through flushSync, which React refuses within an effect.
    queueMicrotask(() => {
      if (drawn.span !== span || drawn.day !== day) calendar.current?.getApi().changeView(span, day);
      setDrawn({ span, day, events });
    });
  }, [span, day, events, dragging, drawn, current]);
  return (
    <div aria-busy={!events || !current} className="isolate min-h-0 flex-1">
      <Library ref={calendar} {...OPTIONS} {...own} events={drawn.events} />
      <p role="status" className="sr-only">
        {moving.news}
      </p>
    </div>
  );
}

function optionsFor(
  props: { current: GridProps },
  setDragging: (dragging: boolean) => void,
): CalendarOptions {
  // Each refresh makes every block anew, and the one that had the focus must get it back.
  let focused: string | undefined;
  const lineOf = (entry: Entry): LineProps => ({
    entry,
    onClick: () => props.current.onOpen(entry),
    ref(line: HTMLButtonElement) {
      if (focused === identityOf(entry)) {
        focused = undefined;
        // The library hides a block until it has measured it, and what is hidden takes no focus.
        requestAnimationFrame(() =>
          setTimeout(() => document.activeElement === document.body && line.focus()),
        );
      }
      return () => {
        if (line === document.activeElement) focused = identityOf(entry);
      };
    },
    ...(isMovable(entry) && {
      "aria-keyshortcuts": "Shift+ArrowLeft Shift+ArrowRight Shift+ArrowUp Shift+ArrowDown",
      onKeyDown(event) {
        if (!entry.block || !event.shiftKey || !event.key.startsWith("Arrow")) return;
        event.preventDefault();
        props.current.moving.nudge(entry.block, event.key);
      },
    }),
  });
  return {
    initialView: props.current.span,
    initialDate: props.current.day,
    scrollTime: { hours: Math.max(new Date().getHours() - 2, 0) },
    navLinkDayClick: (date) => props.current.onDay(date),
    dateClick: ({ date, allDay }) =>
      props.current.onCreate?.(allDay ? new Date(new Date(date).setHours(USUAL_HOUR)) : date),
    eventDrop(info) {
      const [[{ block }], { start, allDay }] = [entriesOf(info), info.event];
      if (block && start && !(allDay && isTimed(props.current.span)))
        props.current.moving.drop(block, start, info.revert);
      else info.revert();
    },
    eventDragStart: () => setDragging(true),
    eventDragStop: () => setTimeout(setDragging, 0, false),
    eventContent(info) {
      const span = info.view.type;
      const lines = entriesOf(info).map((entry) => {
        const [key, line] = [identityOf(entry), lineOf(entry)];
        return span === "agenda" ? (
          <AgendaRow key={key} {...line} />
        ) : (
          <Chip key={key} {...line} roomy={span === "day"} />
        );
      });
      // The library draws an element, but not an array.
      return <>{lines}</>;
    },
  };
}

/** A one-off is the same block wherever it is moved to. */
const identityOf = ({ slot, of, block }: Entry) =>
  block?.can.includes("move") ? block.workflow : `${block?.workflow} ${of} ${slot.start} ${!block?.firing}`;
