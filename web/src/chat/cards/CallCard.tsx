import type { CallRow } from "../timeline/rows";
import { useOpened, useScene } from "../timeline/scene";
import { Aftermath } from "./Aftermath";
import { Assumed } from "./Assumed";
import { Caption, Card, Mono } from "./Card";
import { describe, statusOf } from "./calls";
import { DecisionCard } from "./DecisionCard";
import { EditCard } from "./EditCard";
import { Facts, PullRequestLink } from "./Facts";
import { Pictures } from "./Pictures";
import { PlanCard } from "./PlanCard";
import { ShellCard } from "./ShellCard";

export function CallCard({ row }: { row: CallRow }) {
  const { call, asked, finished } = row;
  if (asked && (!asked.end || asked.request.subject.kind === "question"))
    return <DecisionCard key={asked.request.decision} asked={asked} call={call} init={row.init} />;
  if (finished?.details?.kind === "todos") return <PlanCard id={call.id} plan={finished.details} />;
  if (finished?.details?.kind === "assumption") return <Assumed {...finished.details} />;
  if (row.init || call.tool === "shell" || call.tool === "shell_job") return <ShellCard row={row} />;
  if (call.tool === "fs_write" || call.tool === "fs_edit") return <EditCard row={row} />;
  return <ToolCard row={row} />;
}

/** For a tool with no card of its own, and for a plan or a question that never got as far as being one. */
function ToolCard({ row }: { row: CallRow }) {
  const { conversation } = useScene();
  const [open, toggle] = useOpened(row.key);
  const { icon, verb, object, label } = describe(row.call, conversation.root);
  const result = row.finished?.outcome === "ok" ? row.finished : undefined;
  const git = result?.details?.kind === "git" ? result.details : undefined;
  const subject = row.asked?.request.subject ?? row.started?.subject;
  const facts = subject?.kind === "act" ? subject.facts : [];
  return (
    <Card
      label={label}
      icon={icon}
      status={statusOf(row, conversation)}
      open={open}
      onToggle={result || facts.length > 0 ? toggle : undefined}
      title={
        <span className={open ? "wrap-anywhere" : "block truncate"}>
          {git?.text ?? (
            <>
              {verb} <code className="text-xs">{object}</code>
            </>
          )}
        </span>
      }
    >
      {open && <Facts facts={facts} />}
      {open && result && <Mono>{result.text}</Mono>}
      {open && result && <Pictures images={result.images} className="p-3" />}
      {git?.url && (
        <Caption>
          <PullRequestLink url={git.url} />
        </Caption>
      )}
      <Aftermath row={row} />
    </Card>
  );
}
