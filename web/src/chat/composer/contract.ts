import type { NewMessage, RoughDraft } from "@/api/schema";

/** What the composer hands over to be sent. */
export type Outgoing = Omit<NewMessage, "options">;

/** Whose composer it is, and so where its completions and uploads belong. */
export type Place = {
  agent: string;
  workspace?: string;
  conversation?: string;
  /** The packages that are switched off there. */
  off: string[];
};

/** The model that is picked before the first message. After it, Polish asks the conversation's. */
export type Picked = RoughDraft["options"];

/** What `/name` does when it is picked, or when a draft that begins with it is sent. */
export type Command = {
  name: string;
  hint: string;
  /** What may follow the name, in a word or two. Without it, picking the command runs it. */
  takes?: string;
  /** Completions for what follows. */
  choices?: string[];
  /** A failure is shown, and the draft is kept. */
  run: (argument: string) => unknown;
};
