import type { CanvasPlacement } from "@/api/schema";
import { around, type Box, type Size } from "./camera";

const USUAL: Size = { w: 480, h: 320 };
const GAP = 64;
const PER_ROW = 3;

type Piece = { layout: Partial<CanvasPlacement> | null; natural?: Size };

/** A side that the manifest leaves out follows from the document's own shape. */
function sized({ layout, natural = USUAL }: Piece): Size {
  const { w, h } = layout ?? {};
  const ratio = natural.w / natural.h;
  return { w: w || (h ? h * ratio : natural.w), h: h || (w ? w / ratio : natural.h) };
}

const isPlaced = ({ layout }: Piece) => (layout?.x ?? layout?.y ?? null) !== null;

const placed = (piece: Piece): Box => ({ x: piece.layout?.x ?? 0, y: piece.layout?.y ?? 0, ...sized(piece) });

/** Where each piece lies on a board. Those with no place go in rows under the rest, so a new one moves none. */
export function place<T extends Piece>(pieces: T[]): (T & { box: Box })[] {
  const fixed = pieces.filter(isPlaced).map(placed);
  const taken = fixed.length > 0 ? around(fixed) : { x: 0, y: -GAP, h: 0 };
  let [x, y, bottom, count] = [0, 0, taken.y + taken.h, 0];
  return pieces.map((piece) => {
    if (isPlaced(piece)) return { ...piece, box: placed(piece) };
    if (count++ % PER_ROW === 0) [x, y] = [taken.x, bottom + GAP];
    const box = { x, y, ...sized(piece) };
    [x, bottom] = [x + box.w + GAP, Math.max(bottom, y + box.h)];
    return { ...piece, box };
  });
}
