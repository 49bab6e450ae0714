import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { agentsQuery } from "@/api/queries";
import { Chat } from "@/chat/Chat";
import { Files } from "@/files/Files";
import { useSession } from "./session";

export function Workbench() {
  const { agent: id, conversation } = useParams({ strict: false });
  const { view } = useSearch({ strict: false });
  const navigate = useNavigate();
  const agent = useQuery(agentsQuery(useSession().project.id)).data?.find((agent) => agent.id === id);
  if (!agent) return null;
  if (view === "files") return <Files agent={agent} conversationId={conversation} />;
  return (
    <Chat
      agent={agent}
      conversationId={conversation}
      onConfig={() => navigate({ to: ".", search: { view: "config" } })}
    />
  );
}
