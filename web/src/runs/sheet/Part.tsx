import { type ReactNode, useState } from "react";
import { ShowMore } from "@/chat/cards/Card";
import { counted } from "@/chat/words";

const ROWS_SHOWN = 8;

type PartProps = { title: string; note?: ReactNode; children: ReactNode };

/** A titled part of the Results. */
export function Part({ title, note, children }: PartProps) {
  return (
    <section aria-label={title} className="space-y-2">
      <div className="flex flex-wrap items-baseline justify-between gap-x-3">
        <h3 className="font-medium">{title}</h3>
        <span className="text-muted text-xs">{note}</span>
      </div>
      {children}
    </section>
  );
}

/** A box of rows, of which a long list shows the first few until asked. */
export function Rows({ noun, children: rows }: { noun: string; children: ReactNode[] }) {
  const [all, setAll] = useState(false);
  return (
    <div className="divide-y overflow-hidden rounded-lg border empty:hidden">
      {all ? rows : rows.slice(0, ROWS_SHOWN)}
      {rows.length > ROWS_SHOWN && (
        <ShowMore open={all} onToggle={() => setAll(!all)}>
          Show {counted(rows.length - ROWS_SHOWN, `more ${noun}`)}
        </ShowMore>
      )}
    </div>
  );
}
