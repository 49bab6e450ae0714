import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Copy, CornerDownRight, Download } from "lucide-react";
import { useState } from "react";
import { api, isLoopback, unwrap } from "@/api/client";
import type { RunReport, RunReview } from "@/api/schema";
import { Button, IconButton } from "@/ui/Button";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Field, Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { toast } from "@/ui/toast";
import { assignRun } from "../assign/queries";
import { useLinkToRun } from "../place";
import { atRun, refreshRuns } from "../queries";
import { unsentIn } from "./queries";

type Props = { run: RunReport; review: RunReview };

/** Where the work goes from here: home, or into a follow-up. */
export function Onward({ run, review }: Props) {
  const [sending, setSending] = useState(false);
  const command = `workyard runs apply ${run.id}${isLoopback() ? "" : ` --server ${location.origin}`}`;
  const notes = unsentIn(review);
  const download = useMutation({ mutationFn: () => downloadPatch(run.id) });
  return (
    <div className="space-y-2">
      <div className="flex flex-wrap items-center gap-2">
        <div className="flex min-h-8 min-w-0 flex-1 basis-72 items-center gap-1 rounded-md bg-hover pr-1 pl-2.5">
          <code className="min-w-0 flex-1 select-all py-1 text-xs wrap-anywhere">{command}</code>
          {/* A page has no clipboard over plain HTTP, except on localhost. */}
          {isSecureContext && (
            <IconButton
              size="sm"
              icon={Copy}
              label="Copy the command"
              onClick={() =>
                navigator.clipboard.writeText(command).then(() => toast("Copied. Run it in your folder."))
              }
            />
          )}
        </div>
        <div className="flex flex-wrap gap-2">
          <Button icon={Download} busy={download.isPending} onClick={() => download.mutate()}>
            Download patch
          </Button>
          {run.can.includes("continue") && notes && (
            <Button variant="primary" icon={CornerDownRight} onClick={() => setSending(true)}>
              Send to a follow-up
            </Button>
          )}
        </div>
      </div>
      <p className="text-muted text-xs empty:hidden">
        {run.continues && "The command and the patch include the runs that this one continues. "}
        {run.can.includes("review") &&
          "What you reject is taken back in the run's folder and left out of the patch. Pick a line number to comment."}
      </p>
      {sending && <FollowUp run={run} notes={notes} onClose={() => setSending(false)} />}
    </div>
  );
}

/** Fetched rather than linked, so that a refusal is shown in words. */
async function downloadPatch(run: string) {
  const patch = await unwrap(api.GET("/api/v1/runs/{run}/patch", { ...atRun(run), parseAs: "blob" }));
  const href = URL.createObjectURL(patch);
  Object.assign(document.createElement("a"), { href, download: `${run}.patch` }).click();
  URL.revokeObjectURL(href);
}

function FollowUp({ run, notes, onClose }: { run: RunReport; notes: string; onClose: () => void }) {
  const [instructions, setInstructions] = useState("");
  const navigate = useNavigate();
  const linkToRun = useLinkToRun();
  const send = useMutation({
    mutationFn: () => assignRun(run.project, { continues: run.id, send_review: true, instructions }),
    onSuccess: ({ id }) => Promise.all([refreshRuns(), navigate(linkToRun(id))]),
    meta: { inline: true },
  });
  return (
    <Dialog
      title="Send to a follow-up"
      description={`A new run goes on in the same folder, with the same settings. It is sent ${notes}.`}
      onClose={onClose}
    >
      <Form onSubmit={send.mutate} className="flex flex-col gap-4">
        <Field label="Instructions (optional)">
          <Textarea
            autoFocus
            rows={4}
            value={instructions}
            onChange={({ target }) => setInstructions(target.value)}
          />
        </Field>
        <DialogFoot error={send.error} busy={send.isPending} onCancel={onClose}>
          Start the follow-up
        </DialogFoot>
      </Form>
    </Dialog>
  );
}
