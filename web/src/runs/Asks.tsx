import { useQuery } from "@tanstack/react-query";
import type { Conversation, Decision, Run } from "@/api/schema";
import { DecisionCard } from "@/chat/cards/DecisionCard";
import { conversationQuery, readPage } from "@/chat/queries";
import { fold } from "@/chat/timeline/rows";
import { SceneContext } from "@/chat/timeline/scene";
import { useSceneOf } from "@/chat/timeline/useTimeline";
import { Loaded } from "@/ui/States";

/** A run's open decisions, each on the card that its timeline has for it. */
export function Asks({ run }: { run: Run }) {
  return (
    <Loaded query={useQuery(conversationQuery(run.id))}>
      {(conversation) =>
        run.decisions.map((decision) => (
          <Ask key={decision.id} conversation={conversation} decision={decision} />
        ))
      }
    </Loaded>
  );
}

function Ask({ conversation, decision }: { conversation: Conversation; decision: Decision }) {
  const { id, subject, verdict } = decision;
  const call = useQuery({
    queryKey: ["fixed", "call that asks", id],
    // Only a change to a file can need its call, for what the diff leaves out.
    queryFn: () => (subject.kind === "file" ? callThatAsks(decision) : null),
  });
  return (
    <SceneContext value={useSceneOf(conversation)}>
      <Loaded query={call}>
        {(call) => (
          <DecisionCard asked={{ request: { decision: id, subject, verdict } }} call={call ?? undefined} />
        )}
      </Loaded>
    </SceneContext>
  );
}

/** Even the shortest page reaches back to the last reply, which holds the call. */
async function callThatAsks({ id, conversation }: Decision) {
  const { events } = await readPage(conversation, undefined, 1);
  const calls = fold([events]).filter((row) => row.kind === "call");
  return calls.find(({ asked }) => asked?.request.decision === id)?.call ?? null;
}
