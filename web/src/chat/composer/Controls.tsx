import { useMutation } from "@tanstack/react-query";
import { Square } from "lucide-react";
import { api, unwrap } from "@/api/client";
import type { Agent, Conversation, ConversationChange, ConversationContext } from "@/api/schema";
import { ModelPicker } from "@/setup/ModelPicker";
import type { ModelChoice } from "@/setup/models";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { AccessBadge } from "../AccessBadge";
import { useCommands } from "../context/commands";
import { Meter } from "../context/Meter";
import { useSummarize } from "../context/summarizing";
import { at, isBusy, refreshConversations, useStop } from "../queries";
import { Composer } from "./Composer";
import type { Outgoing } from "./contract";
import { type Guard, GuardChip } from "./GuardChip";
import { modelOptions } from "./model";

type ControlsProps = {
  agent: Agent;
  conversation: Conversation;
  context?: ConversationContext;
  onSent: () => void;
};

/** What stands under a timeline: the composer, or for someone who may only watch, a line that says so. */
export function Controls({ agent, conversation, context, onSent }: ControlsProps) {
  const { id, can } = conversation;
  const patch = (body: ConversationChange) =>
    unwrap(api.PATCH("/api/v1/conversations/{conversation}", { ...at(id), body }));
  const setGuard = (guard: Guard) => patch({ options: { guard }, remember_guard: true });
  const setModel = (model: ModelChoice | null) => patch({ options: modelOptions(model) });
  const { commands, dialog } = useCommands(conversation, { setGuard, setModel });
  const { writing } = useSummarize(id);
  const reguard = useMutation({ mutationFn: setGuard, onSuccess: refreshConversations });
  // Modes are set in quick succession, so each change builds on the last and is sent after it.
  const remodel = useMutation({
    scope: { id: `model of ${id}` },
    mutationFn: setModel,
    onSuccess: refreshConversations,
  });
  const stop = useStop(id);
  async function send(body: Outgoing) {
    await unwrap(api.POST("/api/v1/conversations/{conversation}/messages", { ...at(id), body }));
    onSent();
  }

  const busy = isBusy(conversation);
  const stopButton = (busy || writing) && can.includes("stop") && (
    <Button
      icon={Square}
      busy={stop.isPending}
      onClick={() => stop.mutate()}
      className="[&>.lucide-square]:size-3 [&>.lucide-square]:fill-current"
    >
      <span className="@max-md:sr-only">Stop</span>
    </Button>
  );
  if (!can.includes("send")) {
    return (
      <Notice tone="neutral" actions={stopButton}>
        You can follow this conversation, but not write in it.
      </Notice>
    );
  }
  return (
    <>
      <Composer
        commands={commands}
        place={{
          agent: agent.id,
          workspace: conversation.workspace,
          conversation: id,
          off: conversation.packages_off,
        }}
        busy={busy}
        placeholder={busy ? "Queue a message, or steer" : `Message ${agent.name}`}
        onSend={send}
        action={stopButton}
      >
        <AccessBadge of={conversation} />
        <GuardChip agent={agent} value={conversation.guard} onChange={(guard) => reguard.mutate(guard)} />
        <ModelPicker
          compact
          computer={conversation.computer.id}
          value={remodel.isPending ? remodel.variables : conversation.model}
          onChange={(model) => remodel.mutate(model)}
        />
        {context && !conversation.model.engine && <Meter id={id} context={context} />}
      </Composer>
      {dialog}
    </>
  );
}
