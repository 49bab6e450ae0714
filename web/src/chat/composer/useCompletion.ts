import { type KeyboardEvent, type RefObject, useId, useState } from "react";
import { api, unwrap } from "@/api/client";
import type { McpPrompt, McpResource } from "@/api/schema";
import type { Command, Place } from "./contract";
import { type Draft, insert, MARK, plain, upTo } from "./draft";
import type { Kept } from "./drafts";
import { isForInputMethod } from "./ime";
import { triggerAt } from "./trigger";
import { fileChip } from "./useIntake";
import { type Match, useMatches } from "./useMatches";

/** `typed` is the draft up to the end of what asked for it. Once it has run, only `rest` stays of that. */
export type Call = { command: Command; argument: string; typed: Draft; rest?: Draft };

export type Completion = ReturnType<typeof useCompletion>;

/** `frame` is what the list opens over. */
export type Completing = {
  place: Place;
  commands: Command[];
  run: (call: Call) => void;
  frame: RefObject<HTMLElement | null>;
};

const ghostOf = (match: string, typed: string) =>
  match.startsWith(typed) ? match.slice(typed.length) : ` → ${match}`;

function resourceChip(kept: Kept, { server, uri, name, media_type }: McpResource) {
  const upload = unwrap(api.POST("/api/v1/uploads/from-mcp", { body: { server, uri } }));
  return fileChip(kept, { name, picture: Boolean(media_type?.startsWith("image/")), upload });
}

export function useCompletion(kept: Kept, { place, commands, run }: Completing) {
  const writing = kept.useValue();
  const { text, from, to } = writing;
  const id = useId();
  const [focused, setFocused] = useState(false);
  const [closedAt, setClosedAt] = useState<number>();
  const [moved, setMoved] = useState({ typed: "", index: 0 });
  /** Where a command was picked in mid-sentence. One that was only typed there may be part of the message. */
  const [pickedAt, setPickedAt] = useState<number>();
  /** A prompt whose form is open, and the typed run that it will replace. */
  const [filling, setFilling] = useState<{ prompt: McpPrompt; from: number; to: number }>();

  const takingArguments = commands.flatMap(({ name, takes }) => (takes ? name : []));
  const found = from === to ? triggerAt(text, to, takingArguments) : undefined;
  const calledAt = found?.kind === "argument" ? found.commandAt : found?.start;
  if (pickedAt !== undefined && text[pickedAt] !== "/") setPickedAt(undefined);
  if (closedAt !== undefined && closedAt !== found?.start) setClosedAt(undefined);
  const trigger = focused && closedAt === undefined ? found : undefined;
  const { matches, error } = useMatches(trigger, place, commands, calledAt === pickedAt);

  const typed = trigger ? text.slice(trigger.start, to) : "";
  if (moved.typed !== typed) setMoved({ typed, index: 0 });
  const index = Math.min(moved.index, matches.length - 1);
  const active = matches[index];
  const close = () => setClosedAt(found?.start);

  function pick(match: Match) {
    if (!trigger) return;
    if (match.runs) {
      close();
      const end = text[to] === " " ? to + 1 : to;
      return run({ ...match.runs, typed: upTo(writing, end), rest: upTo(writing, calledAt ?? 0) });
    }
    if (match.prompt) return setFilling({ prompt: match.prompt, from: trigger.start, to });
    const space = match.partial ? "" : " ";
    // The server takes a name or a mention only where it begins a word.
    const lead = text[trigger.start - 1] === MARK ? " " : "";
    const end = space && text[to] === space ? to + 1 : to;
    const put = match.resource
      ? { text: MARK + space, chips: [resourceChip(kept, match.resource)] }
      : plain(lead + match.text + space);
    kept.edit((now) => insert(now, put, trigger.start, end));
    if (trigger.kind === "name" && trigger.start > 0) setPickedAt(trigger.start + lead.length);
  }

  function endPrompt(filled?: Draft) {
    if (filling && filled) kept.edit((now) => insert(now, filled, filling.from, filling.to));
    setFilling(undefined);
  }

  function onKeyDown(event: KeyboardEvent) {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
    if (!active || shiftKey || ctrlKey || metaKey || altKey || isForInputMethod(event)) return;
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[key];
    if (step !== undefined) setMoved({ typed, index: (index + step) % matches.length });
    else if (key === "Enter" || key === "Tab") pick(active);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  const faint = active && !active.whole && ghostOf(active.text, typed);
  const ghost = faint && faint + (text[to]?.trim() ? " " : "");
  const attributes = {
    "aria-controls": active && id,
    "aria-activedescendant": active && `${id}-${index}`,
    onFocus: () => setFocused(true),
    onBlur: () => setFocused(false),
  };
  const prompt = filling?.prompt;
  return { id, matches, index, error, ghost, prompt, endPrompt, pick, close, onKeyDown, attributes };
}
