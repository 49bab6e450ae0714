import { useMutation } from "@tanstack/react-query";
import { Undo2, WandSparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "@/api/client";
import type { RoughDraft } from "@/api/schema";
import { IconButton } from "@/ui/Button";
import { Popover } from "@/ui/Popover";
import { useStored } from "@/ui/stored";
import type { Picked, Place } from "./contract";
import { type Draft, startsWith, swap } from "./draft";
import type { Kept } from "./drafts";
import { mask } from "./polishing";

type Manner = Pick<RoughDraft, "level" | "language">;

const LEVELS = [
  { level: "light", label: "Light", hint: "Mends spelling and grammar" },
  { level: "clear", label: "Clear", hint: "Also rewords what is unclear" },
  { level: "thorough", label: "Thorough", hint: "Also gives it structure" },
] as const;

type PolishProps = { kept: Kept; place: Place; options: Picked; onDone: () => void };

/** Rewrites the draft, and then offers to undo that for as long as the rewrite stands. */
export function Polish({ kept, place, options, onDone }: PolishProps) {
  const empty = kept.content.useValue() !== "words";
  const [open, setOpen] = useState(false);
  const polish = useMutation({
    async mutationFn(manner: Manner): Promise<{ rough: Draft; polished: Draft }> {
      const now = kept.get();
      // The space at its end is not rewritten, so that words typed meanwhile stay apart from it.
      const rough = { text: now.text.trimEnd(), chips: now.chips };
      const { text, unmask } = mask(rough);
      const body = { ...manner, text, options, conversation: place.conversation };
      const params = { path: { agent: place.agent } };
      const rewrite = await unwrap(api.POST("/api/v1/agents/{agent}/polish", { params, body }));
      const polished = unmask(rewrite.text);
      await kept.editBetweenWords((then) => {
        if (!startsWith(then, rough))
          throw new Error("You changed the draft meanwhile, so it was not polished.");
        return swap(then, rough, polished);
      });
      return { rough, polished };
    },
    onMutate: () => kept.warning.set(null),
    onError: (error) => kept.warning.set(error.message),
    meta: { quiet: true },
  });

  const wand = (
    <Popover
      label="Polish"
      side="top"
      align="end"
      open={open}
      onOpenChange={setOpen}
      onCloseAutoFocus={(event) => {
        event.preventDefault();
        if (document.activeElement === document.body) onDone();
      }}
      className="w-72 p-1"
      trigger={<IconButton icon={WandSparkles} label="Polish" busy={polish.isPending} disabled={empty} />}
    >
      <Manners
        onPick={(manner) => {
          setOpen(false);
          polish.mutate(manner);
        }}
      />
    </Popover>
  );
  if (!polish.data) return wand;
  const { rough, polished } = polish.data;
  function undo() {
    kept.edit((now) => swap(now, polished, rough));
    polish.reset();
    onDone();
  }
  return <Undo kept={kept} polished={polished} onUndo={undo} otherwise={wand} />;
}

type UndoProps = { kept: Kept; polished: Draft; onUndo: () => void; otherwise: ReactNode };

function Undo({ kept, polished, onUndo, otherwise }: UndoProps) {
  const stands = startsWith(kept.useValue(), polished);
  return stands ? <IconButton icon={Undo2} label="Undo Polish" onClick={onUndo} /> : otherwise;
}

function Manners({ onPick }: { onPick: (manner: Manner) => void }) {
  const [language, setLanguage] = useStored("polish.language");
  return (
    <>
      <p className="px-2 py-1 text-muted text-xs">Rewrite the draft. You can undo it.</p>
      {LEVELS.map(({ level, label, hint }) => (
        <button
          key={level}
          type="button"
          onClick={() => onPick({ level, language: language?.trim() || null })}
          className="block w-full rounded-md px-2 py-1 text-left -outline-offset-2 hover:bg-hover"
        >
          {label} <span className="block text-muted text-xs">{hint}</span>
        </button>
      ))}
      <label className="-mx-1 mt-1 flex items-center gap-2 whitespace-nowrap border-t px-3 pt-2 pb-1">
        Translate into
        <input
          value={language ?? ""}
          maxLength={40}
          placeholder="Same language"
          onChange={({ target }) => setLanguage(target.value || null)}
          className="control h-8"
        />
      </label>
    </>
  );
}
