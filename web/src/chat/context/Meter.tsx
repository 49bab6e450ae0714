import { clsx } from "clsx";
import { lazy, Suspense } from "react";
import type { ConversationContext } from "@/api/schema";
import { buttonClass } from "@/ui/Button";
import { Popover } from "@/ui/Popover";
import { Skeleton } from "@/ui/Spinner";
import { percent } from "./reading";

const MeterPanel = lazy(async () => ({ default: (await import("./MeterPanel")).MeterPanel }));

/** Of the threshold. */
const NEARLY = 0.9;

export function Meter({ id, context }: { id: string; context: ConversationContext }) {
  const used = Math.min(context.tokens / context.context_window, 1);
  const { threshold } = context.terms;
  const nearly = used >= NEARLY * threshold;
  return (
    <Popover
      label="Context"
      side="top"
      className="w-80 p-3"
      trigger={
        <button
          type="button"
          aria-label={`Context: ${percent(used)} used`}
          title="Context used"
          className={buttonClass({ variant: "ghost", size: "sm" })}
        >
          <span className="relative h-1 w-6 rounded-full bg-line-strong @max-xl:hidden">
            <span
              className={clsx("block h-full min-w-1 rounded-full", nearly ? "bg-warning" : "bg-accent")}
              style={{ width: percent(used) }}
            />
            <span className="absolute -inset-y-0.5 w-px bg-muted" style={{ left: percent(threshold) }} />
          </span>
          <span className={clsx("tabular-nums", nearly && "text-warning")}>{percent(used)}</span>
        </button>
      }
    >
      <Suspense fallback={<Skeleton />}>
        <MeterPanel id={id} context={context} />
      </Suspense>
    </Popover>
  );
}
