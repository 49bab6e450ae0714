import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { Bot, Plus, Settings2, Trash2, Users } from "lucide-react";
import { useState } from "react";
import { agentsQuery, membersQuery } from "@/api/queries";
import type { Agent } from "@/api/schema";
import { Rows, Section } from "@/settings/parts";
import { fullName } from "@/setup/models";
import { useLinkBack } from "@/shell/places";
import { useSession } from "@/shell/session";
import { AgentAvatar } from "@/ui/Avatar";
import { Badge } from "@/ui/Badge";
import { buttonClass, IconButton } from "@/ui/Button";
import { ROW, ROW_LINK, RowText } from "@/ui/ListRow";
import { Empty } from "@/ui/States";
import { DeleteAgent } from "./DeleteAgent";

export function Agents() {
  const { project } = useSession();
  const agents = useQuery(agentsQuery(project.id));
  const [deleting, setDeleting] = useState<Agent>();
  const create = project.can.includes("create_agents") && (
    <Link to="/agents/new" className={buttonClass()}>
      <Plus />
      New agent
    </Link>
  );
  const empty = (
    <Empty icon={Bot} title="No agents yet">
      An agent is a name, a model and a prompt that you can hand work to.
    </Empty>
  );
  return (
    <>
      <Section title="Agents" description={`The agents in ${project.name} that you can see.`} action={create}>
        <Rows
          query={agents}
          empty={empty}
          row={(agent) => <Row key={agent.id} agent={agent} onDelete={() => setDeleting(agent)} />}
        />
      </Section>
      {deleting && <DeleteAgent agent={deleting} onClose={() => setDeleting(undefined)} />}
    </>
  );
}

function Row({ agent, onDelete }: { agent: Agent; onDelete: () => void }) {
  const navigate = useNavigate();
  const linkBack = useLinkBack();
  const owners = useQuery(membersQuery(agent.project))
    .data?.filter(({ person }) => person.id === agent.created_by || agent.assignees.includes(person.id))
    .map(({ person }) => person.name);
  return (
    <li className={ROW}>
      <Link {...linkBack(agent.id, "chat")} className={ROW_LINK}>
        <AgentAvatar agent={agent} />
        <RowText facts={[agent.model ? fullName(agent.model) : "Default model", owners?.join(", ")]}>
          {agent.name}
        </RowText>
        {agent.shared && <Badge icon={Users}>Shared</Badge>}
      </Link>
      <IconButton
        icon={Settings2}
        label={`Config of ${agent.name}`}
        onClick={() => navigate(linkBack(agent.id, "config"))}
      />
      {agent.can.includes("delete") && (
        <IconButton icon={Trash2} label={`Delete ${agent.name}`} onClick={onDelete} />
      )}
    </li>
  );
}
