import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { HistoryIcon, MessagesSquare } from "lucide-react";
import { useState } from "react";
import type { Agent, Conversation } from "@/api/schema";
import { linkToAgent } from "@/shell/places";
import { useSession } from "@/shell/session";
import { IconButton } from "@/ui/Button";
import { Checkbox, Input } from "@/ui/Field";
import { Popover } from "@/ui/Popover";
import { Empty, Loaded } from "@/ui/States";
import { conversationsQuery, LISTED } from "../queries";
import { when } from "../words";
import { StatusDot } from "./StatusDot";

export function History({ agent }: { agent: Agent }) {
  const [open, setOpen] = useState(false);
  return (
    <Popover
      label="Earlier conversations"
      align="end"
      open={open}
      onOpenChange={setOpen}
      trigger={<IconButton icon={HistoryIcon} label="Earlier conversations" />}
      className="flex w-96 flex-col"
    >
      <Listing agent={agent} onPick={() => setOpen(false)} />
    </Popover>
  );
}

function Listing({ agent, onPick }: { agent: Agent; onPick: () => void }) {
  const { project } = useSession();
  const [everyones, setEveryones] = useState(false);
  const [typed, setTyped] = useState("");
  const conversations = useQuery(conversationsQuery(agent.project, agent.id, everyones));
  const matches = ({ title }: Conversation) => title.toLowerCase().includes(typed.trim().toLowerCase());
  const empty = (
    <Empty icon={MessagesSquare} title="No conversations yet">
      Those with {agent.name} will be listed here.
    </Empty>
  );
  return (
    <>
      <div className="flex items-center gap-3 border-b p-2">
        <Input
          aria-label="Filter by title"
          placeholder="Filter by title"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        {project.can.includes("all_conversations") && (
          <Checkbox
            label="Everyone’s"
            checked={everyones}
            onChange={({ target }) => setEveryones(target.checked)}
            className="shrink-0 pr-1"
          />
        )}
      </div>
      <Loaded query={conversations} empty={empty}>
        {(all) => (
          <div className="max-h-96 overflow-y-auto p-1">
            <ConversationLinks conversations={all.filter(matches)} onPick={onPick} />
            {!all.some(matches) && <p className="p-4 text-center text-muted">No title matches.</p>}
            {all.length === LISTED && (
              <p className="p-2 text-muted text-xs">These are the latest {LISTED}.</p>
            )}
          </div>
        )}
      </Loaded>
    </>
  );
}

export function ConversationLinks({
  conversations,
  onPick,
}: {
  conversations: Conversation[];
  onPick?: () => void;
}) {
  const me = useSession().me.person.id;
  return (
    <ul>
      {conversations.map(({ id, agent, title, status, people: [starter], updated_at }) => (
        <li key={id}>
          <Link
            {...linkToAgent(agent, id)}
            onClick={onPick}
            className="flex h-8 items-center gap-2 rounded-md px-2 -outline-offset-2 hover:bg-hover"
          >
            <span className="truncate">{title}</span>
            <StatusDot status={status} />
            <span className="ml-auto max-w-1/2 shrink-0 truncate pl-2 text-muted text-xs">
              {starter && starter.id !== me && `${starter.name} · `}
              {when(updated_at)}
            </span>
          </Link>
        </li>
      ))}
    </ul>
  );
}
