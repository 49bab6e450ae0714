import { Link } from "@tanstack/react-router";
import { linkToRun } from "@/runs/place";
import { Caption } from "./Card";
import type { CallProps } from "./calls";
import { ToolCard } from "./ToolCard";

export function AssignCard({ row, words }: CallProps) {
  const details = row.finished?.details;
  const run = details?.kind === "run" && details.run;
  return (
    <ToolCard row={row} words={words}>
      {run && (
        <Caption>
          <Link {...linkToRun(run)} className="link">
            Open the run
          </Link>
        </Caption>
      )}
    </ToolCard>
  );
}
