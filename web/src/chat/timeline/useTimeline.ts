import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { membersQuery } from "@/api/queries";
import type { Conversation, EventPage } from "@/api/schema";
import { widgetsAndCardsQuery } from "@/cards/declared";
import { createStore } from "@/ui/store";
import { Folding } from "./folding";
import type { Scene } from "./scene";
import { type Draft, newDraft, useLog } from "./useLog";

/** All that a Timeline needs, kept current. Events up to the `seq` of `after` are left out. */
export function useTimeline(conversation: Conversation, tail: EventPage, after = 0) {
  const log = useLog(conversation.id, tail);
  const { pages } = log;
  const working = conversation.status === "working";
  const folding = useMemo(() => new Folding(Math.max(after, log.first - 1)), [after, log.first]);
  const rows = useMemo(
    () =>
      folding
        .rowsOf(pages)
        .filter((row) => working || row.kind !== "reply" || row.awaitedSince === undefined),
    [folding, pages, working],
  );
  const settled = rows.findLast((row) => row.kind === "ending")?.event.seq;
  const scene = useSceneOf(conversation, log.draft, settled);
  return { rows, scene, log: { ...log, more: log.more && log.first > after + 1 } };
}

/** A card that stands outside any timeline has no draft. */
export function useSceneOf(conversation: Conversation, draft?: Draft, settled = 0): Scene {
  const members = useQuery(membersQuery(conversation.project)).data;
  const declared = useQuery(widgetsAndCardsQuery(conversation.project)).data?.cards;
  const [kept] = useState(() => ({
    opened: new Set<string>(),
    sought: createStore<string | null>(null),
    held: createStore<string[]>([]),
  }));
  return useMemo(() => {
    const people = [...conversation.people, ...(members ?? []).map(({ person }) => person)];
    const nameOf = (id: string) => people.find((person) => person.id === id)?.name ?? "Someone";
    const cards = declared?.filter((card) => !conversation.packages_off.includes(card.package)) ?? [];
    return { conversation, draft: draft ?? newDraft(), nameOf, settled, cards, ...kept };
  }, [conversation, draft, kept, members, settled, declared]);
}
