type Entry = { label: string; group: string; detail?: string };

const fold = (text: string) =>
  text
    .normalize("NFD")
    .replace(/\p{Mark}/gu, "")
    .toLowerCase();

/** The entries that hold every typed word, whatever its case or accents. Labels that begin with the text come first. */
export function search<T extends Entry>(entries: T[], typed: string): T[] {
  const text = fold(typed.trim());
  const words = text.split(/\s+/);
  const rank = ({ label }: Entry) => (fold(label).startsWith(text) ? 0 : fold(label).includes(text) ? 1 : 2);
  return entries
    .filter(({ label, group, detail = "" }) =>
      words.every((word) => fold(`${label} ${group} ${detail}`).includes(word)),
    )
    .sort((a, b) => rank(a) - rank(b));
}
