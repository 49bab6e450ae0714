import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { useId } from "react";
import type { ToolRow } from "@/api/schema";
import { Badge } from "@/ui/Badge";
import { Button } from "@/ui/Button";
import { Switch } from "@/ui/Switch";
import { Ticked } from "@/ui/Ticked";
import { SourcePicker } from "./SourcePicker";
import type { ToolChanges } from "./useToolChanges";

/** A shared name stays under its default source, so that a pick does not move its row. */
export const homeOf = ({ source, source_title, sources }: ToolRow) =>
  sources[0] ?? { name: source, title: source_title };

type ToolSourceProps = {
  agent: string;
  source: string;
  tools: ToolRow[];
  /** Null for those who may only look. */
  changes: ToolChanges | null;
  onReset: () => void;
};

/** The tools of one package. */
export function ToolSource({ agent, source, tools, changes, onReset }: ToolSourceProps) {
  const isOn = ({ name, granted }: ToolRow) => changes?.switches.get(name) ?? granted;
  const title = tools.map(homeOf)[0]?.title;
  const editable = tools.filter(({ state }) => state === "editable");
  const bulk = (on: boolean, label: string) => (
    <Button
      variant="ghost"
      size="sm"
      aria-label={`${label} in ${title}`}
      disabled={editable.every((tool) => isOn(tool) === on)}
      onClick={() =>
        changes?.change({ switches: Object.fromEntries(editable.map(({ name }) => [name, on])) })
      }
    >
      {label}
    </Button>
  );
  return (
    <div className="rounded-lg border">
      <div className="flex h-9 items-center gap-2 rounded-t-lg border-b bg-sunken pr-1 pl-3">
        <h3 className="truncate font-medium">{title}</h3>
        {source.startsWith("mcp:") && <Badge className="@max-md:hidden">MCP server</Badge>}
        <span className="flex-1 whitespace-nowrap text-muted text-xs tabular-nums">
          {tools.filter(isOn).length} of {tools.length} on
        </span>
        {changes && editable.length > 0 && (
          <div className="flex">
            {bulk(true, "All on")}
            {bulk(false, "All off")}
          </div>
        )}
      </div>
      <ul aria-label={title} className="divide-y">
        {tools.map((tool) => (
          <Row
            key={tool.name}
            agent={agent}
            tool={tool}
            on={isOn(tool)}
            changes={changes}
            onReset={onReset}
          />
        ))}
      </ul>
    </div>
  );
}

function obstacle({ state, layer }: ToolRow) {
  return {
    editable: null,
    permission_off: "Permission off",
    denied_above: `Denied by the ${layer}`,
    denied_by_wildcard: "Denied by a wildcard",
  }[state];
}

type RowProps = Pick<ToolSourceProps, "agent" | "changes" | "onReset"> & { tool: ToolRow; on: boolean };

function Row({ agent, tool, on, changes, onReset }: RowProps) {
  const reason = useId();
  const blocked = obstacle(tool);
  return (
    <li aria-label={tool.name} className="flex items-start gap-3 px-3 py-2">
      <div className="min-w-0 flex-1 space-y-0.5">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
          <code className={clsx("font-medium wrap-anywhere", !on && "text-muted")}>{tool.name}</code>
          {blocked && <Badge tone="warning">{blocked}</Badge>}
          <span id={reason} className="text-xs wrap-anywhere empty:hidden">
            {!tool.effective && on === tool.granted && tool.reason}
          </span>
          {changes && tool.state === "denied_by_wildcard" && (
            <button type="button" className="link text-xs" onClick={onReset}>
              Reset to inherited
            </button>
          )}
        </div>
        <details className="group text-muted text-xs">
          <summary className="flex cursor-pointer gap-1 hover:text-ink">
            <ChevronRight aria-hidden className="mt-0.5 size-3 shrink-0 group-open:rotate-90" />
            <span className="min-w-0 truncate wrap-anywhere group-open:whitespace-pre-line">
              <Ticked text={tool.description} />
            </span>
          </summary>
        </details>
        {tool.sources.length > 1 && <SourcePicker agent={agent} tool={tool} editable={changes !== null} />}
      </div>
      {changes ? (
        <Switch
          aria-label={tool.name}
          aria-describedby={reason}
          on={on}
          disabled={tool.state !== "editable"}
          onChange={(on) => changes.change({ switches: { [tool.name]: on } })}
        />
      ) : (
        <Badge tone={on ? "success" : "neutral"}>{on ? "On" : "Off"}</Badge>
      )}
    </li>
  );
}
