import { useMutation, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { GitFork } from "lucide-react";
import { useState } from "react";
import { ApiError, api, unwrap } from "@/api/client";
import type { Access, Verdict } from "@/api/schema";
import { linkToAgent } from "@/shell/places";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Loaded } from "@/ui/States";
import { accessOptions, needsOperator, termsOf, widened } from "../access";
import { at, isBusy, seed } from "../queries";
import { Terms } from "../Terms";
import { useScene } from "../timeline/scene";

export function Refusal({ verdict }: { verdict: Verdict }) {
  const { conversation } = useScene();
  const { me } = useSession();
  const [forking, setForking] = useState(false);
  const needs = verdict.needs && widened(conversation.access, verdict.needs);
  const offered =
    needs &&
    conversation.can.includes("send") &&
    !isBusy(conversation) &&
    (me.operator || !needsOperator(needs)) &&
    termsOf(needs, conversation.access).length > 0;
  return (
    <div className="flex min-h-11 flex-wrap items-center gap-2 px-3 py-2">
      <p className="min-w-0 flex-1 basis-56 text-muted wrap-anywhere">
        <span className="font-medium text-danger">Refused.</span> {verdict.reason}
      </p>
      {offered && (
        <Button size="sm" icon={GitFork} onClick={() => setForking(true)}>
          Go on with more access
        </Button>
      )}
      {forking && needs && <ForkDialog needs={needs} onClose={() => setForking(false)} />}
    </div>
  );
}

function ForkDialog({ needs, onClose }: { needs: Access; onClose: () => void }) {
  const { conversation } = useScene();
  const navigate = useNavigate();
  const access = useQuery({
    queryKey: ["fixed", "access for", needs],
    queryFn: async () => ({ ...needs, folders: await Promise.all(needs.folders.map(nearestFolder)) }),
    gcTime: 0,
  });
  const fork = useMutation({
    mutationFn: () =>
      unwrap(
        api.POST("/api/v1/conversations/{conversation}/forks", {
          ...at(conversation.id),
          body: {
            text: "You now have the access that you needed. Go on.",
            options: access.data && accessOptions(access.data),
          },
        }),
      ),
    onSuccess(forked) {
      seed(forked);
      return navigate(linkToAgent(forked.agent, forked.id));
    },
    meta: { inline: true },
  });
  return (
    <Dialog
      title="Go on with more access?"
      description="Access is fixed when a conversation starts, so this starts a new one with the same history and workspace. This is what changes:"
      onClose={onClose}
    >
      <div className="rounded-md bg-sunken p-3">
        <Loaded query={access}>{(access) => <Terms terms={termsOf(access, conversation.access)} />}</Loaded>
      </div>
      <DialogFoot
        error={fork.error}
        disabled={!access.data}
        busy={fork.isPending}
        onClick={() => fork.mutate()}
        onCancel={onClose}
      >
        Go on in a fork
      </DialogFoot>
    </Dialog>
  );
}

/** A refusal names the path that was wanted, but only a folder that exists can be opened to an agent. */
async function nearestFolder(path: string): Promise<string> {
  try {
    return (await unwrap(api.GET("/api/v1/host-folders", { params: { query: { path } } }))).path;
  } catch (error) {
    const parent = path.slice(0, path.lastIndexOf("/"));
    if (!parent || !(error instanceof ApiError) || error.status === 0) throw error;
    return nearestFolder(parent);
  }
}
