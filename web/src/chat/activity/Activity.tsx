import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { lazy, Suspense, useMemo, useState } from "react";
import type { ConversationContext, QueuedMessage } from "@/api/schema";
import { Skeleton } from "@/ui/Spinner";
import { delegatesQuery } from "../delegates/queries";
import type { Row } from "../timeline/rows";
import { useScene } from "../timeline/scene";
import type { Log } from "../timeline/useLog";
import { countActions, digest } from "./digest";
import { messageQueueQuery } from "./queue";

const Panel = lazy(async () => ({ default: (await import("./Panel")).Panel }));
const EditQueued = lazy(async () => ({ default: (await import("./EditQueued")).EditQueued }));

export type Tab = "Changes" | "Actions" | "Todos" | "Queue" | "Delegates";
export type Contents = ReturnType<typeof useContents>;

type ActivityProps = { rows: Row[]; log: Log; context?: ConversationContext };

/** Changes & Actions: the strip above the composer. */
export function Activity(props: ActivityProps) {
  const contents = useContents(props);
  const tabs = tabsOf(contents, props.log.more);
  const [chosen, choose] = useState<Tab | "none">();
  // It outlives the panel, so that what was typed stays if the message is read meanwhile.
  const [editing, setEditing] = useState<QueuedMessage>();

  // The Queue opens by itself, to show where a message went, unless it was closed while it held some.
  const queued = contents.queued.length > 0;
  if (chosen === "none" && !queued) choose(undefined);
  const open = tabs.find(({ tab }) => tab === (chosen ?? "Queue"))?.tab;

  return (
    <>
      {tabs.length > 0 && (
        // The panel opens upwards, so the tabs stay put and a second click never lands on an approval.
        <section
          aria-label="Changes & Actions"
          className="flex min-h-7.5 flex-col-reverse overflow-hidden rounded-lg border"
        >
          <div className="flex flex-wrap gap-0.5 p-0.5">
            {tabs.map(({ tab, count, alert }) => (
              <button
                key={tab}
                type="button"
                aria-expanded={tab === open}
                onClick={() => choose(tab === open ? "none" : tab)}
                className="flex h-6 items-center gap-1 rounded-md px-1.5 @md:gap-1.5 @md:px-2 font-medium text-muted text-xs -outline-offset-2 pointer-coarse:h-8 hover:bg-hover hover:text-ink aria-expanded:bg-selected aria-expanded:text-ink"
              >
                {tab}{" "}
                <span className={clsx("font-normal tabular-nums empty:hidden", alert && "text-warning")}>
                  {count}
                  {alert && ` · ${alert}`}
                </span>
              </button>
            ))}
          </div>
          {open && (
            <section
              key={open}
              aria-label={open}
              // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard
              tabIndex={0}
              className={clsx(
                "overflow-y-auto overscroll-contain border-b -outline-offset-2",
                open === "Delegates" && isAsking(contents) ? "max-h-[52dvh]" : "max-h-[32dvh]",
              )}
            >
              <Suspense fallback={<Skeleton rows={1} />}>
                <Panel tab={open} contents={contents} log={props.log} onEdit={setEditing} />
              </Suspense>
            </section>
          )}
        </section>
      )}
      <Suspense>{editing && <EditQueued message={editing} onClose={() => setEditing(undefined)} />}</Suspense>
    </>
  );
}

function useContents({ rows, log, context }: ActivityProps) {
  const { conversation, cards } = useScene();
  const { id } = conversation;
  const digested = useMemo(() => digest(rows, cards), [rows, cards]);
  const delegates = useQuery({ ...delegatesQuery(id), enabled: digested.delegated || log.more }).data ?? [];
  const queue = useQuery(messageQueueQuery(id)).data ?? { messages: [], held: false };
  const inTimeline = ({ seq }: QueuedMessage) => rows.some(({ key }) => key === String(seq));
  return {
    ...digested,
    todos: digested.todos ?? context?.todos,
    goal: context?.goal,
    delegates,
    queue,
    queued: queue.messages.filter((message) => queue.held || !inTimeline(message)),
  };
}

const isAsking = ({ delegates }: Pick<Contents, "delegates">) => delegates.some(({ decision }) => decision);

/** Those with something to show. While older pages are unloaded, their changes and actions are unknown. */
function tabsOf(
  { files, unlisted, filed, actions, todos, goal, queue, queued, delegates }: Contents,
  more: boolean,
) {
  const atLeast = (count: number, partial: boolean) => (count > 0 ? `${count}${partial ? "+" : ""}` : "");
  const steps = todos?.steps ?? [];
  const done = steps.filter(({ status }) => status === "done").length;
  const asking = isAsking({ delegates });
  const tabs: { tab: Tab; shown: unknown; count: string | number; alert?: string | false }[] = [
    {
      tab: "Changes",
      shown: files.length || filed.length || unlisted || more,
      count: atLeast(files.length + filed.length, more || unlisted),
    },
    { tab: "Actions", shown: actions.length || more, count: atLeast(countActions(actions), more) },
    { tab: "Todos", shown: steps.length || goal, count: steps.length > 0 ? `${done}/${steps.length}` : "" },
    { tab: "Queue", shown: queued.length, count: queued.length, alert: queue.held && "held" },
    { tab: "Delegates", shown: delegates.length, count: delegates.length, alert: asking && "needs you" },
  ];
  return tabs.filter(({ shown }) => shown);
}
