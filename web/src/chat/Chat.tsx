import { useNavigate } from "@tanstack/react-router";
import { Settings2 } from "lucide-react";
import { memo } from "react";
import type { Agent } from "@/api/schema";
import { linkToAgent } from "@/shell/places";
import { IconButton } from "@/ui/Button";
import { Widget } from "@/ui/Widget";
import { HistoryButton, HistoryDock } from "./history/Dock";
import { ConversationView } from "./later";
import { NewConversation } from "./start/NewConversation";
import { ConversationMenu } from "./tabs/ConversationMenu";
import { TabStrip } from "./tabs/TabStrip";
import { useTabs } from "./tabs/useTabs";

type ChatProps = { agent: Agent; conversationId?: string };

/** It is not drawn again when another widget opens, or the layout is saved. */
export const Chat = memo(function Chat({ agent, conversationId }: ChatProps) {
  const navigate = useNavigate();
  const onConfig = () => navigate(linkToAgent(agent.id, conversationId, "config"));
  const { tabs, close } = useTabs(agent, conversationId);
  return (
    <Widget
      label="Chat"
      header={<TabStrip agent={agent} tabs={tabs} current={conversationId} onClose={close} />}
      actions={
        <>
          <HistoryButton agent={agent} />
          <ConversationMenu conversation={tabs.find(({ id }) => id === conversationId)} onLeave={close} />
          <IconButton icon={Settings2} label="Config" onClick={onConfig} />
        </>
      }
    >
      <HistoryDock agent={agent} current={conversationId} onLeave={close}>
        {conversationId ? (
          <ConversationView key={conversationId} agent={agent} id={conversationId} />
        ) : (
          <NewConversation agent={agent} />
        )}
      </HistoryDock>
    </Widget>
  );
});
