import { Link } from "@tanstack/react-router";
import { CornerLeftUp } from "lucide-react";
import type { Conversation, Requester } from "@/api/schema";
import { linkToAgent } from "@/shell/places";
import { Button, buttonClass } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { isBusy, useStop } from "./queries";

type Props = { conversation: Conversation; requester: Requester };

/** What stands in the composer's place under the calls of an app or an outside client. */
export function DirectCalls({ conversation, requester: { kind, name, chat } }: Props) {
  const stop = useStop(conversation.id);
  const actions = (
    <>
      {isBusy(conversation) && conversation.can.includes("stop") && (
        <Button size="sm" busy={stop.isPending} onClick={() => stop.mutate()}>
          Stop
        </Button>
      )}
      {chat && (
        <Link {...linkToAgent(conversation.agent, chat)} className={buttonClass({ size: "sm" })}>
          <CornerLeftUp />
          Back to the app
        </Link>
      )}
    </>
  );
  return (
    <Notice tone="neutral" actions={actions}>
      {kind === "app"
        ? `These calls come from the app of ${name}.`
        : `These calls come from an outside MCP client, with the key “${name}”.`}{" "}
      The agent does not see them.
    </Notice>
  );
}
