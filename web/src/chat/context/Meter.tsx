import { lazy, Suspense } from "react";
import type { ConversationContext } from "@/api/schema";
import { buttonClass } from "@/ui/Button";
import { Popover } from "@/ui/Popover";
import { Skeleton } from "@/ui/Spinner";
import { percent } from "./reading";

const MeterPanel = lazy(async () => ({ default: (await import("./MeterPanel")).MeterPanel }));

/** Of the threshold. */
const NEARLY = 0.9;
const RING = { cx: 8, cy: 8, r: 6, fill: "none", strokeWidth: 2.5, pathLength: 1 };

export function Meter({ id, context }: { id: string; context: ConversationContext }) {
  const used = Math.min(context.tokens / context.context_window, 1);
  const { threshold } = context.terms;
  return (
    <Popover
      label="Context"
      side="top"
      className="w-80 p-3"
      trigger={
        <button
          type="button"
          aria-label={`Context: ${percent(used)} used`}
          className={buttonClass({ variant: "ghost", size: "sm" })}
        >
          <svg viewBox="0 0 16 16" aria-hidden className="size-4 -rotate-90">
            <circle {...RING} className="stroke-line-strong" />
            <circle
              {...RING}
              strokeDasharray={`${used} 1`}
              className={used < NEARLY * threshold ? "stroke-accent" : "stroke-warning"}
            />
            <path d="M12 8h4" transform={`rotate(${threshold * 360} 8 8)`} className="stroke-ink" />
          </svg>
          <span className="tabular-nums @max-md:hidden">{percent(used)}</span>
        </button>
      }
    >
      <Suspense fallback={<Skeleton />}>
        <MeterPanel id={id} context={context} />
      </Suspense>
    </Popover>
  );
}
