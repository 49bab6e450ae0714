import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { GlobeLock } from "lucide-react";
import { useState } from "react";
import type { RunReport } from "@/api/schema";
import { Exact } from "@/chat/cards/Exact";
import { Button } from "@/ui/Button";
import { Checkbox } from "@/ui/Field";
import { Notice } from "@/ui/Notice";
import { assignRun } from "../assign/queries";
import { useLinkToRun } from "../place";

export function RefusedHosts({ run }: { run: RunReport }) {
  const navigate = useNavigate();
  const linkToRun = useLinkToRun();
  const [unticked, setUnticked] = useState<string[]>([]);
  const hosts = run.refused_hosts.filter((host) => !unticked.includes(host));
  const retry = useMutation({
    mutationFn() {
      const instructions = `You may now reach ${hosts.join(", ")}. Try again what was refused, and finish the task.`;
      return assignRun(run.project, { continues: run.id, hosts, instructions });
    },
    onSuccess: ({ id }) => navigate(linkToRun(id)),
    meta: { inline: true },
  });
  const offered = run.ended_at !== null && run.can.includes("continue");
  return (
    <section
      aria-label="Refused hosts"
      className="divide-y rounded-lg border border-warning/60 *:px-3 *:py-2"
    >
      <h3 className="flex items-center gap-2 font-medium">
        <GlobeLock className="text-warning" />
        It was refused {run.refused_hosts.length === 1 ? "this host" : "these hosts"}
      </h3>
      <ul className="space-y-1 font-mono text-xs/5 wrap-anywhere">
        {run.refused_hosts.map((host) => (
          <li key={host}>
            {offered ? (
              <Checkbox
                label={<Exact text={host} />}
                checked={hosts.includes(host)}
                onChange={({ target }) =>
                  setUnticked(
                    target.checked ? unticked.filter((other) => other !== host) : [...unticked, host],
                  )
                }
              />
            ) : (
              <Exact text={host} />
            )}
          </li>
        ))}
      </ul>
      {offered && (
        <div className="flex flex-wrap items-center gap-2">
          <p className="min-w-0 flex-1 basis-56 text-muted text-xs">
            A follow-up goes on in the same folder, and may reach those that are ticked.
          </p>
          <Button
            variant="primary"
            disabled={hosts.length === 0}
            busy={retry.isPending}
            onClick={() => retry.mutate()}
          >
            Allow and retry
          </Button>
          <Notice className="w-full">{retry.error?.message}</Notice>
        </div>
      )}
    </section>
  );
}
