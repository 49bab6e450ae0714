import type { Upload } from "@/api/schema";

/** What stands in a draft as one piece. */
export type Chip =
  { kind: "paste"; text: string } | { kind: "file"; name: string; picture: boolean; upload: Promise<Upload> };

/** Unicode's "object replacement character". */
export const MARK = "\uFFFC";

/** The text has one MARK for each chip, in order, so that a place in a draft is a plain offset. */
export type Draft = { text: string; chips: Chip[] };

/** A draft and its selection. */
export type Writing = Draft & { from: number; to: number };

const CHARS_PER_TOKEN = 4;

const marksIn = (text: string) => text.split(MARK).length - 1;

export const plain = (text: string): Draft => ({ text: text.replaceAll(MARK, ""), chips: [] });

export const atEnd = (draft: Draft): Writing => ({
  ...draft,
  from: draft.text.length,
  to: draft.text.length,
});

/** Puts `put` in place of a range, by default the selection, and the caret after it. */
export function insert(now: Writing, put: Draft, from = now.from, to = now.to): Writing {
  const chipsBefore = (offset: number) => marksIn(now.text.slice(0, offset));
  return {
    text: now.text.slice(0, from) + put.text + now.text.slice(to),
    chips: [...now.chips.slice(0, chipsBefore(from)), ...put.chips, ...now.chips.slice(chipsBefore(to))],
    from: from + put.text.length,
    to: from + put.text.length,
  };
}

/** After an edit of the bare text. Any marks that it took away were at the caret. */
export function retyped({ chips }: Draft, text: string, caret: number): Draft {
  return { text, chips: chips.toSpliced(marksIn(text.slice(0, caret)), chips.length - marksIn(text)) };
}

/** Like `insert`, but the selection stays with the text that it was in. */
function replace(now: Writing, put: Draft, from: number, to: number): Writing {
  const moved = (offset: number) =>
    offset <= from ? offset : Math.max(offset, to) - to + from + put.text.length;
  return { ...insert(now, put, from, to), from: moved(now.from), to: moved(now.to) };
}

/** The start of a draft, with the chips that stand in it. */
export const upTo = ({ text, chips }: Draft, end: number): Draft => ({
  text: text.slice(0, end),
  chips: chips.slice(0, marksIn(text.slice(0, end))),
});

export const startsWith = (draft: Draft, start: Draft) =>
  draft.text.startsWith(start.text) && start.chips.every((chip, index) => chip === draft.chips[index]);

/** Keeps what was typed after `old`. If `old` itself was edited, nothing changes. */
export const swap = (now: Writing, old: Draft, next: Draft) =>
  startsWith(now, old) ? replace(now, next, 0, old.text.length) : now;

export function without(now: Writing, chip: Chip): Writing {
  if (!now.chips.includes(chip)) return now;
  const at = now.text.split(MARK, now.chips.indexOf(chip) + 1).join(MARK).length;
  return replace(now, plain(""), at, at + 1);
}

/** The text, with each chip as `words` has it. */
export function spelled({ text }: Pick<Draft, "text">, words: string[]) {
  let index = 0;
  return text.replaceAll(MARK, () => words[index++] ?? "");
}

export const textOf = (chip: Chip) => (chip.kind === "paste" ? chip.text : `[${chip.name}]`);

/** What is sent, once every upload has ended. The server may have stored a file under another name. */
export async function messageOf(draft: Draft) {
  const uploads = await Promise.all(draft.chips.map((chip) => (chip.kind === "file" ? chip.upload : null)));
  const words = draft.chips.map((chip, index) =>
    uploads[index] ? `[${uploads[index].name}]` : textOf(chip),
  );
  return { text: spelled(draft, words), uploads: uploads.flatMap((upload) => upload?.id ?? []) };
}

export function labelOf(chip: Chip) {
  if (chip.kind === "file") return chip.name;
  const tokens = Math.ceil(chip.text.length / CHARS_PER_TOKEN);
  return `Pasted text, ~${tokens.toLocaleString("en", { maximumSignificantDigits: 2 })} tokens`;
}
