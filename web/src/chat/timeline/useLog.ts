import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { follow } from "@/api/live";
import type { EventPage } from "@/api/schema";
import { createStore } from "@/ui/store";
import { readPage, refreshConversations } from "../queries";

const NO_DRAFT = { after: -1, text: "", thinking: "" };

/** The reply in progress. It lives outside React so that a token redraws only the row that shows it. */
export type Draft = ReturnType<typeof newDraft>;

export const newDraft = () => createStore(NO_DRAFT);

export type Log = ReturnType<typeof useLog>;

/** A conversation's events from its tail onwards, and backwards as far as they are asked for. */
export function useLog(id: string, tail: EventPage) {
  const [{ pages, more }, setLog] = useState({ pages: [tail.events], more: tail.more });
  const [draft] = useState(newDraft);

  useEffect(() => {
    return follow(id, tail.events.at(-1)?.seq ?? 0, (update) => {
      if (update.kind === "event") {
        setLog(({ pages, more }) => ({
          pages: pages.with(-1, [...(pages.at(-1) ?? []), update.event]),
          more,
        }));
      } else if (update.kind === "delta") {
        const before = update.reset ? NO_DRAFT : draft.get();
        draft.set({ ...before, after: update.after, [update.part]: before[update.part] + update.text });
      } else {
        refreshConversations();
      }
    });
  }, [id, tail, draft]);

  const older = useMutation({
    async mutationFn({ before, limit }: { before: number; limit?: number }) {
      const { events, more } = await readPage(id, before, limit);
      // Scrolling is reported as a frame begins. At any other time, holding the reader's place would undo some.
      await new Promise(requestAnimationFrame);
      flushSync(() =>
        setLog((log) => (log.pages[0]?.[0]?.seq === before ? { pages: [events, ...log.pages], more } : log)),
      );
    },
    meta: { quiet: true },
  });
  return { pages, more, draft, older, first: pages[0]?.[0]?.seq ?? 1 };
}
