import { useEffect, useEffectEvent, useState } from "react";
import { Markdown } from "./Markdown";
import { splitSettled } from "./settled";

/** Often enough to look fluent, and seldom enough to leave most frames to whoever is typing. */
const REDRAW_MS = 50;
/** A long list or block of code costs more to draw again, so the wait grows with it. */
const STEP_CHARS = 1500;
const MAX_STEPS = 10;

/** Markdown that is still being written. Only its last piece is parsed again, however fast tokens come. */
export function Growing({ text }: { text: string }) {
  const [shown, show] = useState(text);
  const pieces = splitSettled(shown);
  const steps = Math.min(1 + Math.floor((pieces.at(-1)?.length ?? 0) / STEP_CHARS), MAX_STEPS);
  const catchUp = useEffectEvent(() => show(text));
  useEffect(() => {
    const timer = setInterval(() => catchUp(), steps * REDRAW_MS);
    return () => clearInterval(timer);
  }, [steps]);
  return (
    <div className="space-y-3">
      {pieces.map((piece, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: pieces are only ever added at the end
        <Markdown key={place} text={piece} />
      ))}
    </div>
  );
}
