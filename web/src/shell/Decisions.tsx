import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Inbox } from "lucide-react";
import { agentsQuery, decisionsQuery } from "@/api/queries";
import type { Decision } from "@/api/schema";
import { AgentAvatar } from "@/ui/Avatar";
import { Badge } from "@/ui/Badge";
import { ListPage, ROW_LINK, RowText } from "@/ui/ListPage";
import { Empty } from "@/ui/States";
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
    <ListPage
      title="Decisions"
      query={decisions}
      empty={empty}
      row={(decision) => <Row decision={decision} />}
    />
  );
}

function Row({ decision }: { decision: Decision }) {
  const { me, project } = useSession();
  const agent = useQuery(agentsQuery(decision.project)).data?.find(({ id }) => id === decision.agent);
  const elsewhere = me.projects.find(({ id }) => id === decision.project && id !== project.id);
  return (
    <Link {...linkToAgent(decision.agent, decision.conversation)} className={ROW_LINK}>
      <AgentAvatar agent={agent ?? { id: decision.agent }} />
      <RowText facts={[elsewhere?.name, agent?.name, decision.title]}>
        <Request subject={decision.subject} />
      </RowText>
      {decision.kind === "approval" ? (
        <Badge tone="warning">Approval</Badge>
      ) : (
        <Badge tone="accent">Question</Badge>
      )}
    </Link>
  );
}

function Request({ subject }: Pick<Decision, "subject">) {
  switch (subject.kind) {
    case "question":
      return subject.question;
    case "command":
      return (
        <>
          Run <code>{subject.command}</code>
        </>
      );
    case "file":
      return (
        <>
          Change <code>{subject.path}</code>
        </>
      );
    case "host":
      return (
        <>
          Reach <code>{subject.host}</code>
        </>
      );
  }
}
