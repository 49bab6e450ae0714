/** A code fence, or the blank line before a paragraph or a heading. */
const LANDMARKS = /^ *(`{3,}|~{3,})|\n\n(?=[\p{L}#])/gmu;

/** Cuts growing Markdown into the blocks that are finished and the rest, so that a token costs only the rest. */
export function splitSettled(text: string) {
  let [cut, open] = [0, ""];
  for (const { 1: fence, index } of text.matchAll(LANDMARKS)) {
    if (!fence) cut = open ? cut : index;
    else if (!open) open = fence;
    else if (fence.startsWith(open)) open = "";
  }
  return [text.slice(0, cut), text.slice(cut)] as const;
}
