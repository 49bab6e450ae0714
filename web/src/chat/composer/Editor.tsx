import { createEmptyHistoryState, registerHistory } from "@lexical/history";
import { registerPlainText } from "@lexical/plain-text";
import { clsx } from "clsx";
import {
  $createRangeSelectionFromDom,
  $setSelection,
  createEditor,
  HISTORY_MERGE_TAG,
  HISTORY_PUSH_TAG,
  mergeRegister,
  registerEventListener,
  SKIP_DOM_SELECTION_TAG,
} from "lexical";
import { useImperativeHandle, useLayoutEffect, useRef, useState } from "react";
import { createPortal, flushSync } from "react-dom";
import { PromptDialog } from "@/mcp/PromptDialog";
import { FIELD, type FieldProps } from "./Box";
import { Completions } from "./Completions";
import { DraftChip } from "./DraftChip";
import { type Chip, type Draft, type Writing, without } from "./draft";
import { $caret, $cutAtCaret, $read, $select, $write, ChipNode } from "./nodes";
import { type Completing, useCompletion } from "./useCompletion";

/** Typing with no longer pause than this is undone as one. */
const UNDO_PAUSE_MS = 500;

const GHOST = "**:data-ghost:after:text-muted/70 **:data-ghost:after:content-[attr(data-ghost)_/_'']";

/** In Firefox, Home and End can go into a chip at the line's edge, where Lexical would drop the caret. */
function stepOutOfChip() {
  const selection = getSelection();
  const chips = [...document.querySelectorAll("[data-lexical-decorator]")];
  const chip = chips.find((chip) => chip.contains(selection?.anchorNode ?? null));
  if (!chip?.parentNode || !selection?.isCollapsed) return;
  const before = [...chip.parentNode.childNodes].indexOf(chip);
  selection.collapse(chip.parentNode, before + Math.sign(selection.anchorOffset));
}

export function Editor({ ref, kept, completing, ...attributes }: FieldProps & { completing: Completing }) {
  const completion = useCompletion(kept, completing);
  const { ghost } = completion;
  const writing = kept.useValue();
  const [editor] = useState(() =>
    createEditor({ nodes: [ChipNode], onError: (error) => reportError(error) }),
  );
  const [chips, setChips] = useState<Record<string, Chip>>({});
  const root = useRef<HTMLDivElement>(null);
  /** The draft that the editor holds. Any other was made outside it, and has to be written into it. */
  const held = useRef<Writing>(undefined);

  useLayoutEffect(() => {
    editor.setRootElement(root.current);
    return mergeRegister(
      registerEventListener(window, "selectionchange", stepOutOfChip, true),
      registerPlainText(editor),
      registerHistory(editor, createEmptyHistoryState(), UNDO_PAUSE_MS),
      editor.registerDecoratorListener<Chip>(setChips),
      editor.registerUpdateListener(({ editorState }) => {
        if (held.current !== kept.get()) return;
        held.current = editorState.read(() => $read(kept.get()));
        kept.set(held.current);
      }),
      () => editor.setRootElement(null),
    );
  }, [editor, kept]);

  useLayoutEffect(() => {
    if (writing === held.current || writing !== kept.get()) return;
    held.current = writing;
    // To move the browser's selection would take the focus from wherever it is.
    const away = document.activeElement === root.current ? [] : [SKIP_DOM_SELECTION_TAG];
    editor.update(() => $write(writing), { tag: [HISTORY_PUSH_TAG, ...away], discrete: true });
  }, [editor, kept, writing]);

  // The ghost is drawn by CSS, after the text that ends at the caret. It is never part of the draft.
  useLayoutEffect(() => {
    if (!ghost || writing.from !== writing.to) return;
    if (editor.read($caret)?.atEnd === false && !editor.isComposing())
      editor.update($cutAtCaret, { tag: HISTORY_MERGE_TAG, discrete: true });
    const caret = editor.read($caret);
    const typed = caret?.atEnd ? editor.getElementByKey(caret.node.getKey()) : null;
    typed?.setAttribute("data-ghost", ghost);
    return () => typed?.removeAttribute("data-ghost");
  }, [editor, ghost, writing]);

  function focus() {
    editor.update(() => $select(kept.get()), { discrete: true });
    root.current?.focus();
  }
  useImperativeHandle(ref, () => ({ focus }));

  /** Left to the dialog, the focus would come back with the caret at the start. */
  function leaveForm(filled?: Draft) {
    flushSync(() => completion.endPrompt(filled));
    focus();
  }

  /** On a busy page the next key can come before the browser has told that the last one moved the caret. */
  function catchUp() {
    if (editor.isComposing()) return;
    stepOutOfChip();
    editor.update(() => $setSelection($createRangeSelectionFromDom(getSelection(), editor)), {
      discrete: true,
    });
  }

  return (
    <>
      {/* biome-ignore lint/a11y/useSemanticElements: a textarea cannot hold chips */}
      <div
        {...FIELD}
        {...attributes}
        {...completion.attributes}
        ref={root}
        contentEditable
        role="textbox"
        aria-multiline
        tabIndex={0}
        onKeyDownCapture={(event) => {
          completion.onKeyDown(event);
          if (!event.defaultPrevented) attributes.onKeyDownCapture?.(event);
        }}
        onKeyUp={({ key }) => /^(Arrow|Home|End|Page)/.test(key) && catchUp()}
        className={clsx(FIELD.className, GHOST)}
      />
      <Completions completion={completion} over={completing.frame} />
      {completion.prompt && <PromptDialog prompt={completion.prompt} onClose={leaveForm} />}
      {Object.entries(chips).map(([key, chip]) => {
        const place = editor.getElementByKey(key);
        const remove = () => kept.edit((now) => without(now, chip));
        return place && createPortal(<DraftChip chip={chip} onRemove={remove} />, place, key);
      })}
    </>
  );
}
