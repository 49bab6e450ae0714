import type { Agent } from "@/api/schema";
import { Widget } from "@/ui/Widget";

export function Files({ agent }: { agent: Agent; conversationId?: string }) {
  return <Widget label="Files">{agent.name}</Widget>;
}
