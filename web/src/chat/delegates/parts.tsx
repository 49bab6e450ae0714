/** What a delegate's card, its report and its row in the Delegates tab have in common. */

import { Link } from "@tanstack/react-router";
import type { ComponentProps } from "react";
import type { Delegate, Usage } from "@/api/schema";
import { linkToAgent } from "@/shell/places";
import { Button } from "@/ui/Button";
import { Tooltip } from "@/ui/Tooltip";
import type { Status } from "../cards/Card";
import { useStop } from "../queries";
import { useScene } from "../timeline/scene";
import { cost, counted, usageWords } from "../words";

export const MARKS: Record<Delegate["status"], Status> = {
  working: "running",
  waiting: "waiting",
  interrupted: "noted",
  done: "ok",
  stopped: "stopped",
  failed: "error",
  budget_spent: "stopped",
};

export function TranscriptLink({
  id,
  ...rest
}: { id: string } & Pick<ComponentProps<"a">, "className" | "children">) {
  return <Link {...linkToAgent(useScene().conversation.agent, id)} {...rest} />;
}

export function Spent({ steps, usage }: { steps: number; usage: Usage[] }) {
  const words = [counted(steps, "step"), cost(usage)].filter(Boolean).join(" · ");
  const text = "shrink-0 rounded text-muted text-xs";
  if (usage.length === 0) return <span className={text}>{words}</span>;
  return (
    <Tooltip label={usage.map((spent) => <p key={spent.model}>{usageWords(spent)}</p>)}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must reach its tooltip */}
      <span tabIndex={0} className={text}>
        {words}
      </span>
    </Tooltip>
  );
}

/** A foreground delegate stops with its parent, and has no Stop of its own. */
export function StopButton({ delegate }: { delegate: Delegate }) {
  const stop = useStop(delegate.id);
  if (!delegate.background || !delegate.can.includes("stop")) return null;
  return (
    <Button
      size="sm"
      aria-label={`Stop ${delegate.title}`}
      busy={stop.isPending}
      onClick={() => stop.mutate()}
      className="h-6!"
    >
      Stop
    </Button>
  );
}
