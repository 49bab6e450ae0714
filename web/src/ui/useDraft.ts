import { type ChangeEvent, useState } from "react";

/** A form's text, and the props that tie an input to one part of it: `<Input {...bind("name")} />`. */
export function useDraft<T extends Record<string, string>>(initial: T) {
  const [draft, setDraft] = useState(initial);
  const bind = (name: keyof T & string) => ({
    name,
    value: draft[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) =>
      setDraft((now) => ({ ...now, [name]: target.value })),
  });
  return [draft, bind, setDraft] as const;
}
