import { clsx } from "clsx";
import { List } from "lucide-react";
import { type CSSProperties, type KeyboardEvent, useMemo, useState } from "react";
import type { AgentPackage } from "@/api/schema";
import type { Identity } from "@/ui/Avatar";
import { Button } from "@/ui/Button";
import { colourOf } from "@/ui/identity";
import { type Switches, useAgentPackages } from "./queries";
import { CROWD, layOut } from "./rings";
import { Star } from "./Star";
import { byTrust, TRUST } from "./words";

type ConstellationProps = { agent: Identity; switches: Switches; onList: () => void };

/** It fills the box that the agent's avatar stands in, so nothing moves when it arrives. */
export function Constellation({ agent, switches, onList }: ConstellationProps) {
  const { data: packages, error, refetch } = useAgentPackages(switches);
  const [room, setRoom] = useState<DOMRectReadOnly>();
  const [measure] = useState(() => (box: HTMLDivElement) => {
    const observer = new ResizeObserver(([entry]) => setRoom(entry?.contentRect));
    observer.observe(box);
    return () => observer.disconnect();
  });
  const glow = { "--glow": colourOf(agent.colour, agent.id) } as CSSProperties;
  return (
    <div ref={measure} style={glow} className="absolute inset-0">
      {packages && packages.length > 0 && room && room.width > 0 && (
        <>
          <Sky packages={packages} room={room} switches={switches} />
          <Button
            variant="ghost"
            size="sm"
            icon={List}
            onClick={onList}
            className="absolute -top-3 right-[max(0px,50%-20rem)]"
          >
            <span className="@max-lg:sr-only">Packages:</span>
            {packages.filter(switches.isOn).length} of {packages.length} on
          </Button>
        </>
      )}
      {error && !packages && (
        <p className="absolute inset-x-0 top-1/2 mt-10 text-center text-muted text-xs">
          Its packages did not load.{" "}
          <button type="button" className="link" onClick={() => refetch()}>
            Retry
          </button>
        </p>
      )}
    </div>
  );
}

/** Where the button that opens the list stands, from the centre. */
const listButton = (width: number, height: number) => ({
  x: Math.min(width / 2, 320) - 55,
  y: -height / 2,
  width: 110,
  height: 32,
});

function widthOf(text: string) {
  const pen = new OffscreenCanvas(0, 0).getContext("2d");
  if (pen) pen.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(pen?.measureText(text).width ?? 0) + 4;
}

type SkyProps = { packages: AgentPackage[]; room: DOMRectReadOnly; switches: Switches };

function Sky({ packages, room: { width, height }, switches }: SkyProps) {
  const [focused, setFocused] = useState<string>();
  const rings = useMemo(() => {
    const groups = byTrust(packages);
    const names = groups.map((group) => group.packages.map(({ title }) => widthOf(title)));
    const laid = layOut(names, width, height, listButton(width, height));
    return groups.map((group, index) => ({ ...group, rx: 0, ry: 0, stars: [], ...laid[index] }));
  }, [packages, width, height]);
  const current = packages.find(({ id }) => id === focused) ?? rings[0]?.packages[0];
  return (
    <div
      role="toolbar"
      aria-label="Constellation"
      onKeyDown={moveFocus}
      className="absolute top-1/2 left-1/2 duration-700 ease-out motion-safe:transition motion-safe:starting:scale-90 motion-safe:starting:opacity-0"
    >
      <div
        style={{ width: Math.min(width, 1.6 * height), height }}
        className="pointer-events-none absolute -translate-1/2 bg-radial-[closest-side] from-(--glow)/10 to-transparent"
      />
      <svg aria-hidden="true" className="absolute size-px overflow-visible" fill="none">
        {rings.map(({ trust, rx, ry, stars, packages }) => (
          <g key={trust}>
            <ellipse rx={rx} ry={ry} className="stroke-line-strong" strokeDasharray={DASHES[trust]} />
            {packages.map((each, index) => (
              <line
                key={each.id}
                x2={stars[index]?.x}
                y2={stars[index]?.y}
                className={clsx(
                  "stroke-(--glow) motion-safe:transition-opacity",
                  !switches.isOn(each) ? "opacity-0" : packages.length > CROWD ? "opacity-8" : "opacity-20",
                )}
              />
            ))}
          </g>
        ))}
      </svg>
      {rings.map(({ trust, ry, stars, packages }) => (
        <fieldset key={trust} aria-label={TRUST[trust].label}>
          <span
            style={{ top: -ry }}
            title={TRUST[trust].meaning}
            className="absolute -translate-1/2 whitespace-nowrap rounded-full bg-surface px-1.5 font-medium text-muted text-xs"
          >
            {TRUST[trust].label}
          </span>
          {packages.map((each, index) => {
            const place = stars[index];
            const focus = { current: each === current, onFocus: () => setFocused(each.id) };
            return place && <Star key={each.id} of={each} place={place} switches={switches} {...focus} />;
          })}
        </fieldset>
      ))}
    </div>
  );
}

/** The less trusted, the fainter. */
const DASHES = { built_in: undefined, installed: "5 4", project: "1.5 4" };

/** Left and right go round, and on into the next ring. Up goes outward, and down inward. */
function moveFocus(event: KeyboardEvent<HTMLElement>) {
  const { currentTarget: sky, target, key } = event;
  const stars = [...sky.querySelectorAll("button")];
  const rings = [...sky.querySelectorAll("fieldset")];
  const [star, ring] = [stars, rings].map((all) => all.findIndex((each) => each.contains(target as Node)));
  // Keys in a star's popover come here too, through React's tree.
  if (star === undefined || ring === undefined || star < 0) return;
  const firstIn = (step: number) => rings.at((ring + step) % rings.length)?.querySelector("button");
  const next = {
    ArrowRight: stars[(star + 1) % stars.length],
    ArrowLeft: stars.at(star - 1),
    ArrowUp: firstIn(1),
    ArrowDown: firstIn(-1),
    Home: stars[0],
    End: stars.at(-1),
  }[key];
  if (!next) return;
  event.preventDefault();
  next.focus();
}
