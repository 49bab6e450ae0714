import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { ExternalLink, Globe, Unplug } from "lucide-react";
import { reread } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { Port } from "@/api/schema";
import { Button, IconButton } from "@/ui/Button";

const FORWARDS = "/api/v1/conversations/{conversation}/forwards";
/** Nothing announces that a program has begun to listen. A hidden tab does not ask. */
const LOOK_EVERY_MS = 4_000;

const keyOf = (conversation: string) => ["fixed", "ports", conversation] as const;

type PortsProps = { conversation: string; commands: number; leftRunning: boolean };

/** The servers in a conversation's sandbox. They are read again after each command. */
export function Ports({ conversation, commands, leftRunning }: PortsProps) {
  const { data: ports } = useQuery({
    queryKey: [...keyOf(conversation), commands],
    queryFn: () =>
      unwrap(api.GET("/api/v1/conversations/{conversation}/ports", { params: { path: { conversation } } })),
    refetchInterval: ({ state }) =>
      !state.error && (leftRunning || state.data?.length) ? LOOK_EVERY_MS : false,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (!ports?.length) return null;
  return (
    <section
      aria-label="Ports"
      className="flex max-h-24 flex-wrap items-center gap-x-2 overflow-y-auto rounded-lg border p-0.5"
    >
      <span className="flex items-center gap-1.5 pl-2 text-muted text-xs">
        <Globe size={14} /> Ports
      </span>
      {ports.map((port) => (
        <Entry key={port.port} conversation={conversation} {...port} />
      ))}
    </section>
  );
}

function Entry({ conversation, port, listening, forwarded }: Port & { conversation: string }) {
  const path = { conversation };
  const onSettled = () => reread({ queryKey: keyOf(conversation) });
  const open = useMutation({
    async mutationFn(tab: Window | null) {
      if (!tab) throw new Error("The browser blocked the new tab. Allow pop-ups for this page.");
      tab.opener = null;
      const body = { port, origin: location.origin };
      const { link } = await unwrap(api.POST(FORWARDS, { params: { path }, body }));
      tab.location.replace(link);
    },
    onError: (_, tab) => tab?.close(),
    onSettled,
  });
  const stop = useMutation({
    mutationFn: () => unwrap(api.DELETE(`${FORWARDS}/{port}`, { params: { path: { conversation, port } } })),
    onSettled,
  });
  return (
    <span className="flex items-center">
      <Button
        variant="ghost"
        size="sm"
        icon={ExternalLink}
        busy={open.isPending}
        disabled={!listening}
        // A browser allows a new tab only during the click, which is before there is a link.
        onClick={() => open.mutate(window.open())}
      >
        {listening ? `Open ${port}` : `${port} has stopped`}
      </Button>
      {forwarded && (
        <IconButton
          size="sm"
          icon={Unplug}
          label={`Stop forwarding ${port}`}
          busy={stop.isPending}
          onClick={() => stop.mutate()}
        />
      )}
    </span>
  );
}
