import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { reread } from "@/api/cache";
import { follow } from "@/api/live";
import type { Run } from "@/api/schema";
import { conversationQuery } from "@/chat/queries";
import { runQuery } from "../queries";

const TELLING = ["model_replied", "tool_started", "tool_finished"];

/** The topic `runs` tells only of changes in status. Each step in between is heard from the run's own log. */
export function useLiveEvidence({ id, conversation, ended_at, can }: Run) {
  const live = conversation !== null && ended_at === null && can.includes("inspect");
  const { data } = useQuery({ ...conversationQuery(id), enabled: live });
  const first = useRef<number>(undefined);
  first.current ??= data?.seq;
  const from = live ? first.current : undefined;
  useEffect(() => {
    if (from === undefined) return;
    return follow(id, from, (update) => {
      if (update.kind === "event" && TELLING.includes(update.event.type))
        void reread({ queryKey: runQuery(id).queryKey });
    });
  }, [id, from]);
}
