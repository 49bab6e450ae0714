import { clsx } from "clsx";
import type { FileChange } from "@/api/schema";
import { Exact } from "./Exact";
import type { DiffLine } from "./hunks";

const TINTS = {
  "+": "bg-success-soft",
  "-": "bg-danger-soft",
  " ": "",
  gap: "bg-sunken",
  remark: "text-muted",
};

export function Diff({ lines }: { lines: DiffLine[] }) {
  if (lines.length === 0) return null;
  return (
    <div className="font-mono text-xs/5 [tab-size:4]">
      {lines.map(({ sign, number, text }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: lines have only their order
        <div key={index} className={clsx("flex", TINTS[sign])}>
          <span className="min-w-10 shrink-0 select-none pl-2 text-right text-muted">
            {sign === "gap" ? "⋯" : number}
          </span>
          <span
            className={clsx(
              "w-6 shrink-0 select-none text-center",
              sign === "+" ? "text-success" : "text-danger",
            )}
          >
            {sign === "+" ? "+" : sign === "-" && "−"}
          </span>
          <span className="min-w-0 whitespace-pre-wrap pr-3 wrap-anywhere">
            <Exact text={text} />
          </span>
        </div>
      ))}
    </div>
  );
}

export function LineCounts({ files }: { files: FileChange[] }) {
  const added = files.reduce((sum, file) => sum + (file.lines_added ?? 0), 0);
  const removed = files.reduce((sum, file) => sum + (file.lines_removed ?? 0), 0);
  return (
    <span className="flex shrink-0 gap-1.5 font-mono text-xs empty:hidden">
      {added > 0 && <span className="text-success">+{added}</span>}
      {removed > 0 && <span className="text-danger">−{removed}</span>}
    </span>
  );
}
