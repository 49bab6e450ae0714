import { MARK } from "./draft";

/** What is being completed: the text from `start` to the caret. A sign is not part of the query. */
export type Trigger = { start: number; query: string } & (
  | { kind: "mention" }
  | { kind: "name" }
  | { kind: "argument"; command: string; commandAt: number }
);

/** No path is longer, and a keystroke in a long draft should not have to read all of it. */
const REACH = 1000;
const GAP = new RegExp(`[\\s${MARK}]`);
const LINE_BREAK = new RegExp(`[\\n${MARK}]`);

/** A sign counts only where a word begins, so none does in `a@b.c`, `and/or` or `https://x/@y`. */
export function triggerAt(text: string, caret: number, takingArguments: string[]): Trigger | undefined {
  const before = text.slice(Math.max(0, caret - REACH), caret);
  const word = before.split(GAP).at(-1) ?? "";
  const rest = text.slice(caret, caret + REACH).split(GAP, 1)[0] ?? "";
  const [, sign, query = ""] = /^\(?([@/])(.*)$/.exec(word) ?? [];
  const start = caret - query.length - 1;
  if (word.length === REACH || rest.includes("/")) return;
  if (sign === "@") return { kind: "mention", start, query };
  if (sign === "/" && !query.includes("/")) return { kind: "name", start, query };

  const line = before.split(LINE_BREAK).at(-1) ?? "";
  const call = [...line.matchAll(/(?<!\S)\/(\S+) +/g)].findLast(([, name = ""]) =>
    takingArguments.includes(name),
  );
  if (!call) return;
  const [called, command = ""] = call;
  const commandAt = caret - line.length + call.index;
  const argument = line.slice(call.index + called.length);
  return { kind: "argument", command, commandAt, start: caret - argument.length, query: argument };
}

/** The matches of `query`: the very word, then those that begin with it, then those that hold it. */
export function ranked<T>(all: T[], query: string, nameOf: (one: T) => string) {
  const wanted = query.toLowerCase();
  const rank = (name: string) =>
    [name === wanted, name.startsWith(wanted), name.includes(wanted)].indexOf(true);
  return [0, 1, 2].flatMap((place) => all.filter((one) => rank(nameOf(one).toLowerCase()) === place));
}
