/** A code fence, or a blank line before what is neither indented nor, perhaps, an item of a list. */
const LANDMARKS = /^ *(`{3,}|~{3,})|\n\n(?= ?(?:[^\s\d*+-]|[*+-]\S|\d+[^\d.)]))/gm;

/** Cuts growing Markdown into pieces, of which all but the last are finished. */
export function splitSettled(text: string) {
  const cuts = [0];
  let open = "";
  for (const { 1: fence, index } of text.matchAll(LANDMARKS)) {
    if (!fence && !open) cuts.push(index);
    else if (fence?.startsWith(open)) open = open ? "" : fence;
  }
  return cuts.map((cut, place) => text.slice(cut, cuts[place + 1]));
}
