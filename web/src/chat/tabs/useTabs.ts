import { useQueries, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { useEffect } from "react";
import { isGone } from "@/api/client";
import type { Agent } from "@/api/schema";
import { linkToAgent } from "@/shell/places";
import { useSession } from "@/shell/session";
import { readStored, useStored, writeStored } from "@/ui/stored";
import { conversationQuery, conversationsQuery } from "../queries";

const MAX_TABS = 12;

const parse = (stored: string | null) => (stored ? stored.split(" ") : []);

function edit(key: string, change: (ids: string[]) => string[]) {
  writeStored(key, change(parse(readStored(key))).join(" ") || null);
}

/** The conversations that this person has open with an agent, remembered by this browser. */
export function useTabs(agent: Agent, current: string | undefined) {
  const key = `tabs.${useSession().me.person.id}.${agent.id}`;
  const ids = parse(useStored(key)[0]);
  const navigate = useNavigate();

  // One list serves most tabs. Only the one on screen, and those of other people, are read by themselves.
  const listed = useQuery(conversationsQuery(agent.project, agent.id)).data;
  const inList = (wanted: string) => listed?.find(({ id }) => id === wanted);
  const single = ids.filter((id) => id === current || (listed && !inList(id)));
  const read = useQueries({ queries: single.map(conversationQuery) });
  const gone = single.find((_, index) => isGone(read[index]?.error ?? null));

  useEffect(() => {
    if (current) edit(key, (ids) => (ids.includes(current) ? ids : [...ids, current].slice(-MAX_TABS)));
  }, [key, current]);
  useEffect(() => {
    if (gone) edit(key, (ids) => ids.filter((id) => id !== gone));
  }, [key, gone]);

  const tabs = ids
    .flatMap((id) => read[single.indexOf(id)]?.data ?? inList(id) ?? [])
    .filter((tab) => tab.agent === agent.id);

  async function close(closing: string) {
    const index = tabs.findIndex(({ id }) => id === closing);
    if (closing === current) await navigate(linkToAgent(agent.id, (tabs[index + 1] ?? tabs[index - 1])?.id));
    edit(key, (ids) => ids.filter((id) => id !== closing));
  }
  return { tabs, close };
}
