import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { useId, useState } from "react";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { Agent } from "@/api/schema";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Unsaved } from "@/ui/Unsaved";

const MAX_BYTES = 16 * 1024;

/** `from` is the saved script that the typing began from. */
type Draft = { text: string; from: string };

export function InitScript({ agent }: { agent: Agent }) {
  const heading = useId();
  const editable = agent.can.includes("edit");
  return (
    <section aria-labelledby={heading} className="space-y-3">
      <div className="space-y-0.5">
        <h2 id={heading} className="font-semibold text-lg">
          Init script
        </h2>
        <p className="text-muted">
          Bash that sets a workspace up before the agent starts. It runs in the sandbox, once in each new
          workspace and again when it changes.
        </p>
      </div>
      {editable ? <Editor key={agent.id} agent={agent} /> : <Saved script={agent.init_script} />}
    </section>
  );
}

function Saved({ script }: { script: string | null }) {
  if (!script) return <p className="text-muted">This agent has no init script.</p>;
  return (
    <pre className="whitespace-pre-wrap rounded-md border bg-sunken px-3 py-2 text-xs/5 wrap-anywhere">
      {script}
    </pre>
  );
}

function Editor({ agent }: { agent: Agent }) {
  const [draft, setDraft] = useState<Draft>();
  const saved = agent.init_script ?? "";
  const text = draft?.text ?? saved;
  const save = useMutation({
    meta: { inline: true },
    mutationFn: ({ text, from }: Draft) =>
      api
        .PATCH("/api/v1/agents/{agent}", {
          params: { path: { agent: agent.id } },
          body: { init_script: text, init_script_was: from },
        })
        .finally(() => refresh("agents")),
    onSuccess: () => setDraft(undefined),
  });
  const unsaved = text !== saved;
  const overtaken = unsaved && draft?.from !== saved && !save.isPending;
  const bytes = new TextEncoder().encode(text).length;
  return (
    <Form
      className="space-y-3"
      onSubmit={() => draft && save.mutate(overtaken ? { text, from: saved } : draft)}
    >
      <Textarea
        aria-label="Script"
        rows={8}
        spellCheck={false}
        autoCapitalize="off"
        autoCorrect="off"
        readOnly={save.isPending}
        placeholder={"set -e\nnpm ci"}
        value={text}
        onChange={({ target }) =>
          setDraft({ text: target.value, from: draft && unsaved ? draft.from : saved })
        }
        className="block font-mono text-xs/5"
      />
      {overtaken ? (
        <>
          <Notice tone="warning">
            Someone else has changed the script since you began. Yours is above, unsaved, and theirs is below.
          </Notice>
          <Saved script={saved} />
        </>
      ) : (
        <Notice>{unsaved && save.error?.message}</Notice>
      )}
      <div className="flex flex-wrap items-center justify-end gap-2">
        <p className={clsx("mr-auto text-xs tabular-nums", bytes > MAX_BYTES ? "text-danger" : "text-muted")}>
          {bytes.toLocaleString("en")} of {MAX_BYTES.toLocaleString("en")} bytes
        </p>
        {unsaved && <Badge tone="warning">Unsaved</Badge>}
        {!unsaved && save.isSuccess && <Badge tone="success">Saved</Badge>}
        {unsaved && (
          <Button
            variant="ghost"
            onClick={() => {
              setDraft(undefined);
              save.reset();
            }}
          >
            Discard
          </Button>
        )}
        <Button type="submit" variant="primary" disabled={!unsaved} busy={save.isPending}>
          {overtaken ? "Replace theirs" : "Save script"}
        </Button>
      </div>
      {unsaved && <Unsaved what="the init script" />}
    </Form>
  );
}
