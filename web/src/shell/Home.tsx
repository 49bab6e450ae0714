import { useQuery } from "@tanstack/react-query";
import { Navigate } from "@tanstack/react-router";
import { agentsQuery } from "@/api/queries";
import { useSession } from "./session";

export function Home() {
  const first = useQuery(agentsQuery(useSession().project.id)).data?.[0];
  return first ? <Navigate to="/agents/$agent" params={{ agent: first.id }} replace /> : null;
}
