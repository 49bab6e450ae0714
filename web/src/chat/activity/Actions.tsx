import { Mark } from "../cards/Card";
import { statusOf } from "../cards/calls";
import { describe } from "../cards/declared";
import { Exact } from "../cards/Exact";
import { CallsSoFar, CallTally } from "../delegates/CallTally";
import type { CallRow } from "../timeline/rows";
import { useScene } from "../timeline/scene";
import { oneLine } from "../words";
import { LINE, Listed } from "./Listed";

/** Latest first. */
export function Actions({ actions }: { actions: CallRow[] }) {
  return (
    <Listed items={actions.toReversed()}>
      {(row) => (
        <li key={row.key}>
          <Action row={row} />
          {row.finished?.details?.kind === "delegate" && <CallTally calls={row.finished.details.calls} />}
          {row.delegate && !row.finished && <CallsSoFar delegate={row.delegate.delegate} />}
        </li>
      )}
    </Listed>
  );
}

/** A call in one line, which leads to its card. */
export function Action({ row }: { row: CallRow }) {
  const { conversation, sought } = useScene();
  const { icon: Icon, verb, object } = describe(row, conversation.root);
  return (
    <button type="button" title="Go to its card" onClick={() => sought.set(row.key)} className={LINE}>
      <Icon className="text-muted" />
      <span className="min-w-0 flex-1 truncate">
        {verb}{" "}
        <code className="text-xs">
          <Exact text={oneLine(object.slice(0, 200))} />
        </code>
      </span>
      <Mark status={statusOf(row, conversation)} />
    </button>
  );
}
