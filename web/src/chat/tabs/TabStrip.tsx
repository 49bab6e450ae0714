import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Plus, X } from "lucide-react";
import type { Agent, Conversation } from "@/api/schema";
import { linkToAgent } from "@/shell/places";
import { AgentAvatar } from "@/ui/Avatar";
import { buttonClass } from "@/ui/Button";
import { keepInView } from "@/ui/keepInView";
import { Tooltip } from "@/ui/Tooltip";
import { useFocusMode } from "../focus";
import { StatusDot } from "./StatusDot";

type TabStripProps = { agent: Agent; tabs: Conversation[]; current?: string; onClose: (id: string) => void };

const TAB = "flex h-7 items-center rounded-md";

export function TabStrip({ agent, tabs, current, onClose }: TabStripProps) {
  const usable = agent.can.includes("use");
  const [focused, setFocused] = useFocusMode(agent.id);
  if (focused) {
    return (
      <Tooltip label="Show the tabs">
        <button
          type="button"
          aria-label={`${agent.name}: show the tabs`}
          onClick={() => setFocused(false)}
          className="rounded-md"
        >
          <AgentAvatar agent={agent} size="sm" />
        </button>
      </Tooltip>
    );
  }
  return (
    <nav aria-label="Open conversations" className="-ml-1.5 flex min-w-0 items-center gap-0.5">
      <ul className="flex min-w-0 gap-0.5 overflow-x-auto [scrollbar-width:none]">
        {tabs.map(({ id, title, status }) => (
          <li
            key={id}
            ref={id === current ? keepInView : undefined}
            className={clsx(
              TAB,
              "group min-w-24 max-w-52 pr-0.5",
              id === current ? "bg-selected" : "text-muted @max-md:hidden hover:bg-hover",
            )}
          >
            <Link
              {...linkToAgent(agent.id, id)}
              title={title}
              className="flex h-full min-w-0 flex-1 items-center gap-1.5 rounded-md pl-2.5 -outline-offset-2"
            >
              <StatusDot status={status} />
              <span className="truncate">{title}</span>
            </Link>
            <button
              type="button"
              aria-label={`Close ${title}`}
              onClick={() => onClose(id)}
              className={clsx(
                "grid size-6 shrink-0 place-items-center rounded text-muted -outline-offset-2 hover:text-ink",
                id !== current && "pointer-fine:opacity-0 focus-visible:opacity-100 group-hover:opacity-100",
              )}
            >
              <X className="size-3.5!" />
            </button>
          </li>
        ))}
        {!current && (
          <li ref={keepInView} aria-current="page" className={clsx(TAB, "shrink-0 bg-selected px-2.5")}>
            {usable ? "New conversation" : "Chat"}
          </li>
        )}
      </ul>
      {current && usable && (
        <Tooltip label="New conversation">
          <Link
            {...linkToAgent(agent.id)}
            activeOptions={{ exact: true }}
            aria-label="New conversation"
            className={buttonClass({ variant: "ghost", size: "sm" })}
          >
            <Plus />
          </Link>
        </Tooltip>
      )}
    </nav>
  );
}
