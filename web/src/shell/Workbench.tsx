import { useQueries, useQuery } from "@tanstack/react-query";
import { Navigate, useParams } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { agentsQuery } from "@/api/queries";
import { Skeleton } from "@/ui/Spinner";
import { Loaded } from "@/ui/States";
import { Guest } from "./Guest";
import { Missing } from "./Missing";
import { chooseProject, useSession } from "./session";
import { Tiles } from "./Tiles";

/** The widgets of the agent that the URL names. */
export function Workbench() {
  const { agent: id, conversation } = useParams({ strict: false });
  const agents = useQuery(agentsQuery(useSession().project.id));
  const agent = agents.data?.find((agent) => agent.id === id);
  const [shown, setShown] = useState<string>();
  const seen = agent?.id ?? (shown === id ? id : undefined);
  if (seen !== shown) setShown(seen);

  if (agent) return <Tiles key={id} agent={agent} />;
  // It was deleted or withdrawn while on screen.
  if (seen) return <Navigate to="/" replace ignoreBlocker />;
  return <Loaded query={agents}>{() => <Elsewhere agent={id} conversation={conversation} />}</Loaded>;
}

/** An agent that this project does not list may be in another, or hidden from this person. */
function Elsewhere({ agent, conversation }: { agent?: string; conversation?: string }) {
  const lists = useQueries({ queries: useSession().me.projects.map(({ id }) => agentsQuery(id)) });
  const project = lists.flatMap(({ data }) => data ?? []).find(({ id }) => id === agent)?.project;
  useEffect(() => {
    if (project) chooseProject(project);
  }, [project]);
  if (project || lists.some(({ isPending }) => isPending)) return <Skeleton />;
  return conversation ? <Guest conversation={conversation} /> : <Missing what="agent" />;
}
