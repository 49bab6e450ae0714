export type Topic =
  "projects" | "agents" | "workspaces" | "conversations" | "providers" | "platform" | "sessions";

export type LogEvent = { conversation: string; seq: number };

/** What the follower of a conversation hears. */
export type Update =
  | { kind: "event"; event: LogEvent }
  | {
      kind: "delta";
      conversation: string;
      after: number;
      part: "text" | "thinking";
      text: string;
      reset: boolean;
    }
  | { kind: "gone"; conversation: string };

export type Message =
  | Update
  | { kind: "ready" }
  | { kind: "changed"; topic: Topic; project: string | null }
  | { kind: "heartbeat" };
