import { useQuery } from "@tanstack/react-query";
import { Link, Navigate } from "@tanstack/react-router";
import { MessageSquareOff } from "lucide-react";
import { lazy, memo, Suspense, useRef } from "react";
import { isGone } from "@/api/client";
import type { Agent, Conversation, EventPage } from "@/api/schema";
import { PortStrip } from "@/ports/PortStrip";
import { linkToRun } from "@/runs/place";
import { linkToAgent } from "@/shell/places";
import { useOpenings } from "@/surfaces/host";
import { buttonClass } from "@/ui/Button";
import { Empty, Loaded } from "@/ui/States";
import { Activity } from "./activity/Activity";
import { Banner } from "./Banner";
import { Controls } from "./composer/Controls";
import { useContextReading } from "./context/reading";
import { WayBack } from "./delegates/WayBack";
import { useFocusMode } from "./focus";
import { conversationQuery, tailQuery } from "./queries";
import { STATUS_WORDS } from "./tabs/StatusDot";
import { SceneContext } from "./timeline/scene";
import { Timeline, type TimelineHandle } from "./timeline/Timeline";
import { useTimeline } from "./timeline/useTimeline";

const DirectCalls = lazy(async () => ({ default: (await import("./DirectCalls")).DirectCalls }));
const SummaryBar = lazy(async () => ({ default: (await import("./context/SummaryBar")).SummaryBar }));

export function ConversationView({ agent, id }: { agent: Agent; id: string }) {
  const conversation = useQuery(conversationQuery(id));
  const tail = useQuery(tailQuery(id));
  if (isGone(conversation.error)) {
    const start = (
      <Link {...linkToAgent(agent.id)} className={buttonClass()}>
        Start a new one
      </Link>
    );
    return (
      <Empty icon={MessageSquareOff} title="This conversation is not here" action={start}>
        It was deleted, or it is not shared with you.
      </Empty>
    );
  }
  if (conversation.data?.origin === "run") return <Navigate {...linkToRun(id)} replace />;
  if (conversation.data && conversation.data.agent !== agent.id)
    return <Navigate {...linkToAgent(conversation.data.agent, id)} replace />;
  return (
    <Loaded query={conversation}>
      {(conversation) => (
        <Loaded query={tail}>
          {(tail) => <Live agent={agent} conversation={conversation} tail={tail} />}
        </Loaded>
      )}
    </Loaded>
  );
}

type LiveProps = { agent: Agent; conversation: Conversation; tail: EventPage };

/** The tabs above it change several times as a page loads, and mean nothing to it. */
const Live = memo(function Live({ agent, conversation, tail }: LiveProps) {
  const { rows, log, scene } = useTimeline(conversation, tail);
  const timeline = useRef<TimelineHandle>(null);
  const latest = log.pages.at(-1) ?? [];
  const context = useContextReading(conversation.id, latest);
  useOpenings(conversation, latest);
  const [focused] = useFocusMode(agent.id);
  const toEnd = () => timeline.current?.toEnd();
  return (
    <SceneContext value={scene}>
      <Suspense>{context?.summary && <SummaryBar summary={context.summary} focused={focused} />}</Suspense>
      <Timeline ref={timeline} rows={rows} log={log} />
      <p aria-live="polite" className="sr-only">
        {agent.name}: {STATUS_WORDS[conversation.status]}
      </p>
      {/* With no box of its own, so that where room is short the summary and the strip give way together. */}
      <div className="contents *:mx-auto *:mb-2 *:w-[calc(100%-1rem)] *:max-w-184 @lg:*:w-[calc(100%-2rem)] @lg:*:last:mb-4">
        {!conversation.requester && <Banner conversation={conversation} events={latest} onContinue={toEnd} />}
        <PortStrip conversation={conversation} rows={rows} more={log.more} />
        <Activity rows={rows} log={log} context={context} />
        {conversation.requester ? (
          <Suspense>
            <DirectCalls conversation={conversation} requester={conversation.requester} />
          </Suspense>
        ) : conversation.origin === "delegate" ? (
          <WayBack conversation={conversation} />
        ) : (
          <Controls agent={agent} conversation={conversation} context={context} onSent={toEnd} />
        )}
      </div>
    </SceneContext>
  );
});
