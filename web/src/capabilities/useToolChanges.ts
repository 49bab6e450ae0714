import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { Capabilities, ToolsChange } from "@/api/schema";

type Change = Partial<Pick<ToolsChange, "mode" | "switches">>;

/** `wanted` is this change on top of those that were made just before it. */
type Sent = { wanted: Change; answer: Promise<Capabilities> };

/**
 * Changes go out one after another, each with the version that the one before it returned, so only
 * someone else's change is a conflict. If one fails, so do those behind it.
 */
export function useToolChanges(capabilities: Capabilities) {
  const last = useRef<Sent>(undefined);
  const [saved, tell] = useState<Pick<Capabilities, "version" | "warning">>();
  const save = useMutation({
    meta: { quiet: true },
    mutationFn: ({ answer }: Sent) => answer,
    onSuccess: (answer) => tell(answer),
    async onSettled(_answer, _error, sent) {
      if (last.current === sent) await refresh("agents");
      if (last.current === sent) last.current = undefined;
    },
  });

  function change(body: Change) {
    const before = last.current;
    const params = { path: { agent: capabilities.agent.id } };
    last.current = {
      wanted: {
        mode: body.mode ?? before?.wanted.mode,
        switches: { ...before?.wanted.switches, ...body.switches },
      },
      answer: Promise.resolve(before?.answer ?? capabilities).then(({ version }) =>
        unwrap(
          api.PATCH("/api/v1/agents/{agent}/tools", { params, body: { switches: {}, ...body, version } }),
        ),
      ),
    };
    save.mutate(last.current);
  }

  const wanted = save.isPending ? save.variables.wanted : {};
  return {
    change,
    mode: wanted.mode ?? capabilities.mode,
    switches: new Map(Object.entries(wanted.switches ?? {})),
    saving: save.isPending,
    error: save.error,
    warning: saved && saved.version >= capabilities.version ? saved.warning : null,
    /** Takes the answer to a change that was made in another way. */
    tell,
    dismiss() {
      if (save.isError) save.reset();
      tell(undefined);
    },
  };
}

export type ToolChanges = ReturnType<typeof useToolChanges>;
