import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import type { McpImport } from "@/api/schema";
import { useSession } from "@/shell/session";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Field, Input, Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Health } from "./Health";
import { inProject, refreshServers } from "./queries";

const EXAMPLE = `{
  "mcpServers": {
    "docs": { "url": "https://mcp.example.com/mcp" }
  }
}`;

const OUTCOMES = {
  added: ["Added", "success"],
  exists: ["Already here", "neutral"],
  needs_values: ["Needs values", "warning"],
  refused: ["Not added", "danger"],
} as const;

export function ImportServers({ onClose }: { onClose: () => void }) {
  const { project } = useSession();
  const [text, setText] = useState("");
  const [values, setValues] = useState(new Map<string, string>());
  const [results, setResults] = useState<McpImport[]>([]);
  const send = useMutation({
    mutationFn: () =>
      unwrap(
        api.POST("/api/v1/projects/{project}/mcp-servers/import", {
          ...inProject(project.id),
          body: { text, values: Object.fromEntries([...values].filter(([, value]) => value)) },
        }),
      ),
    onSuccess(latest) {
      // Sent again, what the first try added would read as having been here all along.
      const added = ({ name }: McpImport) =>
        results.find((was) => was.name === name && was.outcome === "added");
      setResults(latest.map((now) => (now.outcome === "exists" && added(now)) || now));
      return refreshServers();
    },
    meta: { inline: true },
  });
  const missing = [...new Set(results.flatMap((result) => result.missing))];
  const done = send.isSuccess && missing.length === 0;
  return (
    <Dialog
      wide
      unsaved={!done && text.trim() !== ""}
      title="Import MCP servers"
      description="Paste the JSON from another program’s settings, or from a server’s README."
      onClose={onClose}
    >
      <Form onSubmit={() => send.mutate()} className="flex flex-col gap-4">
        <Textarea
          required
          aria-label="JSON"
          rows={results.length > 0 ? 4 : 10}
          placeholder={EXAMPLE}
          spellCheck={false}
          readOnly={send.isPending}
          value={text}
          onChange={({ target }) => {
            setText(target.value);
            send.reset();
          }}
          className="font-mono text-xs/5"
        />
        <div aria-live="polite" className="empty:hidden">
          {results.length > 0 && (
            <ul aria-label="Results" className="divide-y rounded-lg border">
              {results.map((result, index) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: two entries may come to one name
                <Result key={index} {...result} />
              ))}
            </ul>
          )}
        </div>
        {missing.map((name) => (
          <Field key={name} label={`Value of ${name}`}>
            <Input
              type="password"
              autoComplete="new-password"
              value={values.get(name) ?? ""}
              onChange={({ target }) => setValues(new Map(values).set(name, target.value))}
            />
          </Field>
        ))}
        <Notice>{send.error?.message}</Notice>
        <DialogActions>
          <Button variant={done ? "primary" : "secondary"} onClick={onClose}>
            {results.length > 0 ? "Done" : "Cancel"}
          </Button>
          {!done && (
            <Button type="submit" variant="primary" busy={send.isPending}>
              {missing.length > 0 ? "Import the rest" : "Import"}
            </Button>
          )}
        </DialogActions>
      </Form>
    </Dialog>
  );
}

function Result({ name, outcome, problem, server }: McpImport) {
  const [words, tone] = OUTCOMES[outcome];
  return (
    <li aria-label={name} className="space-y-0.5 px-3 py-2 wrap-anywhere">
      <div className="flex items-center gap-1.5">
        <span className="min-w-0 flex-1 font-medium">{name}</span>
        <Badge tone={tone}>{words}</Badge>
        {server && <Health server={server} />}
      </div>
      <p className="text-muted text-xs">{problem ?? server?.problem ?? server?.address}</p>
    </li>
  );
}
