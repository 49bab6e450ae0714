import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Fragment, lazy, type ReactNode, Suspense, useEffect } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import type { Agent } from "@/api/schema";
import { Chat } from "@/chat/Chat";
import { Hosted } from "@/surfaces/host";
import { useReport } from "@/surfaces/useReport";
import { Skeleton } from "@/ui/Spinner";
import { Failed } from "@/ui/States";
import { usePhone } from "@/ui/usePhone";
import { CloseWidget, Widget } from "@/ui/Widget";
import { Covered } from "./Covered";
import { useDeclared } from "./declared";
import { layoutQuery, saveLayout } from "./layout";
import { linkToAgent, useRememberPlace } from "./places";
import {
  alsoOpening,
  asLastUsed,
  inTilingOrder,
  type OwnWidget,
  PACKAGE_WIDGET_SIZE,
  type View,
  type WidgetName,
  widgetFor,
} from "./widgets";

const Artifacts = lazy(async () => ({ default: (await import("@/surfaces/Artifacts")).Artifacts }));
const Config = lazy(async () => ({ default: (await import("@/agents/Config")).Config }));
const Files = lazy(async () => ({ default: (await import("@/files/Files")).Files }));
const PackageWidget = lazy(async () => ({ default: (await import("@/cards/PackageWidget")).PackageWidget }));
const Terminals = lazy(async () => ({ default: (await import("@/terminal/Terminals")).Terminals }));

const MIN_TILE_PX = 300;
/** The panels take touches for dragging their edges, of which a phone has none. */
const PINCHABLE = "max-md:touch-auto!";
/** A widget has one place in the tree at any width, so that turning a phone loses nothing that was typed. */
const STACKED = "relative max-md:*:absolute max-md:*:inset-0";

/** Side by side, as the person left them, plus the one that the URL asks for. A phone shows only that one. */
export function Tiles({ agent }: { agent: Agent }) {
  const { conversation } = useParams({ strict: false });
  // Not the whole search, or turning the Calendar's page would draw the chat again.
  const view = useSearch({ strict: false, select: ({ view }) => view });
  const artifact = useSearch({ strict: false, select: ({ artifact }) => artifact });
  const navigate = useNavigate();
  const phone = usePhone();
  const query = useQuery(layoutQuery(agent.id));
  const layout = query.data;
  const declared = useDeclared(agent);
  const offered = inTilingOrder(declared.widgets.map(({ id }) => id));
  const wanted = offered.find((name) => name === widgetFor(artifact ? "artifacts" : view, conversation));
  useRememberPlace(agent.project, agent.id, conversation);
  useEffect(() => {
    if (!phone && layout && wanted && !layout.open.includes(wanted))
      saveLayout(agent.id, { open: alsoOpening(layout.open, wanted, innerWidth) });
  }, [agent.id, phone, layout, wanted]);
  function noteUse(name?: WidgetName) {
    // The chat never makes way, so typing in it need save nothing.
    if (!phone && name && name !== "chat" && layout?.open.includes(name))
      saveLayout(agent.id, { open: asLastUsed(layout.open, name) });
  }
  // biome-ignore lint/correctness/useExhaustiveDependencies: going to a widget is the cue
  useEffect(() => noteUse(wanted), [wanted]);
  useEffect(() => {
    if (layout) saveLayout(agent.id, { conversation });
  }, [agent.id, layout, conversation]);
  const open = offered.filter(
    (name) => name === wanted || (phone ? name === "chat" : layout?.open.includes(name)),
  );
  if (open.length === 0) open.push("chat");
  useReport(agent.id, conversation, open);

  const show = (view?: View) => navigate(linkToAgent(agent.id, conversation, view));
  const own: Record<OwnWidget, ReactNode> = {
    chat: (
      <Covered
        by={
          view === "config" && (
            <Suspense fallback={<Arriving label="Config" />}>
              <Config agent={agent} onBack={() => show()} />
            </Suspense>
          )
        }
      >
        <Hosted value>
          <Chat agent={agent} conversationId={conversation} />
        </Hosted>
      </Covered>
    ),
    artifacts: (
      <Suspense fallback={<Arriving label="Artifacts" />}>
        <Artifacts agent={agent} conversationId={conversation} />
      </Suspense>
    ),
    files: (
      <Suspense fallback={<Arriving label="Files" />}>
        <Files agent={agent} conversationId={conversation} />
      </Suspense>
    ),
    calendar: <Calendar />,
    terminal: (
      <Suspense fallback={<Arriving label="Terminal" />}>
        <Terminals agent={agent} conversationId={conversation} />
      </Suspense>
    ),
  };
  const draw = (name: WidgetName) => {
    const widget = declared.widgets.find(({ id }) => id === name);
    if (!widget?.url) return own[name as OwnWidget];
    return (
      <Suspense key={name} fallback={<Arriving label={widget.title} />}>
        <PackageWidget widget={widget} url={widget.url} />
      </Suspense>
    );
  };
  if (!phone && !layout) return query.error && <Failed error={query.error} onRetry={query.refetch} />;
  // They are asked for before the layout is, so this seldom waits.
  if (!phone && declared.isPending) return null;

  const byUse = [...new Set([...(layout?.open ?? []), ...open])].filter((name) => open.includes(name));
  const close = async (closing: WidgetName) => {
    if (closing === wanted) await show(open.find((name) => name !== closing));
    const rest = byUse.filter((name) => name !== closing);
    saveLayout(agent.id, { open: rest, ...(closing === "artifacts" && { steered: true }) });
  };
  return (
    <>
      <title>{`${agent.name} · Workyard`}</title>
      <h1 className="sr-only">{agent.name}</h1>
      <Group
        className={clsx(PINCHABLE, STACKED)}
        onLayoutChanged={(sizes, { isUserInteraction }) =>
          isUserInteraction && saveLayout(agent.id, { open: byUse, sizes })
        }
      >
        {open.map((name, index) => (
          <Fragment key={name}>
            {index > 0 && !phone && (
              <Separator
                aria-label="Resize widgets"
                className="mx-0.75 my-2 w-0.5 rounded-full outline-none focus-visible:bg-accent data-[separator=active]:bg-accent data-[separator=hover]:bg-line-strong"
              />
            )}
            <Panel
              id={name}
              defaultSize={`${layout?.sizes[name] ?? PACKAGE_WIDGET_SIZE}%`}
              minSize={phone ? 0 : MIN_TILE_PX}
              className={PINCHABLE}
              onClickCapture={() => noteUse(name)}
              onKeyDownCapture={() => noteUse(name)}
            >
              <CloseWidget value={open.length > 1 && !phone ? () => close(name) : undefined}>
                <Covered by={phone && name !== (wanted ?? "chat")}>{draw(name)}</Covered>
              </CloseWidget>
            </Panel>
          </Fragment>
        ))}
      </Group>
    </>
  );
}

/** It is not `lazy`, since React leaves a fallback up for 300 ms, and that is all the time that a month may take. */
function Calendar() {
  const { data: Drawn } = useQuery({
    queryKey: ["fixed", "the calendar's code"],
    queryFn: async () => (await import("@/workflows/Calendar")).Calendar,
    throwOnError: true,
  });
  return Drawn ? <Drawn /> : <Arriving label="Calendar" />;
}

function Arriving({ label }: { label: string }) {
  return (
    <Widget label={label}>
      <Skeleton />
    </Widget>
  );
}
