import { Link } from "@tanstack/react-router";
import type { EngineDetails } from "@/api/schema";
import { Ticked } from "@/ui/Ticked";
import { distance } from "./offers";
import { fixOf, standingOf } from "./queries";

/** The model picker's account of the engines that cannot run. */
export function Unready({ engines, computer }: { engines: EngineDetails[]; computer?: string | null }) {
  const farness = (engine: EngineDetails) => (engine.ready_on ? 0 : distance(standingOf(engine, computer)));
  return (
    <section
      aria-label="Engines to set up"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: so that keys can scroll it.
      tabIndex={0}
      className="max-h-52 min-h-20 space-y-2 overflow-y-auto border-t p-3 -outline-offset-2"
    >
      <p className="flex justify-between text-muted text-xs">
        To set up
        <Link to="/settings/$section" params={{ section: "engines" }} className="link">
          Manage engines
        </Link>
      </p>
      <dl className="space-y-2">
        {engines
          .toSorted((one, other) => farness(one) - farness(other))
          .map((engine) => (
            <div key={engine.id}>
              <dt>{engine.title}</dt>
              <dd className="text-muted text-xs/5 wrap-anywhere">
                <Ticked text={fixOf(engine, computer) ?? ""} />
              </dd>
            </div>
          ))}
      </dl>
    </section>
  );
}
