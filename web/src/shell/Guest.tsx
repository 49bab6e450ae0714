import { useQuery } from "@tanstack/react-query";
import type { Agent, Conversation } from "@/api/schema";
import { ConversationView } from "@/chat/later";
import { conversationQuery } from "@/chat/queries";
import { AgentAvatar } from "@/ui/Avatar";
import { Loaded } from "@/ui/States";
import { Widget } from "@/ui/Widget";

/** A conversation that someone may read although they may not see its agent, as when they are invited to it. */
export function Guest({ conversation: id }: { conversation: string }) {
  return (
    <Loaded query={useQuery(conversationQuery(id))}>
      {(conversation) => {
        const agent = unseenAgent(conversation);
        const header = (
          <>
            <AgentAvatar agent={agent} size="sm" />
            <h1 className="truncate font-medium">{conversation.title}</h1>
          </>
        );
        return (
          <Widget label="Chat" header={header}>
            <ConversationView key={id} agent={agent} id={id} />
          </Widget>
        );
      }}
    </Loaded>
  );
}

/** Only its name is known, and nothing may be done with it. */
function unseenAgent({ agent, agent_name, project, created_at }: Conversation): Agent {
  const unset = { icon: null, colour: null, picture: null, model: null, guard: null, prompt: null };
  const unknown = { shipped_prompt: "", shared: false, created_by: "", assignees: [], created_at };
  return {
    id: agent,
    name: agent_name,
    project,
    can: [],
    permissions: {},
    init_script: null,
    ...unset,
    ...unknown,
  };
}
