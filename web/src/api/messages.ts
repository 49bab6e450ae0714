import type { Appended, Changed, Drafted, Gone, Heartbeat, Ready } from "./schema";

export type Topic = Changed["topic"];

export type LogEvent = Appended["event"];

/** What the follower of a conversation hears. */
export type Update = Appended | Drafted | Gone;

export type Message = Update | Ready | Changed | Heartbeat;
