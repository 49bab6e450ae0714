import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ChevronRight, Inbox } from "lucide-react";
import { agentsQuery, decisionsQuery } from "@/api/queries";
import type { Decision } from "@/api/schema";
import { AgentAvatar } from "@/ui/Avatar";
import { Badge } from "@/ui/Badge";
import { Empty, Loaded } from "@/ui/States";
import { Widget } from "@/ui/Widget";
import { linkToAgent } from "./places";
import { useSession } from "./session";

/** What waits on this person. Each leads to its card, which has all that they need in order to answer. */
export function Decisions() {
  const decisions = useQuery(decisionsQuery);
  const empty = (
    <Empty icon={Inbox} title="Nothing needs you">
      When an agent asks for approval or has a question, it waits here.
    </Empty>
  );
  return (
    <Widget label="Decisions" header={<h1 className="font-medium">Decisions</h1>}>
      <title>Decisions · Workyard</title>
      <Loaded query={decisions} empty={empty}>
        {(decisions) => (
          <div className="overflow-y-auto @2xl:p-6">
            <ul className="mx-auto max-w-3xl divide-y overflow-hidden @2xl:rounded-lg @2xl:border">
              {decisions.map((decision) => (
                <Row key={decision.id} decision={decision} />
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
  return (
    <li>
      <Link
        {...linkToAgent(decision.agent, decision.conversation)}
        className="flex items-center gap-3 p-3 -outline-offset-2 hover:bg-hover"
      >
        <AgentAvatar agent={agent ?? { id: decision.agent }} />
        <span className="min-w-0 flex-1">
          <span className="block truncate font-medium">
            <Request subject={decision.subject} />
          </span>
          <span className="block truncate text-muted text-xs">
            {[elsewhere?.name, agent?.name, decision.title].filter(Boolean).join(" · ")}
          </span>
        </span>
        {decision.kind === "approval" ? (
          <Badge tone="warning">Approval</Badge>
        ) : (
          <Badge tone="accent">Question</Badge>
        )}
        <ChevronRight className="text-muted" />
      </Link>
    </li>
  );
}

function Request({ subject }: Pick<Decision, "subject">) {
  if (subject.kind === "question") return subject.question;
  const [verb, object] =
    subject.kind === "command"
      ? ["Run", subject.command]
      : subject.kind === "file"
        ? ["Change", subject.path]
        : ["Reach", subject.host];
  return (
    <>
      {verb} <code className="font-normal">{object}</code>
    </>
  );
}
