import { useMutation, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Plus, SquareTerminal, X } from "lucide-react";
import { Suspense, useRef, useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { Agent, Terminal } from "@/api/schema";
import { Button, IconButton } from "@/ui/Button";
import { keepInView } from "@/ui/keepInView";
import { Notice } from "@/ui/Notice";
import { Empty, Loaded } from "@/ui/States";
import { useStored } from "@/ui/stored";
import { Widget } from "@/ui/Widget";
import { Footer } from "./Footer";
import { Screen } from "./Screen";

/** This person's terminals with an agent. A new one gets the open conversation's workspace and access. */
export function Terminals({ agent, conversationId }: { agent: Agent; conversationId?: string }) {
  const params = { path: { agent: agent.id } };
  const terminals = useQuery({
    queryKey: ["workspaces", "terminals", agent.id],
    queryFn: () => unwrap(api.GET("/api/v1/agents/{agent}/terminals", { params })),
  });
  const [chosen, setChosen] = useStored(`terminal.${agent.id}`);
  // Only a person's own act moves the focus, so a reload does not take it from the composer.
  const [summons, setSummons] = useState(0);
  const currentTab = useRef<HTMLButtonElement>(null);
  const all = terminals.data ?? [];
  const current = all.find(({ id }) => id === chosen) ?? all.at(-1);
  const choose = (id: string) => {
    setChosen(id);
    setSummons((count) => count + 1);
  };
  const open = useMutation({
    meta: { inline: true },
    mutationFn: () =>
      unwrap(
        api.POST("/api/v1/agents/{agent}/terminals", { params, body: { conversation: conversationId } }),
      ),
    onSuccess: ({ id }) => refresh("workspaces").then(() => choose(id)),
  });
  const close = useMutation({
    mutationFn: (terminal: string) =>
      api.DELETE("/api/v1/terminals/{terminal}", { params: { path: { terminal } } }),
    onSettled: () => refresh("workspaces"),
  });

  const tabs = (
    <nav aria-label="Open terminals" className="-ml-1.5 flex min-w-0 items-center gap-0.5">
      <ul className="flex min-w-0 gap-0.5 overflow-x-auto [scrollbar-width:none]">
        {all.map((terminal) => (
          <li
            key={terminal.id}
            ref={terminal === current ? keepInView : undefined}
            className={clsx(
              "flex h-7 shrink-0 items-center rounded-md pr-0.5",
              terminal === current ? "bg-selected" : "text-muted hover:bg-hover",
            )}
          >
            <button
              type="button"
              ref={terminal === current ? currentTab : undefined}
              aria-current={terminal === current}
              onClick={() => choose(terminal.id)}
              className="h-full rounded-md pl-2.5 -outline-offset-2"
            >
              {nameOf(terminal)}
            </button>
            <button
              type="button"
              aria-label={`End ${nameOf(terminal)}`}
              onClick={() => close.mutate(terminal.id)}
              className="grid size-6 place-items-center rounded text-muted -outline-offset-2 hover:text-ink"
            >
              <X className="size-3.5!" />
            </button>
          </li>
        ))}
      </ul>
      <IconButton icon={Plus} label="New terminal" busy={open.isPending} onClick={() => open.mutate()} />
    </nav>
  );
  const empty = (
    <Empty
      icon={SquareTerminal}
      title="No terminal is open"
      action={
        <Button variant="primary" busy={open.isPending} onClick={() => open.mutate()}>
          New terminal
        </Button>
      }
    >
      {conversationId
        ? "A shell of your own, in this conversation’s workspace and with its access."
        : `A shell of your own, in your default workspace with ${agent.name}.`}
    </Empty>
  );
  return (
    <Widget label="Terminal" header={current && tabs}>
      <Notice
        className="m-2"
        actions={
          <Button size="sm" onClick={open.reset}>
            Dismiss
          </Button>
        }
      >
        {open.error?.message}
      </Notice>
      <Loaded query={terminals} empty={empty}>
        {() => (
          <div className="relative min-h-0 flex-1">
            <Suspense>
              {all.map((terminal) => (
                <Screen
                  key={terminal.id}
                  terminal={terminal.id}
                  shown={terminal === current}
                  summons={terminal === current ? summons : 0}
                  onLeave={() => currentTab.current?.focus()}
                />
              ))}
            </Suspense>
          </div>
        )}
      </Loaded>
      {current && <Footer terminal={current} />}
    </Widget>
  );
}

const nameOf = ({ number }: Terminal) => `Terminal ${number}`;
