import { createStore } from "@/ui/store";
import { atEnd, insert, plain, type Writing } from "./draft";
import { composed } from "./ime";
import { restored, store } from "./storing";

const contentOf = ({ text }: Writing) => (text.trim() ? "words" : text ? "space" : "nothing");

function restore(key: string) {
  const { draft, dropped } = restored(key);
  const writing = createStore(atEnd(draft));
  /** For those that need no more than this, and so should not be drawn again at each keystroke. */
  const content = createStore(contentOf(writing.get()));
  const warning = createStore(
    dropped.length > 0 ? `A reload dropped this from your draft: ${dropped.join("; ")}.` : null,
  );

  function set(next: Writing) {
    const edited = next.text !== writing.get().text || next.chips.length > 0;
    writing.set(next);
    if (!edited) return;
    content.set(contentOf(next));
    store(key, writing.get);
  }
  const edit = (change: (now: Writing) => Writing) => set(change(writing.get()));

  // To rewrite a word while an input method is composing it would break the word.
  const editBetweenWords = (change: (now: Writing) => Writing) => composed().then(() => edit(change));

  return { ...writing, set, edit, editBetweenWords, content, warning };
}

/** A draft as it outlives its composer, so that a send or an upload can end while another tab is shown. */
export type Kept = ReturnType<typeof restore>;

const kept = new Map<string, Kept>();

/** `place` is a conversation or, before the first message, an agent. */
export function keptDraft(person: string, place: string) {
  const key = `drafts.${person}.${place}`;
  const draft = kept.get(key) ?? restore(key);
  kept.set(key, draft);
  return draft;
}

/** Empties one draft into the start of another. */
export function moveDraft(from: Kept, to: Kept) {
  const { text, chips } = from.get();
  from.set(atEnd(plain("")));
  if (text) void to.editBetweenWords((now) => atEnd(insert(now, { text, chips }, 0, 0)));
}

/** The conversation's composer will open with this text. */
export const keepDraft = (person: string, conversation: string, text: string) =>
  keptDraft(person, conversation).set(atEnd(plain(text)));
