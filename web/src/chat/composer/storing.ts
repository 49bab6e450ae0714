/** A draft as the browser stores it. Pastes can be far larger than its storage, so only their labels go there. */

import type { Upload } from "@/api/schema";
import { readStored, writeQuietly } from "@/ui/stored";
import { type Chip, type Draft, labelOf, MARK, plain, spelled } from "./draft";

const MAX_STORED_CHARS = 500_000;
/** The server collects an upload that has waited this long. */
const STAGED_MS = 24 * 60 * 60 * 1000;

type Staged = { upload: Upload; until: number };
type Stored = { text: string; chips: { label: string; staged?: Staged }[] };

/** Null while its upload is under way. */
const stagings = new WeakMap<Chip, Staged | null>();

/** It is stored again as each upload ends. */
export function store(key: string, read: () => Draft) {
  const { text, chips } = read();
  for (const chip of chips) {
    if (chip.kind !== "file" || stagings.has(chip)) continue;
    stagings.set(chip, null);
    void Promise.allSettled([chip.upload]).then(([ended]) => {
      if (ended.status === "rejected") return;
      stagings.set(chip, { upload: ended.value, until: Date.now() + STAGED_MS });
      store(key, read);
    });
  }
  const stored: Stored = {
    text,
    chips: chips.map((chip) => ({ label: labelOf(chip), staged: stagings.get(chip) ?? undefined })),
  };
  writeQuietly(key, text && text.length <= MAX_STORED_CHARS ? JSON.stringify(stored) : null);
}

/** With the labels of the chips that could not come back. */
export function restored(key: string): { draft: Draft; dropped: string[] } {
  const stored: Stored = JSON.parse(readStored(key) ?? "null") ?? plain("");
  const chips = stored.chips.map(({ staged }) => staged && staged.until > Date.now() && chipOf(staged));
  const marks = chips.map((chip) => (chip ? MARK : ""));
  return {
    draft: { text: spelled(stored, marks), chips: chips.flatMap((chip) => chip || []) },
    dropped: stored.chips.flatMap(({ label }, index) => (chips[index] ? [] : label)),
  };
}

function chipOf(staged: Staged) {
  const { upload } = staged;
  const chip: Chip = {
    kind: "file",
    name: upload.name,
    picture: upload.picture,
    upload: Promise.resolve(upload),
  };
  stagings.set(chip, staged);
  return chip;
}
