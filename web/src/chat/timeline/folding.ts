/** Folds a conversation's events into the rows of its timeline. */

import type { LogEvent } from "@/api/messages";
import type {
  Call,
  ChangesUndone,
  DecisionAnswered,
  DecisionExpired,
  MessageEdited,
  MessageSent,
  ModelReplied,
} from "@/api/schema";
import { gatherReads } from "./reads";
import {
  type Asked,
  type CallRow,
  covers,
  type MessageRow,
  type ReplyRow,
  type Row,
  undoneAfter,
} from "./rows";

export const fold = (pages: LogEvent[][]) => new Folding().rowsOf(pages);

/**
 * Each page begins with a reply or a turn. A row's key depends on nothing before its own page, so the rows
 * on screen keep their keys, and their place, when an older page arrives.
 */
export class Folding {
  /** By key, in order. A row is replaced when it changes, so the others need not be drawn again. */
  private readonly rows = new Map<string, Row>();
  private readonly pageOpeners = new Set<string>();
  private readonly unread = new Map<number, MessageSent>();
  private readonly unfinished = new Map<string, CallRow>();
  private readonly undecided = new Map<string, { key: string; request: Asked["request"] }>();
  private readonly endings = new Map<string, { turn: number; at: string; undo?: ChangesUndone }>();
  /** When the turn in progress first changed a file. A rewind to a later moment leaves some of it standing. */
  private firstChange?: string;
  private lastUndo?: string;
  private opensPage = false;
  private inTurn = false;
  /** No model makes the calls. Each is a turn, whose ending is shown only if there is something to undo. */
  private direct = false;
  private modelIsNext = false;
  /** A reply is named after the one before it, so that it has its key while it is still streaming. */
  private lastReply = 0;
  private lastVoid = 0;

  /** Events up to `seen` are left out. */
  constructor(private seen = 0) {}

  /** It folds only the events that are new since the last time, so an older page needs a new Folding. */
  rowsOf(pages: LogEvent[][]): Row[] {
    for (const page of pages) {
      for (const event of page.filter(({ seq }) => seq > this.seen)) {
        if (event === page[0]) [this.opensPage, this.lastReply] = [true, event.seq - 1];
        this.add(event, String(event.seq));
        this.seen = event.seq;
      }
    }
    return gatherReads([...this.rows.values(), ...this.toCome()], this.pageOpeners);
  }

  /** The reply in progress, and the messages that will be read next. Queued ones have no row yet. */
  private toCome(): Row[] {
    const steering = [...this.unread.values()].filter(({ delivery }) => delivery === "steer");
    const messages = steering.map((message) => messageRow(message, this.inTurn || !this.modelIsNext));
    return this.inTurn ? [...this.awaited(), ...messages] : [...messages, ...this.awaited()];
  }

  private awaited(): ReplyRow[] {
    if (!this.modelIsNext || this.unfinished.size > 0 || this.undecided.size > 0) return [];
    return [
      { kind: "reply", key: `reply-${this.lastReply}`, thinking: "", text: "", awaitedSince: this.lastVoid },
    ];
  }

  private add(event: LogEvent, key: string) {
    switch (event.type) {
      case "message_sent":
        this.unread.set(event.seq, event);
        this.modelIsNext ||= event.delivery === "steer";
        break;
      case "message_edited":
        this.edit(event);
        break;
      case "message_withdrawn":
        this.unread.delete(event.message);
        break;
      case "turn_started":
      case "turn_steered":
        this.update(this.lastUndo, { latest: false });
        this.read(event.message);
        this.inTurn = this.modelIsNext = true;
        break;
      case "model_replied":
        this.addReply(event);
        break;
      case "call_requested":
        this.update(this.lastUndo, { latest: false });
        this.unfinished.set(event.call, ownCall(event.call, event.tool, event.arguments));
        this.direct = true;
        break;
      case "init_script_due":
        this.unfinished.set(event.call, {
          ...ownCall(event.call, "init_script", { command: event.script }),
          init: true,
        });
        break;
      case "tool_started":
        this.touch(event.call, { started: event });
        break;
      case "tool_progressed":
        this.touch(event.call, { progress: event });
        break;
      case "delegate_started":
        this.touch(event.call, { delegate: event });
        break;
      case "tool_finished":
        this.touch(event.call, { finished: event });
        this.unfinished.delete(event.call);
        if (event.span || (event.details?.kind === "delegate" && event.details.spans.length > 0))
          this.firstChange ??= event.at;
        break;
      case "delegate_reported":
        this.put({ kind: "report", key, event });
        break;
      case "decision_requested":
        this.undecided.set(event.decision, { key: event.call ? `call-${event.call}` : key, request: event });
        if (event.call) this.touch(event.call, { asked: { request: event } });
        else this.put({ kind: "decision", key, asked: { request: event } });
        break;
      case "decision_answered":
      case "decision_expired":
        this.decide(event);
        break;
      case "turn_ended":
        this.endings.set(key, { turn: event.turn, at: this.firstChange ?? event.at });
        this.firstChange = undefined;
        if (!this.direct || event.evidence.changes.files.length > 0)
          this.put({ kind: "ending", key, event, undone: false });
        this.inTurn = this.modelIsNext = false;
        this.lastVoid = event.seq;
        break;
      case "changes_undone":
        this.markUndone(event);
        this.update(this.lastUndo, { latest: false });
        this.put({ kind: "undo", key, event, latest: true });
        this.lastUndo = key;
        break;
      default:
        if (event.type === "model_retried" || event.type === "turn_resumed") this.lastVoid = event.seq;
        if (isNoteworthy(event)) this.put({ kind: "note", key, event });
    }
  }

  private edit({ message, text, skills, delivery }: MessageEdited) {
    const was = this.unread.get(message);
    if (!was) return;
    const news = { text: text ?? was.text, skills: skills ?? was.skills, delivery: delivery ?? was.delivery };
    this.unread.set(message, { ...was, ...news });
  }

  /** A message stands where it was read. A report has its row already, and the very first row needs no place held. */
  private read(seq: number) {
    const [message, key] = [this.unread.get(seq), String(seq)];
    this.unread.delete(seq);
    if (message) this.put(messageRow(message, false));
    else if (this.rows.size > 0 && !this.rows.has(key)) this.put({ kind: "unloaded", key });
  }

  private addReply({ parts, finish, seq }: ModelReplied) {
    const all = (kind: "text" | "thinking") =>
      parts.map((part) => (part.kind === kind ? part.text : "")).join("");
    const [thinking, text] = [all("thinking").trim(), all("text").trimEnd()];
    if (thinking || text || finish === "length" || finish === "filtered")
      this.put({ kind: "reply", key: `reply-${this.lastReply}`, thinking, text, finish, seq });
    for (const call of parts) {
      if (call.kind === "call") this.unfinished.set(call.id, { kind: "call", key: `call-${call.id}`, call });
    }
    this.inTurn = true;
    this.modelIsNext = this.unfinished.size > 0 || finish === "length";
    this.lastReply = this.lastVoid = seq;
  }

  private markUndone(event: ChangesUndone) {
    for (const [key, ending] of this.endings) {
      if (!covers(event, ending)) continue;
      ending.undo = undoneAfter(event, ending.undo);
      this.update(key, { undone: ending.undo !== undefined });
    }
  }

  private decide(end: DecisionAnswered | DecisionExpired) {
    const open = this.undecided.get(end.decision);
    if (open) this.update(open.key, { asked: { request: open.request, end } });
    this.undecided.delete(end.decision);
  }

  /** A call gets its row when something first happens to it. */
  private touch(call: string, news: Partial<CallRow>) {
    const row = this.unfinished.get(call);
    if (row && !this.rows.has(row.key)) this.put(row);
    this.update(row?.key, news);
  }

  private put(row: Row) {
    if (this.opensPage) this.pageOpeners.add(row.key);
    this.opensPage = false;
    this.rows.set(row.key, row);
  }

  private update(key: string | undefined, news: Partial<Row>) {
    const row = key && this.rows.get(key);
    if (row) this.rows.set(key, { ...row, ...news } as Row);
  }
}

/** For a call that no model made. */
function ownCall(id: string, tool: string, given: Call["arguments"]): CallRow {
  const call: Call = { kind: "call", id, tool, arguments: given, malformed: null, engine: null, opaque: {} };
  return { kind: "call", key: `call-${id}`, call };
}

function messageRow(event: MessageSent, waiting: boolean): MessageRow {
  return { kind: "message", key: String(event.seq), event, waiting };
}

function isNoteworthy(event: LogEvent) {
  switch (event.type) {
    case "conversation_started":
      return event.forked_from !== null;
    case "sandbox_reported":
      return event.enforcement.diagnostics.length > 0;
    case "instructions_loaded":
      return event.text !== "";
    case "turn_resumed":
      return event.recovered;
    case "engine_prompted":
      return event.how === "new" || event.how === "afresh";
    case "stop_requested":
    case "resume_requested":
    case "queue_reordered":
      return false;
    default:
      return true;
  }
}
