import { Brain } from "lucide-react";
import { useEffect, useState } from "react";
import { Spinner } from "@/ui/Spinner";
import { ForkButton } from "../history/ForkButton";
import { Growing, redrawMs } from "../markdown/Growing";
import { Markdown } from "../markdown/Markdown";
import type { ReplyRow } from "../timeline/rows";
import { useOpened, useScene } from "../timeline/scene";
import { Disclosure } from "./Card";

const CUT_SHORT = {
  length: "The reply reached the model's length limit.",
  filtered: "The provider's content filter cut this reply short.",
};

export function Reply({ row }: { row: ReplyRow }) {
  return row.awaitedSince === undefined ? (
    <Words row={row} />
  ) : (
    <Streaming row={row} since={row.awaitedSince} />
  );
}

/** It looks at the draft now and then, so that a token costs no drawing however fast they come. */
function usePacedDraft() {
  const { draft } = useScene();
  const [shown, show] = useState(draft.get);
  const wait = redrawMs(shown.text || shown.thinking);
  useEffect(() => {
    const timer = setInterval(() => show(draft.get()), wait);
    return () => clearInterval(timer);
  }, [draft, wait]);
  return shown;
}

function Streaming({ row, since }: { row: ReplyRow; since: number }) {
  const draft = usePacedDraft();
  const { text, thinking } = draft.after >= since ? draft : row;
  const [written, thought] = [text.trimEnd(), thinking.trim()];
  return (
    <div className="space-y-2">
      {(written || thought) && <Words row={{ ...row, text: written, thinking: thought }} streaming />}
      {(written || !thought) && (
        <p className="flex h-6 items-center gap-2 text-muted">
          <Spinner />
          Working…
        </p>
      )}
    </div>
  );
}

function Words({ row, streaming }: { row: ReplyRow; streaming?: boolean }) {
  const { key, thinking, text, finish, seq } = row;
  const [open, toggle] = useOpened(key);
  const { agent_name } = useScene().conversation;
  const Prose = streaming ? Growing : Markdown;
  const stillThinking = streaming && !text;
  return (
    <article aria-label={`Reply from ${agent_name}`} aria-busy={streaming} className="space-y-1">
      {thinking && (
        <Disclosure open={open} onToggle={toggle}>
          {stillThinking ? <Spinner /> : <Brain />}
          {stillThinking ? "Thinking…" : "Thought"}
        </Disclosure>
      )}
      {thinking && open && (
        <div className="ml-2 border-l pl-4 text-muted">
          <Prose text={thinking} />
        </div>
      )}
      {text && (
        <div className="relative [&_.markdown>:not(div)]:mr-7">
          <div className="text-base">
            <Prose text={text} />
          </div>
          {seq && <ForkButton seq={seq} className="absolute right-0 bottom-0" />}
        </div>
      )}
      {(finish === "length" || finish === "filtered") && (
        <p className="text-warning text-xs">{CUT_SHORT[finish]}</p>
      )}
    </article>
  );
}
