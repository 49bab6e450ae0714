import { clsx } from "clsx";
import { useState } from "react";
import { colourOf, iconOf } from "./identity";

export type Identity = { id: string; icon?: string | null; colour?: string | null; picture?: string | null };

const SIZES = {
  sm: "size-6 rounded-md",
  md: "size-8 rounded-lg",
  lg: "size-12 rounded-xl",
  xl: "size-20 rounded-2xl",
};

type AvatarProps = {
  agent: Identity;
  size?: keyof typeof SIZES;
  /** The address of a picture that is chosen but not yet saved. */
  preview?: string;
};

/** An agent's face, wherever it appears. It is decoration: put the name beside it, or on the control around it. */
export function AgentAvatar({ agent, size = "md", preview }: AvatarProps) {
  const [broken, setBroken] = useState<string>();
  const picture = preview ?? (agent.picture && `/api/v1/agents/${agent.id}/picture?version=${agent.picture}`);
  if (picture && picture !== broken) {
    return (
      <img
        src={picture}
        alt=""
        onError={() => setBroken(picture)}
        className={clsx("shrink-0 object-cover", SIZES[size])}
      />
    );
  }
  const Icon = iconOf(agent.icon);
  const colour = colourOf(agent.colour, agent.id);
  return (
    <span
      className={clsx("grid shrink-0 place-items-center", SIZES[size])}
      style={{
        background: `color-mix(in oklab, ${colour} 20%, var(--color-surface))`,
        color: `color-mix(in oklab, ${colour} 75%, var(--color-ink))`,
      }}
    >
      <Icon className="size-[56%]" />
    </span>
  );
}

export function PersonAvatar({ name }: { name: string }) {
  return (
    <span
      aria-hidden
      className="grid size-6 shrink-0 place-items-center rounded-full bg-line font-medium text-ink text-xs uppercase"
    >
      {[...name][0]}
    </span>
  );
}
