import { clsx } from "clsx";
import type { EngineStatus } from "@/api/schema";
import { moment } from "@/ui/dates";

/** How much of the person's plan is used, as the engine last said. */
export function Windows({ usage }: Pick<EngineStatus, "usage">) {
  return (
    <span className="flex flex-wrap gap-x-3 text-muted text-xs tabular-nums empty:hidden">
      {usage.map(({ name, used, resets_at }) => {
        const percent = Math.floor(used * 100 + 1e-6);
        const tone = percent >= 95 ? "text-danger" : percent >= 80 && "text-warning";
        return (
          <span key={name}>
            {name}: <span className={clsx("font-medium", tone)}>{percent}% used</span>
            {resets_at && `, until ${moment(resets_at)}`}
          </span>
        );
      })}
    </span>
  );
}
