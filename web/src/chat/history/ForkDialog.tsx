import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import type { Conversation, RewindRequest, Undo } from "@/api/schema";
import { linkToAgent } from "@/shell/places";
import { useSession } from "@/shell/session";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Checkbox } from "@/ui/Field";
import { Loaded } from "@/ui/States";
import { isEmpty, UndoPreview } from "../cards/Undo";
import { keepDraft } from "../composer/drafts";
import { at, isBusy, seed } from "../queries";

type ForkProps = { conversation: Conversation; seq?: number; onClose: () => void };

/** With no `seq`, the fork has the whole history. */
export function ForkDialog({ conversation, seq, onClose }: ForkProps) {
  const me = useSession().me.person.id;
  const navigate = useNavigate();
  const [rewinding, setRewinding] = useState(false);
  const rewind = (body: Omit<RewindRequest, "to">) =>
    unwrap(
      api.POST("/api/v1/conversations/{conversation}/rewind", {
        ...at(conversation.id),
        body: { to: seq ?? conversation.seq, ...body },
      }),
    );
  const preview = useQuery({
    queryKey: ["fixed", "rewind", conversation.id, seq],
    queryFn: () => rewind({ apply: false }),
    enabled: rewinding,
    gcTime: 0,
  });
  const fork = useMutation({
    async mutationFn(shown?: Undo) {
      if (shown && !isEmpty(shown)) {
        const request = { apply: true, change: shown.change, skip_conflicts: shown.conflicts.length > 0 };
        if (!(await rewind(request)).applied)
          throw new Error("The workspace changed while you looked. This is how it stands now.");
      }
      const options = { ...at(conversation.id), body: { at: seq } };
      return unwrap(api.POST("/api/v1/conversations/{conversation}/forks", options));
    },
    onSuccess({ draft, ...forked }) {
      if (draft) keepDraft(me, forked.id, draft);
      seed(forked);
      onClose();
      return navigate(linkToAgent(forked.agent, forked.id));
    },
    onError: () => rewinding && preview.refetch(),
    meta: { inline: true },
  });
  return (
    <Dialog
      wide={rewinding}
      title={seq ? "Fork from here?" : "Fork this conversation?"}
      description={`A new conversation starts in the same workspace, with the history ${seq ? "up to here" : "so far"}. This one is kept.`}
      onClose={onClose}
    >
      {seq && (
        <Checkbox
          label="Rewind the files too"
          hint={
            isBusy(conversation)
              ? "Not while this conversation is at work."
              : "Takes back what this conversation changed after this point. Redo, at its end, puts that back."
          }
          disabled={isBusy(conversation) && !rewinding}
          checked={rewinding}
          onChange={({ target }) => setRewinding(target.checked)}
        />
      )}
      {rewinding && <Loaded query={preview}>{(undo) => <UndoPreview undo={undo} />}</Loaded>}
      <DialogFoot
        error={fork.error}
        disabled={rewinding && !preview.data}
        busy={fork.isPending}
        onClick={() => fork.mutate(rewinding ? preview.data : undefined)}
        onCancel={onClose}
      >
        {rewinding ? "Rewind and fork" : "Fork"}
      </DialogFoot>
    </Dialog>
  );
}
