import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Footprints } from "lucide-react";
import type { Conversation, EventPage, RunReport } from "@/api/schema";
import { conversationQuery, tailQuery } from "@/chat/queries";
import { SceneContext } from "@/chat/timeline/scene";
import { Timeline } from "@/chat/timeline/Timeline";
import { useTimeline } from "@/chat/timeline/useTimeline";
import { Empty, Loaded } from "@/ui/States";
import { useLinkToRun } from "../place";

/** The chat's own timeline. A run's conversation allows no `send`, so its cards offer no undo and no fork. */
export function Traces({ run }: { run: RunReport }) {
  const linkToRun = useLinkToRun();
  if (!run.conversation) {
    return (
      <Empty icon={Footprints} title={run.ended_at ? "It never began" : "It has not begun"}>
        {run.reason ?? (!run.ended_at && "Each step will appear here as it happens.")}
      </Empty>
    );
  }
  return (
    <>
      {run.continues && (
        <p className="border-b bg-sunken px-4 py-1.5 text-muted text-xs">
          The model also had the history of the run before.{" "}
          <Link {...linkToRun(run.continues, "traces")} className="link">
            See the earlier traces
          </Link>
        </p>
      )}
      <Log run={run} />
    </>
  );
}

function Log({ run }: { run: RunReport }) {
  const conversation = useQuery(conversationQuery(run.id));
  const tail = useQuery(tailQuery(run.id));
  return (
    <Loaded query={conversation}>
      {(conversation) => (
        <Loaded query={tail}>
          {(tail) => (
            <Live conversation={conversation} tail={tail} after={run.continues ? run.traces_after : 0} />
          )}
        </Loaded>
      )}
    </Loaded>
  );
}

function Live({ conversation, tail, after }: { conversation: Conversation; tail: EventPage; after: number }) {
  const { rows, log, scene } = useTimeline(conversation, tail, after);
  return (
    <SceneContext value={scene}>
      <Timeline rows={rows} log={log} />
    </SceneContext>
  );
}
