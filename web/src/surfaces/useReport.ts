import { useEffect } from "react";
import { api } from "@/api/client";
import { stream, useConnection } from "@/api/live";
import type { SurfaceReport } from "@/api/schema";
import type { WidgetName } from "@/shell/widgets";
import { useDesk } from "./useDesk";

/** Tells the server which chat is on screen and what is open, so that it says when one of those files changes. */
export function useReport(agent: string, conversationId: string | undefined, shown: WidgetName[]) {
  const { conversation, own, desk } = useDesk(agent, conversationId);
  const viewing = shown.includes("artifacts") && desk?.active ? desk : undefined;
  const chatting = shown.includes("chat") && conversation?.can.includes("send") ? own : undefined;
  const { workspace, open, active } = viewing ?? chatting ?? {};
  const chat = chatting && conversationId;
  const said = workspace && JSON.stringify({ workspace, conversation: chat, open, active });
  const connection = useConnection();
  const hosting = Boolean(said);
  useEffect(() => {
    if (said && connection) report(JSON.parse(said));
  }, [said, connection]);
  useEffect(() => (hosting ? () => report() : undefined), [hosting]);
}

let reporting: Promise<unknown> = Promise.resolve();

/** One at a time, so the last one wins. If one is lost, the stream was too, and its return brings another. */
function report(body?: SurfaceReport) {
  const params = { path: { host: stream.host } };
  const send = () =>
    body
      ? api.PUT("/api/v1/surface-hosts/{host}", { params, body })
      : api.DELETE("/api/v1/surface-hosts/{host}", { params });
  reporting = reporting.then(send).catch(() => {});
}
