import { useMutation } from "@tanstack/react-query";
import { LogIn, LogOut, Pencil, RefreshCw } from "lucide-react";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import type { McpServer, McpTool } from "@/api/schema";
import { counted } from "@/chat/words";
import { OpeningRow } from "@/settings/OpeningRow";
import { Remove } from "@/settings/parts";
import { Ago } from "@/ui/Ago";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Switch } from "@/ui/Switch";
import { toast } from "@/ui/toast";
import { Health } from "./Health";
import { at, refreshServers } from "./queries";
import { ChangeServer } from "./ServerForms";

const PLACES = { host: "On Workyard’s machine", sandbox: "In the sandbox", url: "Over HTTP" };

export function ServerRow({ server }: { server: McpServer }) {
  const { id, name, tools, prompt_count: prompts, resource_count: resources, can } = server;
  const turn = useMutation({
    mutationFn: (enabled: boolean) =>
      api.PATCH("/api/v1/mcp-servers/{server}", { ...at(id), body: { enabled } }),
    onSuccess: refreshServers,
  });
  const signIn = useMutation({
    mutationFn: () =>
      unwrap(
        api.POST("/api/v1/mcp-servers/{server}/sign-in", { ...at(id), body: { origin: location.origin } }),
      ),
    onSuccess({ url }) {
      // The address comes from the server's provider, and any other scheme could run as this page.
      if (/^https?:\/\//i.test(url)) location.assign(url);
      else toast(`The sign-in address of ${name} is not a web page.`, "danger");
    },
  });
  const controls = (
    <>
      {can.includes("sign_in") && !server.signed_in && (
        <Button size="sm" icon={LogIn} busy={signIn.isPending} onClick={() => signIn.mutate()}>
          Sign in
        </Button>
      )}
      {can.includes("switch") && (
        <Switch
          aria-label={name}
          on={turn.isPending ? turn.variables : server.enabled}
          onChange={turn.mutate}
        />
      )}
    </>
  );
  return (
    <OpeningRow
      name={name}
      title={name}
      badges={<Health server={server} />}
      facts={[
        PLACES[server.place],
        tools.length > 0 && counted(tools.length, "tool"),
        prompts > 0 && counted(prompts, "prompt"),
        resources > 0 && counted(resources, "resource"),
      ]}
      problem={server.problem}
      controls={controls}
    >
      <About server={server} />
      <Actions server={server} />
      {server.notes.map((note) => (
        <Notice key={note} tone="warning">
          {note}
        </Notice>
      ))}
      {server.stderr && (
        <details open={server.health === "failed"}>
          <summary className="cursor-pointer font-medium">The end of its stderr</summary>
          <pre className="mt-1 whitespace-pre-wrap rounded-md bg-sunken px-3 py-2 text-xs/5">
            {server.stderr}
          </pre>
        </details>
      )}
      {tools.length > 0 && (
        <div className="space-y-1">
          <p className="font-medium">Tools</p>
          <ul aria-label={`Tools of ${name}`} className="divide-y rounded-md border">
            {tools.map((tool) => (
              <Tool key={tool.name} {...tool} />
            ))}
          </ul>
        </div>
      )}
    </OpeningRow>
  );
}

function About({ server }: { server: McpServer }) {
  const byUrl = server.place === "url";
  const facts = {
    [byUrl ? "URL" : "Command"]: <code className="text-xs">{server.address}</code>,
    [byUrl ? "Headers" : "Variables"]: server.secrets.join(", "),
    "Calls itself": [server.title, server.version].filter(Boolean).join(" "),
    Package: server.declared_by,
    Checked: server.checked_at && <Ago at={server.checked_at} />,
  };
  return (
    <dl className="space-y-0.5">
      {Object.entries(facts).map(
        ([label, fact]) =>
          fact && (
            <div key={label} className="flex gap-3">
              <dt className="w-20 shrink-0 text-muted">{label}</dt>
              <dd className="min-w-0">{fact}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Actions({ server }: { server: McpServer }) {
  const { id, name, can } = server;
  const [changing, setChanging] = useState(false);
  const check = useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/mcp-servers/{server}/check", at(id))),
    onSuccess({ health, tools }) {
      if (health === "ok") toast(`${name} works, and has ${counted(tools.length, "tool")}.`);
      return refreshServers();
    },
  });
  const signOut = useMutation({
    mutationFn: () => api.DELETE("/api/v1/mcp-servers/{server}/sign-in", at(id)),
    onSuccess: refreshServers,
  });
  const remove = () => api.DELETE("/api/v1/mcp-servers/{server}", at(id)).then(refreshServers);
  return (
    <div className="flex flex-wrap items-center gap-2 empty:hidden">
      {can.includes("check") && (
        <Button size="sm" icon={RefreshCw} busy={check.isPending} onClick={() => check.mutate()}>
          Check now
        </Button>
      )}
      {can.includes("change") && (
        <Button size="sm" icon={Pencil} onClick={() => setChanging(true)}>
          Change
        </Button>
      )}
      {can.includes("sign_in") && server.signed_in && (
        <Button size="sm" icon={LogOut} busy={signOut.isPending} onClick={() => signOut.mutate()}>
          Sign out
        </Button>
      )}
      {can.includes("remove") && (
        <Remove verb="Remove" name={name} onConfirm={remove}>
          Agents lose its tools at once. Its secrets, everyone’s sign-ins to it and its “always allow” rules
          are deleted.
        </Remove>
      )}
      {changing && <ChangeServer server={server} onClose={() => setChanging(false)} />}
    </div>
  );
}

function Tool({ name, offered_as, description, read_only, template, visibility }: McpTool) {
  return (
    <li className="px-3 py-1.5">
      <div className="flex flex-wrap items-center gap-x-2">
        <code className="font-medium text-xs/5">{offered_as}</code>
        {offered_as !== name && <span className="text-muted text-xs">The server calls it {name}</span>}
        {read_only && <Badge>Read-only</Badge>}
        {template && <Badge>Has an app</Badge>}
        {!visibility.includes("model") && <Badge>Only for its app</Badge>}
      </div>
      <p title={description} className="line-clamp-2 text-muted text-xs">
        {description}
      </p>
    </li>
  );
}
