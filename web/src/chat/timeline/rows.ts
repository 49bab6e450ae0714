/** The rows of a timeline. */

import type { LogEvent } from "@/api/messages";
import type {
  Call,
  ChangesUndone,
  DecisionAnswered,
  DecisionExpired,
  DecisionRequested,
  DelegateReported,
  DelegateStarted,
  MessageSent,
  ModelReplied,
  ToolFinished,
  ToolProgressed,
  ToolStarted,
  TurnEnded,
} from "@/api/schema";

export type Asked = {
  request: Pick<DecisionRequested, "decision" | "subject" | "verdict">;
  end?: DecisionAnswered | DecisionExpired;
};

export type MessageRow = { kind: "message"; key: string; event: MessageSent; waiting: boolean };
/** A message that was read here, but sent in a page that has not been loaded. */
type UnloadedRow = { kind: "unloaded"; key: string };
export type ReplyRow = {
  kind: "reply";
  key: string;
  thinking: string;
  text: string;
  finish?: ModelReplied["finish"];
  seq?: number;
  /** The reply is still to come. A draft of it that began before this `seq` is void. */
  awaitedSince?: number;
};
export type CallRow = {
  kind: "call";
  key: string;
  call: Call;
  /** It is the agent's init script, and no call of the model's. */
  init?: boolean;
  asked?: Asked;
  started?: ToolStarted;
  progress?: ToolProgressed;
  delegate?: DelegateStarted;
  finished?: ToolFinished;
};
export type ExploredRow = { kind: "explored"; key: string; rows: (CallRow | ReplyRow)[] };
type DecisionRow = { kind: "decision"; key: string; asked: Asked };
export type EndingRow = { kind: "ending"; key: string; event: TurnEnded; undone: boolean };
/** An undo can be taken back only until the next turn or undo. */
export type UndoRow = { kind: "undo"; key: string; event: ChangesUndone; latest: boolean };
export type ReportRow = { kind: "report"; key: string; event: DelegateReported };
type NoteRow = { kind: "note"; key: string; event: LogEvent };

export type Row =
  | MessageRow
  | UnloadedRow
  | ReplyRow
  | CallRow
  | ExploredRow
  | DecisionRow
  | EndingRow
  | UndoRow
  | ReportRow
  | NoteRow;

/** Whether an undo, or the redo of one, is about a change made in this turn at this time. */
export const covers = ({ turn, since }: ChangesUndone, change: { turn: number; at: string }) =>
  since ? Date.parse(change.at) > Date.parse(since) : change.turn === turn;

/** What is undone, and by what, once `event` has come. A redo leaves alone what another undo took back. */
export function undoneAfter(event: ChangesUndone, earlier?: ChangesUndone) {
  if (!event.redo) return earlier ?? event;
  return earlier?.turn === event.turn && earlier.since === event.since ? undefined : earlier;
}

export const callsIn = (row: Row) =>
  row.kind === "call"
    ? [row]
    : row.kind === "explored"
      ? row.rows.filter((inner) => inner.kind === "call")
      : [];
