import { useVirtualizer } from "@tanstack/react-virtual";
import { clsx } from "clsx";
import { type CSSProperties, useMemo, useRef } from "react";
import type { ArtifactTable } from "@/api/schema";
import { counted } from "@/chat/words";
import { Footnote, Pane } from "./parts";

const ROW_PX = 28;
/** Widths come from the first rows alone, so that columns hold still as the others scroll by. */
const SAMPLED_ROWS = 200;
const MAX_COLUMN_CHARS = 48;
const FIGURE = /^[-+−(]?\p{Sc}? ?\d[\d.,'\s]*(e[-+]?\d+)?[%)\p{Sc}]?$/iu;
const CELL = "truncate border-r border-b px-2";

function columnsOf({ header, rows }: ArtifactTable) {
  return header.map((name, index) => {
    const cells = rows.slice(0, SAMPLED_ROWS).flatMap((row) => row[index] || []);
    const chars = Math.min(Math.max(name.length, ...cells.map(({ length }) => length)), MAX_COLUMN_CHARS);
    const align = cells.length > 0 && cells.every((cell) => FIGURE.test(cell)) ? "text-right" : "text-left";
    return { index, name, chars: chars + 3, align };
  });
}

/** Only the rows in view are drawn. */
export function Grid({ table }: { table: ArtifactTable }) {
  const { above, rows } = table;
  const scroller = useRef<HTMLElement>(null);
  const columns = useMemo(() => columnsOf(table), [table]);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 15,
  });
  const shown = list.getVirtualItems();
  const gutter = String(rows.length).length + 3;
  const width = columns.reduce((sum, { chars }) => sum + chars, gutter);
  return (
    <>
      {above.length > 0 && (
        <p className="max-h-24 shrink-0 overflow-y-auto whitespace-pre-wrap border-b px-3 py-2 text-muted">
          {above.join("\n")}
        </p>
      )}
      <Pane ref={scroller} label="Contents" className="overflow-auto [overflow-anchor:none]">
        <div style={{ height: list.getTotalSize() + ROW_PX, width: `${width}ch` }}>
          <table
            aria-rowcount={rows.length + 1}
            className="w-full table-fixed border-separate border-spacing-0 tabular-nums"
          >
            <thead className="sticky top-0 z-10 bg-sunken">
              <tr aria-rowindex={1} style={{ height: ROW_PX }}>
                <td className={clsx(CELL, "sticky left-0 bg-sunken")} style={{ width: `${gutter}ch` }} />
                {columns.map(({ index, name, chars, align }) => (
                  <th
                    key={index}
                    scope="col"
                    title={name}
                    className={clsx(CELL, align, "font-medium")}
                    style={{ width: `${chars}ch` }}
                  >
                    {name}
                  </th>
                ))}
              </tr>
            </thead>
            <tbody className="before:block before:h-(--skipped)" style={skipped(shown[0]?.start)}>
              {shown.map(({ index: row }) => (
                <tr key={row} aria-rowindex={row + 2} className="hover:bg-hover" style={{ height: ROW_PX }}>
                  <th
                    scope="row"
                    className={clsx(CELL, "sticky left-0 bg-sunken text-right font-normal text-muted")}
                  >
                    {row + 1}
                  </th>
                  {columns.map(({ index, align }) => (
                    <td key={index} title={rows[row]?.[index]} className={clsx(CELL, align)}>
                      {rows[row]?.[index]}
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </Pane>
      <Footnote>
        {counted(rows.length, "row")}, {counted(columns.length, "column")}
      </Footnote>
    </>
  );
}

const skipped = (px = 0) => ({ "--skipped": `${px}px` }) as CSSProperties;
