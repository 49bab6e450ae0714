/** Text that is typed and not yet sent. It outlives its field, which a scroll or another tab takes away. */

import { useState } from "react";

const unsent = new Map<string, string>();

export const hasUnsent = (key: string) => unsent.has(key);

export const forgetUnsent = (key: string) => void unsent.delete(key);

export function useUnsent(key: string, initial = "") {
  const [text, setText] = useState(unsent.get(key) ?? initial);
  const keep = (next: string) => {
    if (next === initial) unsent.delete(key);
    else unsent.set(key, next);
    setText(next);
  };
  return [text, keep] as const;
}
