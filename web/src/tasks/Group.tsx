import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import type { TaskSummary } from "@/api/schema";
import { useSession } from "@/shell/session";
import { Ago } from "@/ui/Ago";
import { Badge } from "@/ui/Badge";
import { More } from "@/ui/More";
import { Loaded } from "@/ui/States";
import { tasksQuery } from "./queries";
import { STATUSES, type Status, StatusMark, TIER_LABELS } from "./Status";

type GroupProps = { status: Status; search: string };

/** The tasks in one status. Those that are over stay folded, unless they are searched for. */
export function Group({ status, count, search }: GroupProps & { count: number }) {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? (Boolean(search) || !["done", "cancelled"].includes(status));
  const { label } = STATUSES[status];
  return (
    <section aria-label={label}>
      <h2 className="sticky top-0 border-b bg-sunken">
        <button
          type="button"
          aria-expanded={open}
          onClick={() => setChosen(!open)}
          className="flex h-8 w-full items-center gap-2.5 px-3 font-medium -outline-offset-2 hover:bg-hover"
        >
          <ChevronRight className={clsx("text-muted", open && "rotate-90")} />
          {label}
          <span className="font-normal text-muted tabular-nums">{count.toLocaleString()}</span>
        </button>
      </h2>
      {open && <Rows status={status} search={search} />}
    </section>
  );
}

function Rows({ status, search }: GroupProps) {
  const query = useInfiniteQuery(tasksQuery(useSession().project.id, { status, search }));
  return (
    <>
      <Loaded query={query}>
        {(tasks) => (
          <ul>
            {tasks.map((task) => (
              <li key={task.id} className="border-b">
                <Row task={task} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <More query={query} className="border-b" />
    </>
  );
}

function Row({ task }: { task: TaskSummary }) {
  return (
    <Link
      to="/tasks/$task"
      params={{ task: task.id }}
      className="flex h-9 pointer-coarse:h-11 scroll-mt-8 items-center gap-2.5 px-3 -outline-offset-2 hover:bg-hover aria-[current]:bg-selected"
    >
      <StatusMark status={task.status} />
      <span className="truncate">{task.title}</span>
      {task.tier !== "medium" && <Badge className="@max-lg:hidden">{TIER_LABELS[task.tier]}</Badge>}
      <span className="ml-auto flex shrink-0 gap-4 text-muted text-xs tabular-nums">
        <span className="@max-lg:hidden max-w-40 truncate">{task.owner_name}</span>
        <span className="@lg:w-22 text-right">
          <Ago at={task.created_at} />
        </span>
      </span>
    </Link>
  );
}
