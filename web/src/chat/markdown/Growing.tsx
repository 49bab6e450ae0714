import { Markdown } from "./Markdown";
import { splitSettled } from "./settled";

/** Often enough to look fluent, and seldom enough to leave most frames to whoever is typing. */
const REDRAW_MS = 50;
/** A long list or block of code costs more to draw again, so the wait grows with it. */
const STEP_CHARS = 1500;
const MAX_STEPS = 10;

/** How long to leave growing text as it is drawn. */
export function redrawMs(text: string) {
  const growing = splitSettled(text).at(-1)?.length ?? 0;
  return REDRAW_MS * Math.min(1 + Math.floor(growing / STEP_CHARS), MAX_STEPS);
}

/** Markdown that is still being written. Only its last piece is parsed again. */
export function Growing({ text }: { text: string }) {
  return (
    <div className="space-y-3">
      {splitSettled(text).map((piece, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: pieces are only ever added at the end
        <Markdown key={place} text={piece} />
      ))}
    </div>
  );
}
