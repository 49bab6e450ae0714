import { Settings2 } from "lucide-react";
import type { Agent } from "@/api/schema";
import { IconButton } from "@/ui/Button";
import { Widget } from "@/ui/Widget";

type ChatProps = { agent: Agent; conversationId?: string; onConfig: () => void };

export function Chat({ agent, onConfig }: ChatProps) {
  return (
    <Widget label="Chat" actions={<IconButton icon={Settings2} label="Config" onClick={onConfig} />}>
      {agent.name}
    </Widget>
  );
}
