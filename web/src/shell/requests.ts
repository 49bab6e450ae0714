import type { Decision } from "@/api/schema";

/** What a decision asks, in a line: some words, and then whatever is to be read exactly. */
export function requestOf({ subject }: Decision): [words: string, exact?: string] {
  switch (subject.kind) {
    case "question":
      return [subject.question];
    case "command":
      return ["Run", subject.command];
    case "file":
      return ["Change", subject.path];
    case "host":
      return ["Reach", subject.host];
    case "act":
      return [subject.title];
  }
}
