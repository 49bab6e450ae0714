import type { Gauge, Message, Topic, Update } from "./messages";

/** Three missed heartbeats. */
export const SILENCE_MS = 45_000;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;

type Follower = { conversation: string; seq: number; listener: (update: Update) => void };

export type Handlers = {
  /** Changes made while no connection was open were not heard. */
  onReady(): void;
  onChanged(topic: Topic): void;
  onArtifact(workspace: string, path: string): void;
  onGauge(gauge: Gauge): void;
  onDown(): void;
};

/** One connection that carries every conversation being followed, and resumes each from where it had got to. */
export class Stream {
  /** The name by which this tab says what it has open. `randomUUID` would need HTTPS. */
  readonly host = crypto.getRandomValues(new Uint32Array(3)).join("-");
  private readonly followers = new Set<Follower>();
  private source?: EventSource;
  private timer?: ReturnType<typeof setTimeout>;
  private failures = 0;

  constructor(private readonly handlers: Handlers) {}

  /** The listener hears each event after `seq` once, in order. Returns the function that ends this. */
  follow(conversation: string, seq: number, listener: Follower["listener"]) {
    const follower = { conversation, seq, listener };
    this.followers.add(follower);
    this.connect();
    return () => {
      if (this.followers.delete(follower)) this.connect();
    };
  }

  /** Several calls in one tick make one connection. */
  connect(delay = 0) {
    this.source?.close();
    this.schedule(() => this.open(), delay);
  }

  close() {
    this.source?.close();
    clearTimeout(this.timer);
  }

  private open() {
    this.source = new EventSource(`/api/v1/stream?${this.query()}`);
    this.source.onmessage = ({ data }) => {
      this.schedule(() => this.retry(), SILENCE_MS);
      this.receive(JSON.parse(data));
    };
    // The browser's own retry would reuse the old cursors.
    this.source.onerror = () => this.retry();
    this.schedule(() => this.retry(), SILENCE_MS);
  }

  private retry() {
    this.connect(Math.min(FIRST_RETRY_MS * 2 ** this.failures++, LAST_RETRY_MS));
    this.handlers.onDown();
  }

  private schedule(action: () => void, delay: number) {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, delay);
  }

  private query() {
    const earliest = new Map<string, number>();
    for (const { conversation, seq } of this.followers) {
      earliest.set(conversation, Math.min(seq, earliest.get(conversation) ?? seq));
    }
    return new URLSearchParams([
      ["surface_host", this.host],
      ...[...earliest].map(([conversation, seq]) => ["follow", `${conversation}:${seq}`]),
    ]);
  }

  private receive(message: Message) {
    if (message.kind === "ready") {
      this.failures = 0;
      this.handlers.onReady();
    } else if (message.kind === "changed") {
      this.handlers.onChanged(message.topic);
    } else if (message.kind === "artifact") {
      this.handlers.onArtifact(message.workspace, message.path);
    } else if (message.kind === "usage" || message.kind === "windows") {
      this.handlers.onGauge(message);
    } else if (message.kind !== "heartbeat") {
      for (const follower of [...this.followers]) this.deliver(message, follower);
    }
  }

  private deliver(update: Update, follower: Follower) {
    const { conversation } = update.kind === "event" ? update.event : update;
    if (conversation !== follower.conversation) return;
    if (update.kind === "event") {
      if (update.event.seq <= follower.seq) return;
      follower.seq = update.event.seq;
    }
    if (update.kind === "gone") this.followers.delete(follower);
    follower.listener(update);
  }
}
