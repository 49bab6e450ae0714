import { Redo2, Undo2 } from "lucide-react";
import { api } from "@/api/client";
import type { Rejection } from "@/api/schema";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Spinner } from "@/ui/Spinner";
import { atRun } from "../queries";
import { useReviewing } from "./queries";

type Props = { run: string; file: string; hunk?: string; rejected: boolean };

/** Rejects a file or a hunk, or restores it. It is never disabled, since that would drop the focus. */
export function Verdict({ run, file, hunk, rejected }: Props) {
  const verb = rejected ? "restore" : "reject";
  const decide = useReviewing(run, () =>
    api.POST(`/api/v1/runs/{run}/${verb}`, { ...atRun(run), body: { file, hunk } }),
  );
  return (
    <Button
      variant="ghost"
      size="sm"
      aria-disabled={decide.isPending}
      onClick={() => decide.isPending || decide.mutate()}
    >
      {decide.isPending ? <Spinner /> : rejected ? <Redo2 /> : <Undo2 />}
      {rejected ? "Restore" : "Reject"} {hunk ? "hunk" : "file"}
    </Button>
  );
}

export function LivesOn({ rejections }: { rejections: Rejection[] }) {
  const has = (state: Rejection["lives_on"]) => rejections.some(({ lives_on }) => lives_on === state);
  return (
    <Notice tone="warning" className="rounded-none text-xs/5">
      {has("pushed")
        ? "This was already pushed. It is taken back in the run's folder, but the pushed branch still has it."
        : has("committed") &&
          "This was already committed. It is taken back in the run's folder, but the commit still has it."}
    </Notice>
  );
}
