import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Plus } from "lucide-react";
import { agentsQuery } from "@/api/queries";
import { AgentAvatar } from "@/ui/Avatar";
import { type Side, Tooltip } from "@/ui/Tooltip";
import { useLinkBack } from "./places";
import { useSession } from "./session";

const bringIntoView = (link: HTMLElement | null) => {
  link?.scrollIntoView({ block: "nearest", inline: "nearest" });
};

export function Dock({ side }: { side: Side }) {
  const { project } = useSession();
  const current = useParams({ strict: false }).agent;
  const agents = useQuery(agentsQuery(project.id)).data ?? [];
  const linkBack = useLinkBack();
  return (
    <nav aria-label="Agents" className="flex min-w-0 items-center max-md:flex-1 md:w-14 md:flex-col md:py-2">
      <div className="flex gap-2 overflow-auto p-1.5 [scrollbar-width:none] md:flex-col">
        {agents.map((agent) => (
          <Tooltip key={agent.id} label={agent.name} side={side}>
            <Link
              {...linkBack(agent.id)}
              ref={agent.id === current ? bringIntoView : undefined}
              aria-label={agent.name}
              activeOptions={{ includeSearch: false }}
              className={clsx(
                "shrink-0 scroll-m-2 rounded-lg ring-offset-2 ring-offset-canvas",
                agent.id === current ? "ring-2 ring-accent" : "ring-line-strong hover:ring-2",
              )}
            >
              <AgentAvatar agent={agent} />
            </Link>
          </Tooltip>
        ))}
      </div>
      {project.can.includes("create_agents") && (
        <Tooltip label="New agent" side={side}>
          <Link
            to="/agents/new"
            aria-label="New agent"
            className="m-0.5 grid size-8 shrink-0 place-items-center rounded-lg border border-line-strong border-dashed text-muted hover:bg-hover hover:text-ink"
          >
            <Plus />
          </Link>
        </Tooltip>
      )}
    </nav>
  );
}
