import { Link, useNavigate } from "@tanstack/react-router";
import { ChevronDown } from "lucide-react";
import { GUARDS } from "@/agents/guards";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { HostedKey, HostedKeyLog } from "@/api/schema";
import { counted } from "@/chat/words";
import { Remove, Row } from "@/settings/parts";
import { linkToAgent } from "@/shell/places";
import { useSession } from "@/shell/session";
import { Button, buttonClass } from "@/ui/Button";
import { day, moment } from "@/ui/dates";
import { Menu, MenuItem } from "@/ui/Menu";

export function KeyRow({ agent, hosted }: { agent: string; hosted: HostedKey }) {
  const { id, name, person, live, used_at, expires_at } = hosted;
  const mine = person.id === useSession().me.person.id;
  const guard = GUARDS.find(({ value }) => value === hosted.guard)?.label;
  const revoke = () =>
    api.DELETE("/api/v1/hosted-keys/{key}", { params: { path: { key: id } } }).then(() => refresh("agents"));
  return (
    <Row
      title={<span className={live ? undefined : "text-muted line-through"}>{name}</span>}
      facts={[
        !mine && person.name,
        hosted.allow_changes ? `Allows changes, ${guard} guard` : "Read-only",
        hosted.workspace_name,
        used_at ? `Last used ${day(used_at)}` : "Never used",
        `${live ? "Expires" : "Ended"} ${day(expires_at)}`,
      ]}
    >
      <Calls agent={agent} name={name} logs={hosted.logs} />
      {live && (
        <Remove verb="Revoke" name={name} onConfirm={revoke}>
          Whatever uses this key will stop working at once, and its calls in progress will end.
        </Remove>
      )}
    </Row>
  );
}

function Calls({ agent, name, logs }: { agent: string; name: string; logs: HostedKeyLog[] }) {
  const navigate = useNavigate();
  const [latest, ...others] = logs;
  const label = `Calls of ${name}`;
  if (!latest) return null;
  if (others.length === 0) {
    const className = buttonClass({ size: "sm", variant: "ghost" });
    return (
      <Link {...linkToAgent(agent, latest.conversation, "chat")} aria-label={label} className={className}>
        Calls
      </Link>
    );
  }
  const trigger = (
    <Button size="sm" variant="ghost" aria-label={label}>
      Calls <ChevronDown />
    </Button>
  );
  return (
    <Menu align="end" trigger={trigger}>
      {logs.map(({ conversation, calls, updated_at }) => (
        <MenuItem key={conversation} onSelect={() => navigate(linkToAgent(agent, conversation, "chat"))}>
          {counted(calls, "call")}, until {moment(updated_at)}
        </MenuItem>
      ))}
    </Menu>
  );
}
