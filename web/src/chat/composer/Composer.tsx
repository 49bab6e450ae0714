import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ArrowUp, CornerUpRight, ListPlus, Paperclip, WandSparkles, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef } from "react";
import { cache } from "@/api/cache";
import { useSession } from "@/shell/session";
import { Button, IconButton } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Tooltip } from "@/ui/Tooltip";
import { useFocusMode } from "../focus";
import { Box, type BoxHandle, StandIn } from "./Box";
import type { Command, Outgoing, Picked, Place } from "./contract";
import { type Draft, messageOf, plain, spelled, swap, textOf } from "./draft";
import { keptDraft, moveDraft } from "./drafts";
import { isForInputMethod } from "./ime";
import type { Call } from "./useCompletion";
import { useEditing } from "./useEditing";
import { useDrop, useIntake } from "./useIntake";

/** On a touch screen Enter makes a new line, and focus would raise the keyboard over what there is to read. */
const hasKeyboard = () => !matchMedia("(pointer: coarse)").matches;

type HandOver = Pick<Call, "typed" | "rest"> & { act: () => unknown; sends?: boolean };

type ComposerProps = {
  place: Place;
  placeholder: string;
  /** If it begins a conversation it returns the id, and what was typed meanwhile follows it there. */
  onSend: (message: Outgoing) => Promise<unknown>;
  picked?: Picked;
  commands?: Command[];
  /** A turn is under way, so a message is queued. */
  busy?: boolean;
  /** Stands beside Send. */
  action?: ReactNode;
  /** The chips under the text. */
  children: ReactNode;
};

export function Composer({
  place,
  placeholder,
  onSend,
  picked,
  commands = [],
  busy,
  action,
  children,
}: ComposerProps) {
  const me = useSession().me.person.id;
  const kept = keptDraft(me, place.conversation ?? place.agent);
  const content = kept.content.useValue();
  const empty = content !== "words";
  const warning = kept.warning.useValue();
  const [folded, setFolded] = useFocusMode(place.agent);
  const frame = useRef<HTMLDivElement>(null);
  const box = useRef<BoxHandle>(null);
  const chooser = useRef<HTMLInputElement>(null);
  const refocus = () => void (hasKeyboard() && box.current?.focus());
  useLayoutEffect(refocus, []);

  // Text leaves the draft only once it has been taken, and what was typed meanwhile stays.
  const mutationKey = ["hand over", place.conversation ?? place.agent];
  const handOver = useMutation({
    mutationKey,
    mutationFn: async ({ act }: HandOver) => act(),
    onMutate: () => kept.warning.set(null),
    async onSuccess(begun, { typed, rest = plain(""), sends }) {
      await kept.editBetweenWords((now) => swap(now, typed, rest));
      if (sends && typeof begun === "string") moveDraft(kept, keptDraft(me, begun));
    },
    meta: { inline: true },
  });
  // A second Enter can come before `isPending` is drawn.
  const isFree = () => !cache.isMutating({ mutationKey });
  function run({ command, argument, ...call }: Call) {
    if (isFree()) handOver.mutate({ ...call, act: () => command.run(argument) });
  }
  function submit(steer = false) {
    const typed = kept.get();
    if (!typed.text.trim() || !isFree()) return;
    const call = callIn(typed, commands);
    if (call) return run(call);
    const delivery = busy && !steer ? "queue" : "steer";
    const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
    handOver.mutate({
      typed,
      sends: true,
      act: async () => onSend({ ...(await messageOf(typed)), delivery, zone }),
    });
  }

  const editing = useEditing(kept, box);
  const { attach, paste } = useIntake(kept);
  function take(files: File[]) {
    attach(files);
    refocus();
  }
  const dropping = useDrop(frame, take);

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter") return;
    if (isForInputMethod(event)) return event.stopPropagation();
    const forced = event.ctrlKey || event.metaKey;
    if (event.shiftKey || !(forced || hasKeyboard())) return;
    event.preventDefault();
    event.stopPropagation();
    submit(forced);
  }
  function onPress(steer: boolean) {
    submit(steer);
    refocus();
  }

  // These capture, so that what they take never reaches Lexical.
  const field = {
    ref: box,
    kept,
    "aria-placeholder": placeholder,
    onKeyDownCapture: onKeyDown,
    onPasteCapture: paste,
  };
  const { error, variables } = handOver;
  return (
    <>
      <Notice>
        {error && (variables.sends ? `${error.message} Your message was not sent.` : error.message)}
      </Notice>
      <Notice
        tone="warning"
        actions={<IconButton size="sm" icon={X} label="Dismiss" onClick={() => kept.warning.set(null)} />}
      >
        {warning}
      </Notice>
      <div
        ref={frame}
        className={clsx(
          "relative rounded-xl border has-[[aria-autocomplete]:focus]:border-accent",
          dropping ? "border-accent border-dashed bg-accent-soft" : "border-line-strong bg-raised",
          folded && "flex items-end",
        )}
      >
        <Box
          placeholder={content === "nothing" && (dropping ? "Drop files to attach them" : placeholder)}
          folded={folded}
        >
          {editing ? (
            <editing.Editor {...field} completing={{ place, commands, run, frame }} />
          ) : (
            <StandIn {...field} />
          )}
        </Box>
        <div className={clsx("flex items-end gap-1 p-1.5", !folded && "flex-wrap justify-end")}>
          {!folded && (
            <div className="flex min-h-8 min-w-0 flex-1 basis-44 items-center gap-0.5">{children}</div>
          )}
          <div className="flex gap-1">
            <input
              ref={chooser}
              type="file"
              multiple
              hidden
              onChange={({ target }) => {
                take([...(target.files ?? [])]);
                target.value = "";
              }}
            />
            <IconButton icon={Paperclip} label="Attach files" onClick={() => chooser.current?.click()} />
            {editing ? (
              <editing.Polish kept={kept} place={place} options={picked} onDone={refocus} />
            ) : (
              <IconButton icon={WandSparkles} label="Polish" disabled />
            )}
            {action}
            {busy && (
              <Tooltip label="Have it read now, between calls (Ctrl+Enter)">
                <Button
                  icon={CornerUpRight}
                  disabled={empty || handOver.isPending}
                  onClick={() => onPress(true)}
                  // It would take a second row, and a queued message can be steered from the Queue.
                  className="@max-md:hidden"
                >
                  <span className="@max-2xl:sr-only">Steer</span>
                </Button>
              </Tooltip>
            )}
            <IconButton
              variant="primary"
              icon={busy ? ListPlus : ArrowUp}
              label={busy ? "Send after this turn" : "Send"}
              busy={handOver.isPending}
              disabled={empty}
              onClick={() => onPress(false)}
            />
          </div>
        </div>
        <Tooltip label={folded ? "Leave focus mode" : "Focus mode"}>
          <button
            type="button"
            aria-label="Focus mode"
            aria-pressed={folded}
            onClick={() => {
              setFolded(!folded);
              refocus();
            }}
            className="group absolute -top-2 left-1/2 flex h-4 w-14 -translate-x-1/2 items-center justify-center rounded-md"
          >
            <span className="h-1 w-8 rounded-full bg-line-strong ring-2 ring-surface group-hover:bg-muted group-aria-pressed:bg-accent" />
          </button>
        </Tooltip>
      </div>
    </>
  );
}

function callIn(typed: Draft, commands: Command[]): Call | undefined {
  const [, name, argument = ""] = /^\/(\S+)(.*)$/s.exec(spelled(typed, typed.chips.map(textOf))) ?? [];
  const command = commands.find((command) => command.name === name);
  // "/undo the last rename" is a request in words, which a command that takes none would throw away.
  if (command && (command.takes || !argument.trim())) return { command, argument: argument.trim(), typed };
}
