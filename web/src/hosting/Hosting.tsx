import { useMutation, useQuery } from "@tanstack/react-query";
import { useLocation } from "@tanstack/react-router";
import { Plus } from "lucide-react";
import { useEffect, useState } from "react";
import { Section } from "@/agents/Section";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { Agent, HostedTool } from "@/api/schema";
import { Rows } from "@/settings/parts";
import { Button } from "@/ui/Button";
import { Checkbox, Fieldset } from "@/ui/Field";
import { Loaded } from "@/ui/States";
import { KeyRow } from "./KeyRow";
import { NewKey } from "./NewKey";

const ID = "hosted-mcp";

export function Hosting({ agent }: { agent: Agent }) {
  const [creating, setCreating] = useState(false);
  const params = { path: { agent: agent.id } };
  const tools = useQuery({
    queryKey: ["agents", agent.id, "hosted tools"],
    queryFn: () => unwrap(api.GET("/api/v1/agents/{agent}/hosted-tools", { params })),
  });
  const keys = useQuery({
    queryKey: ["agents", agent.id, "hosted keys"],
    queryFn: () => unwrap(api.GET("/api/v1/agents/{agent}/hosted-keys", { params })),
    staleTime: 0, // nothing announces a call
  });
  const wanted = useLocation({ select: ({ hash }) => hash === ID });
  const { isPending } = tools;
  useEffect(() => {
    if (wanted && !isPending) document.getElementById(ID)?.scrollIntoView();
  }, [wanted, isPending]);
  const create = agent.can.includes("use") && (
    <Button size="sm" icon={Plus} onClick={() => setCreating(true)}>
      New key
    </Button>
  );
  return (
    <Section
      id={ID}
      title="Hosted MCP"
      about="With a key, an outside MCP client can read tasks and runs, assign work, and call the tools that are chosen here. The agent’s own chats stay as they are."
      aside={create}
    >
      <div className="flex flex-col rounded-lg border">
        <Rows
          query={keys}
          empty={<p className="px-3 py-2 text-muted">No keys yet. Without one, nothing is served.</p>}
          row={(key) => <KeyRow key={key.id} agent={agent.id} hosted={key} />}
        />
      </div>
      <Loaded query={tools} empty={<p className="text-muted">It has no tool that can be served.</p>}>
        {(tools) => (
          <>
            <Choices
              label="Served to every key"
              agent={agent}
              tools={tools.filter((tool) => tool.read_only)}
            />
            <Choices
              label="Served to keys that allow changes"
              agent={agent}
              tools={tools.filter((tool) => !tool.read_only)}
            />
          </>
        )}
      </Loaded>
      {creating && <NewKey agent={agent} onClose={() => setCreating(false)} />}
    </Section>
  );
}

function Choices({ label, agent, tools }: { label: string; agent: Agent; tools: HostedTool[] }) {
  if (tools.length === 0) return null;
  return (
    <Fieldset label={label}>
      <div className="grid gap-x-4 gap-y-2 @lg:grid-cols-2">
        {tools.map((tool) => (
          <Choice key={tool.name} agent={agent} tool={tool} />
        ))}
      </div>
    </Fieldset>
  );
}

/** It is saved at once. */
function Choice({ agent, tool }: { agent: Agent; tool: HostedTool }) {
  const [wanted, setWanted] = useState<boolean>();
  const change = useMutation({
    scope: { id: "hosted tools" },
    mutationFn: (on: boolean) =>
      api.PATCH("/api/v1/agents/{agent}/hosted-tools", {
        params: { path: { agent: agent.id } },
        body: { switches: { [tool.name]: on } },
      }),
    onSuccess: () => refresh("agents"),
  });
  return (
    <Checkbox
      label={<span className="font-mono wrap-anywhere">{tool.name}</span>}
      hint={tool.problem ? <span className="text-warning">{tool.problem}</span> : tool.source}
      title={tool.description}
      checked={wanted ?? tool.served}
      disabled={!agent.can.includes("edit")}
      onChange={({ target }) => {
        setWanted(target.checked);
        change.mutate(target.checked, { onSettled: () => setWanted(undefined) });
      }}
    />
  );
}
