import { useQuery } from "@tanstack/react-query";
import { Navigate, useLocation, useMatch, useParams } from "@tanstack/react-router";
import { Bot } from "lucide-react";
import { useEffect } from "react";
import { agentsQuery } from "@/api/queries";
import { Empty, Loaded } from "@/ui/States";
import { Missing } from "./Missing";
import { useCurrentAgent, useLinkBack } from "./places";
import { chooseProject, useSession } from "./session";

/** Leads on to an agent or, in a project with none, to the studio. */
export function Home() {
  const { project } = useSession();
  const agents = useQuery(agentsQuery(project.id));
  const agent = useCurrentAgent();
  const linkBack = useLinkBack();
  // This stays on screen while a page that was clicked is loading, and must not overrule the click.
  const leaving = useLocation().pathname !== useMatch({ strict: false }).pathname;
  if (leaving) return null;
  if (agent) return <Navigate {...linkBack(agent.id)} replace />;
  return (
    <Loaded query={agents}>
      {() =>
        project.can.includes("create_agents") ? (
          <Navigate to="/agents/new" replace />
        ) : (
          <Empty icon={Bot} title="No agents yet">
            They will appear here when a member of {project.name} creates one.
          </Empty>
        )
      }
    </Loaded>
  );
}

export function EnterProject() {
  const wanted = useParams({ strict: false }).project;
  const { me, project } = useSession();
  const isMember = me.projects.some(({ id }) => id === wanted);
  useEffect(() => {
    if (wanted && isMember) chooseProject(wanted);
  }, [wanted, isMember]);
  if (!isMember) return <Missing what="project" />;
  return project.id === wanted && <Home />;
}
