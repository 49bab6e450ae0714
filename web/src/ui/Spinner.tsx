import { clsx } from "clsx";
import { LoaderCircle } from "lucide-react";

/** With no label it is decoration, for use beside words that say what is going on. */
export function Spinner({ label, className }: { label?: string; className?: string }) {
  return (
    <LoaderCircle
      role={label && "img"}
      aria-label={label}
      aria-hidden={!label}
      className={clsx("motion-safe:animate-spin", className)}
    />
  );
}

export function Skeleton({ rows = 3 }: { rows?: number }) {
  const widths = ["w-3/5", "w-4/5", "w-2/5", "w-2/3", "w-1/2", "w-3/4"].slice(0, rows);
  return (
    <div role="status" aria-label="Loading" className="w-full space-y-3 p-4 motion-safe:animate-pulse">
      {widths.map((width) => (
        <div key={width} className={clsx("h-4 rounded bg-hover", width)} />
      ))}
    </div>
  );
}
