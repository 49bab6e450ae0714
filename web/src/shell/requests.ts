import type { Decision } from "@/api/schema";
import { nameOf } from "@/surfaces/paths";

/** What a decision asks, in a line: some words, and then whatever is to be read exactly. */
export function requestOf({ subject }: Decision): [words: string, exact?: string] {
  switch (subject.kind) {
    case "question":
      return [subject.question];
    case "command":
      return ["Run", subject.command];
    case "file":
      return ["Change", nameOf(subject.path)];
    case "host":
      return ["Reach", subject.host];
    case "act":
      return [subject.title];
  }
}
