import { useQueries, useQuery } from "@tanstack/react-query";
import { Navigate, useParams } from "@tanstack/react-router";
import { useEffect, useState } from "react";
import { agentsQuery } from "@/api/queries";
import { Skeleton } from "@/ui/Spinner";
import { Loaded } from "@/ui/States";
import { Missing } from "./Missing";
import { chooseProject, useSession } from "./session";
import { Tiles } from "./Tiles";

/** The widgets of the agent that the URL names. */
export function Workbench() {
  const id = useParams({ from: "/signed-in/shell/agents/$agent" }).agent;
  const agents = useQuery(agentsQuery(useSession().project.id));
  const agent = agents.data?.find((agent) => agent.id === id);
  const [shown, setShown] = useState<string>();
  if (agent && shown !== id) setShown(id);

  if (agent) return <Tiles key={id} agent={agent} />;
  // It was deleted or withdrawn while on screen.
  if (shown === id) return <Navigate to="/" replace ignoreBlocker />;
  return <Loaded query={agents}>{() => <InAnotherProject agent={id} />}</Loaded>;
}

function InAnotherProject({ agent }: { agent: string }) {
  const lists = useQueries({ queries: useSession().me.projects.map(({ id }) => agentsQuery(id)) });
  const project = lists.flatMap(({ data }) => data ?? []).find(({ id }) => id === agent)?.project;
  useEffect(() => {
    if (project) chooseProject(project);
  }, [project]);
  return project || lists.some(({ isFetching }) => isFetching) ? <Skeleton /> : <Missing what="agent" />;
}
