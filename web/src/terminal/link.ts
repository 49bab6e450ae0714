import type { Terminal } from "@xterm/xterm";

/** The server's bound on a message, and ours on the input that it has not yet taken. */
const MAX_UNTAKEN_BYTES = 64_000;
const RETRY_MS = [250, 1_000, 2_000, 5_000];
const INTERRUPT = 3;
const RESET = "\x1bc";
const PARTINGS: Record<number, LinkState | undefined> = { 4000: "ended", 4001: "displaced" };

export type LinkState = "connecting" | "live" | "lost" | "displaced" | "ended";

type Said =
  | { kind: "replay"; columns: number; rows: number }
  | { kind: "taken"; bytes: number }
  | { kind: "warned"; reason: string };

type Listeners = {
  onState: (state: LinkState, reason?: string) => void;
  onWarning: (reason: string) => void;
};

/** Joins a screen to a terminal's WebSocket, again whenever that is lost. See docs/reference/terminal.md. */
export class Link {
  #socket?: WebSocket;
  #retry?: ReturnType<typeof setTimeout>;
  #failures = 0;
  /** False while the past is drawn, so that the screen's answers to old queries go nowhere. */
  #live = false;
  #unsent = new Uint8Array();
  #untaken = 0;
  readonly #url: string;
  readonly #screen: Terminal;
  readonly #listeners: Listeners;

  constructor(terminal: string, screen: Terminal, listeners: Listeners) {
    this.#url = `${location.origin.replace("http", "ws")}/api/v1/terminals/${terminal}/socket`;
    this.#screen = screen;
    this.#listeners = listeners;
    screen.onData((text) => this.#type(new TextEncoder().encode(text)));
    screen.onBinary((text) => this.#type(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
    screen.onResize(({ cols, rows }) => this.#live && this.#say({ kind: "resized", columns: cols, rows }));
  }

  get live() {
    return this.#live;
  }

  connect() {
    this.close();
    const socket = new WebSocket(this.#url);
    this.#socket = socket;
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) =>
      typeof data === "string" ? this.#hear(JSON.parse(data)) : this.#draw(socket, new Uint8Array(data));
    socket.onclose = ({ code, reason }) => {
      this.close();
      const state = PARTINGS[code] ?? "lost";
      if (state === "lost")
        this.#retry = setTimeout(() => this.connect(), RETRY_MS[this.#failures++] ?? 10_000);
      this.#listeners.onState(state, reason);
    };
  }

  close() {
    clearTimeout(this.#retry);
    if (this.#socket) Object.assign(this.#socket, { onmessage: null, onclose: null }).close();
    this.#socket = undefined;
    this.#live = false;
    this.#unsent = new Uint8Array();
    this.#untaken = 0;
  }

  #hear(said: Said) {
    if (said.kind === "replay") {
      this.#screen.resize(said.columns, said.rows);
      this.#screen.write(RESET);
    } else if (said.kind === "taken") {
      this.#untaken -= said.bytes;
      this.#sendMore();
    } else this.#listeners.onWarning(said.reason);
  }

  /** The first output is the past. The server sends more only as fast as it is drawn. */
  #draw(socket: WebSocket, output: Uint8Array) {
    this.#screen.write(output, () => {
      if (socket !== this.#socket) return;
      this.#say({ kind: "drawn", bytes: output.length });
      if (this.#live) return;
      this.#live = true;
      this.#failures = 0;
      this.#listeners.onState("live");
    });
  }

  #type(keys: Uint8Array<ArrayBuffer>) {
    if (!this.#live) return;
    if (keys.length === 1 && keys[0] === INTERRUPT) {
      // It overtakes, and cancels, the rest of a long paste.
      this.#unsent = new Uint8Array();
      this.#send(keys);
      return;
    }
    const joined = new Uint8Array(this.#unsent.length + keys.length);
    joined.set(this.#unsent);
    joined.set(keys, this.#unsent.length);
    this.#unsent = joined;
    this.#sendMore();
  }

  #sendMore() {
    const next = this.#unsent.subarray(0, Math.max(0, MAX_UNTAKEN_BYTES - this.#untaken));
    this.#unsent = this.#unsent.subarray(next.length);
    if (next.length > 0) this.#send(next);
  }

  #send(keys: Uint8Array<ArrayBuffer>) {
    this.#untaken += keys.length;
    this.#post(keys);
  }

  #say(message: object) {
    this.#post(JSON.stringify(message));
  }

  /** A socket is closing for a while before `onclose` says so. */
  #post(data: string | Uint8Array<ArrayBuffer>) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(data);
  }
}
