import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "@/api/client";
import type { McpServer, McpServerSpec } from "@/api/schema";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Dialog, DialogActions } from "@/ui/Dialog";
import { Checkbox, Field, Fieldset, Input, Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { RadioCards } from "@/ui/RadioCards";
import { wordsOf } from "./commandLine";
import { at, inProject, refreshServers } from "./queries";
import { type Secret, Secrets, storedSecrets, typedSecrets } from "./Secrets";

const KINDS = [
  { value: "url", label: "URL", hint: "A server elsewhere, over HTTP." },
  { value: "command", label: "Command", hint: "It runs on Workyard’s machine, with no sandbox." },
] as const;

const BLANK = { url: "", line: "", cwd: "", client: "", clientSecret: "", scopes: "", unattended: false };

type Typed = typeof BLANK & { kind: "url" | "command"; secrets: Secret[] };

function specOf({
  kind,
  url,
  line,
  cwd,
  secrets,
  client,
  clientSecret,
  scopes,
  unattended,
}: Typed): McpServerSpec {
  if (kind === "command") {
    const [command, ...args] = wordsOf(line);
    return { command, args, cwd: cwd.trim() || null, env: typedSecrets(secrets) };
  }
  const oauth: McpServerSpec["oauth"] = {
    client_id: client.trim(),
    client_secret: clientSecret.trim() || null,
    scopes: scopes.match(/[^\s,]+/g),
    grant: unattended ? "client_credentials" : "authorization_code",
  };
  return { url: url.trim(), headers: typedSecrets(secrets), oauth: client.trim() ? oauth : null };
}

type Closing = { onSaved?: (server: McpServer) => void; onClose: () => void };

export function AddServer(closing: Closing) {
  const { project } = useSession();
  const [name, setName] = useState("");
  const [typed, setTyped] = useState<Typed>({ ...BLANK, kind: "url", secrets: [] });
  const add = () =>
    unwrap(
      api.POST("/api/v1/projects/{project}/mcp-servers", {
        ...inProject(project.id),
        body: { name, spec: specOf(typed) },
      }),
    );
  return (
    <Saving title="Add an MCP server" action="Add" save={add} {...closing}>
      <Field label="Name" hint="Letters, digits, dots, dashes and underscores.">
        <Input
          required
          pattern="[A-Za-z0-9][A-Za-z0-9_.\-]*"
          maxLength={64}
          autoCapitalize="off"
          value={name}
          onChange={({ target }) => setName(target.value)}
        />
      </Field>
      <SpecFields typed={typed} onChange={setTyped} />
    </Saving>
  );
}

export function ChangeServer({ server, ...closing }: Closing & { server: McpServer }) {
  const byUrl = server.place === "url";
  const [secrets, setSecrets] = useState(() => storedSecrets(server.secrets));
  const [typed, setTyped] = useState<Typed>();
  function change() {
    const gone = server.secrets.filter((name) => !secrets.some((kept) => kept.stored && kept.name === name));
    const values = { ...Object.fromEntries(gone.map((name) => [name, null])), ...typedSecrets(secrets) };
    const body = typed ? { spec: specOf(typed) } : byUrl ? { headers: values } : { env: values };
    return unwrap(api.PATCH("/api/v1/mcp-servers/{server}", { ...at(server.id), body }));
  }
  return (
    <Saving title={`Change ${server.name}`} action="Save" save={change} {...closing}>
      <code className="text-muted text-xs wrap-anywhere">{server.address}</code>
      <Checkbox
        label={`Replace its ${byUrl ? "URL" : "command"}`}
        hint="Its secrets, sign-ins and “always allow” rules go with the old one."
        checked={typed !== undefined}
        onChange={() =>
          setTyped(typed ? undefined : { ...BLANK, kind: byUrl ? "url" : "command", secrets: [] })
        }
      />
      {typed ? (
        <SpecFields typed={typed} onChange={setTyped} />
      ) : (
        <Secrets kind={byUrl ? "header" : "variable"} secrets={secrets} onChange={setSecrets} />
      )}
    </Saving>
  );
}

type SavingProps = Closing & {
  title: string;
  action: string;
  save: () => Promise<McpServer>;
  children: ReactNode;
};

function Saving({ title, action, save, onSaved, onClose, children }: SavingProps) {
  const saving = useMutation({
    mutationFn: async () => save(),
    onSuccess: refreshServers,
    meta: { inline: true },
  });
  function onSuccess(server: McpServer) {
    onClose();
    onSaved?.(server);
  }
  return (
    <Dialog title={title} onClose={onClose}>
      <Form onSubmit={() => saving.mutate(undefined, { onSuccess })} className="flex flex-col gap-4">
        {children}
        <Notice>{saving.error?.message}</Notice>
        <DialogActions>
          <Button onClick={onClose}>{saving.isPending ? "Close" : "Cancel"}</Button>
          <Button type="submit" variant="primary" busy={saving.isPending}>
            {saving.isPending ? "Connecting" : action}
          </Button>
        </DialogActions>
      </Form>
    </Dialog>
  );
}

function SpecFields({ typed, onChange }: { typed: Typed; onChange: (typed: Typed) => void }) {
  const { operator } = useSession().me;
  const set = (part: Partial<Typed>) => onChange({ ...typed, ...part });
  const text = (name: Exclude<keyof typeof BLANK, "unattended">) => ({
    value: typed[name],
    onChange: ({ target }: { target: { value: string } }) => set({ [name]: target.value }),
    autoCapitalize: "off",
    spellCheck: false,
  });
  const secrets = { secrets: typed.secrets, onChange: (secrets: Secret[]) => set({ secrets }) };
  return (
    <>
      {operator && (
        <Fieldset label="Reached by">
          <RadioCards value={typed.kind} onChange={(kind) => set({ kind, secrets: [] })} options={KINDS} />
        </Fieldset>
      )}
      {typed.kind === "command" ? (
        <>
          <Field
            label="Command line"
            hint="Quote a word that has a space. No shell runs it, so nothing is expanded."
          >
            <Textarea
              required
              rows={2}
              placeholder="npx -y some-mcp-server"
              className="field-sizing-content min-h-13.5 font-mono"
              {...text("line")}
            />
          </Field>
          <Field label="Folder to start in" aside={<span className="text-muted text-xs">Optional</span>}>
            <Input {...text("cwd")} />
          </Field>
          <Secrets kind="variable" {...secrets} />
        </>
      ) : (
        <>
          <Field label="Server URL" hint="If it uses OAuth, each person signs in once it is added.">
            <Input required type="url" placeholder="https://mcp.example.com/mcp" {...text("url")} />
          </Field>
          <Secrets kind="header" {...secrets} />
          <details>
            <summary className="cursor-pointer text-muted hover:text-ink">
              Use an OAuth client of your own
            </summary>
            <div className="flex flex-col gap-4 pt-3">
              <Field label="Client ID" hint="For a provider that does not let Workyard register itself.">
                <Input
                  required={Boolean(typed.clientSecret || typed.scopes || typed.unattended)}
                  {...text("client")}
                />
              </Field>
              <Field label="Client secret">
                <Input type="password" autoComplete="new-password" {...text("clientSecret")} />
              </Field>
              <Field label="Scopes" hint="Left empty, they are those that the server asks for.">
                <Input {...text("scopes")} />
              </Field>
              <Checkbox
                label="Nobody signs in"
                hint="Everyone’s calls are made as the client itself."
                checked={typed.unattended}
                onChange={({ target }) => set({ unattended: target.checked })}
              />
            </div>
          </details>
        </>
      )}
    </>
  );
}
