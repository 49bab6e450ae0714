import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Plug } from "lucide-react";
import { agentsQuery } from "@/api/queries";
import type { Decision } from "@/api/schema";
import { OpenDecision } from "@/chat/cards/OpenDecision";
import { linkToDecision } from "@/shell/places";
import { Ago } from "@/ui/Ago";

/** An outside client's call, under Needs you. */
export function OutsideAsks({ decision }: { decision: Decision }) {
  const agent = useQuery(agentsQuery(decision.project)).data?.find(({ id }) => id === decision.agent);
  return (
    <article
      aria-label={decision.title}
      className="@container space-y-2 rounded-lg border bg-raised p-2 shadow-xs"
    >
      <div className="flex items-start gap-2.5 px-1 pt-0.5">
        <Plug className="mt-0.5 text-warning" />
        <div className="min-w-0 flex-1">
          <Link {...linkToDecision(decision)} className="font-medium wrap-anywhere hover:underline">
            {decision.title}
          </Link>
          <p className="text-muted text-xs">
            Waiting · {agent && `${agent.name} · `}
            <Ago at={decision.created_at} />
          </p>
        </div>
      </div>
      <OpenDecision decision={decision} />
    </article>
  );
}
