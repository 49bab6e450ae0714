/** A list of grants as people type it: separated by commas, spaces or lines. */

const MAX_SUGGESTIONS = 8;
const LAST_WORD = /[^\s,]*$/;

export const entriesIn = (text: string) => text.split(/[\s,]+/).filter(Boolean);

/** Names, and prefixes that several share, which are not listed yet and hold the word being typed. */
export function suggestions(text: string, tools: string[]) {
  const typed = text.toLowerCase();
  const word = LAST_WORD.exec(typed)?.[0] ?? "";
  const listed = new Set(entriesIn(typed));
  const families = Map.groupBy(tools, (name) => name.slice(0, name.indexOf("_") + 1));
  const prefixes = [...families].flatMap(([start, names]) => (start && names.length > 1 ? `${start}*` : []));
  return [...prefixes, ...tools]
    .filter((entry) => entry.toLowerCase().includes(word) && !listed.has(entry.toLowerCase()))
    .slice(0, MAX_SUGGESTIONS);
}

export const completed = (text: string, entry: string) => `${text.replace(LAST_WORD, "")}${entry}, `;

/** It ends ready for one more. */
export const asText = (entries: string[]) => entries.map((entry) => `${entry}, `).join("");
