import { useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { Bot, Plus, Settings2, Trash2, Users } from "lucide-react";
import { useState } from "react";
import { agentsQuery, membersQuery } from "@/api/queries";
import type { Agent } from "@/api/schema";
import { useLinkBack } from "@/shell/places";
import { useSession } from "@/shell/session";
import { AgentAvatar } from "@/ui/Avatar";
import { Badge } from "@/ui/Badge";
import { buttonClass, IconButton } from "@/ui/Button";
import { Empty, Loaded } from "@/ui/States";
import { Widget } from "@/ui/Widget";
import { DeleteAgent } from "./DeleteAgent";

/** The page for managing a project's agents. */
export function Agents() {
  const { project } = useSession();
  const agents = useQuery(agentsQuery(project.id));
  const [deleting, setDeleting] = useState<Agent>();
  const create = project.can.includes("create_agents") && (
    <Link to="/agents/new" className={buttonClass({ variant: "primary", size: "sm" })}>
      <Plus />
      New agent
    </Link>
  );
  const empty = (
    <Empty icon={Bot} title="No agents yet" action={create}>
      An agent is a name, a model and a prompt that you can hand work to.
    </Empty>
  );
  return (
    <Widget label="Agents" header={<h1 className="font-medium">Agents</h1>} actions={create}>
      <title>Agents · Workyard</title>
      <Loaded query={agents} empty={empty}>
        {(agents) => (
          <div className="overflow-y-auto @2xl:p-6">
            <ul className="mx-auto max-w-3xl divide-y overflow-hidden @2xl:rounded-lg @2xl:border">
              {agents.map((agent) => (
                <Row key={agent.id} agent={agent} onDelete={() => setDeleting(agent)} />
              ))}
            </ul>
          </div>
        )}
      </Loaded>
      {deleting && <DeleteAgent agent={deleting} onClose={() => setDeleting(undefined)} />}
    </Widget>
  );
}

function Row({ agent, onDelete }: { agent: Agent; onDelete: () => void }) {
  const navigate = useNavigate();
  const linkBack = useLinkBack();
  const owners = useQuery(membersQuery(agent.project))
    .data?.filter(({ person }) => person.id === agent.created_by || agent.assignees.includes(person.id))
    .map(({ person }) => person.name);
  const facts = [agent.model?.name ?? "Default model", owners?.join(", ")];
  return (
    <li className="flex items-center gap-1 pr-2 hover:bg-hover">
      <Link
        {...linkBack(agent.id, "chat")}
        className="flex min-w-0 flex-1 items-center gap-3 rounded-lg p-3 -outline-offset-2"
      >
        <AgentAvatar agent={agent} />
        <span className="min-w-0 flex-1">
          <span className="block truncate font-medium">{agent.name}</span>
          <span className="block truncate text-muted text-xs">{facts.filter(Boolean).join(" · ")}</span>
        </span>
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
