import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Inbox } from "lucide-react";
import { agentsQuery, decisionsQuery } from "@/api/queries";
import type { Decision, Run } from "@/api/schema";
import { linkToRun } from "@/runs/place";
import { isBlocked, queueQuery } from "@/runs/queries";
import { AgentAvatar } from "@/ui/Avatar";
import { Badge } from "@/ui/Badge";
import { ROW, ROW_LINK, RowText } from "@/ui/ListRow";
import { Empty, Loaded } from "@/ui/States";
import { Widget } from "@/ui/Widget";
import { linkToDecision } from "./places";
import { requestOf } from "./requests";
import { useSession } from "./session";

/** What waits on this person. A decision leads to its card, and a blocked run to its sheet. */
export function Decisions() {
  const decisions = useQuery(decisionsQuery);
  const blocked = useQuery(queueQuery(useSession().project.id)).data?.needs_you.filter(isBlocked) ?? [];
  const empty = (
    <Empty icon={Inbox} title="Nothing needs you">
      When an agent asks for approval or has a question, it waits here.
    </Empty>
  );
  return (
    <Widget label="Decisions" header={<h1 className="font-medium">Decisions</h1>}>
      <title>Decisions · Workyard</title>
      <Loaded query={decisions} empty={blocked.length === 0 && empty}>
        {(waiting) => (
          <div className="overflow-y-auto @2xl:p-6">
            <ul className="mx-auto max-w-3xl divide-y overflow-hidden @2xl:rounded-lg @2xl:border">
              {blocked.map((run) => (
                <li key={run.id} className={ROW}>
                  <BlockedRow run={run} />
                </li>
              ))}
              {waiting.map((decision) => (
                <li key={decision.id} className={ROW}>
                  <Row decision={decision} />
                </li>
              ))}
            </ul>
          </div>
        )}
      </Loaded>
    </Widget>
  );
}

function Row({ decision }: { decision: Decision }) {
  const { me, project } = useSession();
  const agent = useQuery(agentsQuery(decision.project)).data?.find(({ id }) => id === decision.agent);
  const elsewhere = me.projects.find(({ id }) => id === decision.project && id !== project.id);
  const [words, exact] = requestOf(decision);
  return (
    <Link {...linkToDecision(decision)} className={ROW_LINK}>
      <AgentAvatar agent={agent ?? { id: decision.agent }} />
      <RowText
        facts={[
          elsewhere?.name,
          agent?.name,
          decision.title,
          decision.delegate ? "From a delegate" : undefined,
        ]}
      >
        {words} {exact && <code>{exact}</code>}
      </RowText>
      {decision.kind === "approval" ? (
        <Badge tone="warning">Approval</Badge>
      ) : (
        <Badge tone="accent">Question</Badge>
      )}
    </Link>
  );
}

function BlockedRow({ run }: { run: Run }) {
  const agent = useQuery(agentsQuery(run.project)).data?.find(({ id }) => id === run.agent);
  return (
    <Link {...linkToRun(run.id)} className={ROW_LINK}>
      <AgentAvatar agent={agent ?? { id: run.agent }} />
      <RowText facts={[run.agent_name, run.title]}>{run.reason}</RowText>
      <Badge tone="danger">Blocked</Badge>
    </Link>
  );
}
