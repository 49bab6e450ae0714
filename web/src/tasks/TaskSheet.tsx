import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Play, SearchX, Trash2 } from "lucide-react";
import { useEffect, useState } from "react";
import { api, isGone } from "@/api/client";
import type { Task } from "@/api/schema";
import { AssignDialog } from "@/runs/assign/AssignDialog";
import { QuickAssign } from "@/runs/assign/QuickAssign";
import { RunRow } from "@/runs/RunRow";
import { chooseProject } from "@/shell/session";
import { Button, IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { More } from "@/ui/More";
import { Sheet } from "@/ui/Sheet";
import { Empty, Loaded } from "@/ui/States";
import { Attachments, DropZone, useAttach } from "./Attachments";
import { Properties, Title } from "./Heading";
import { Links } from "./Links";
import { Page } from "./Page";
import { BOX, Part } from "./parts";
import { atTask, refreshTasks, runsQuery, taskQuery } from "./queries";
import { Skills } from "./Skills";

export function TaskSheet({ id }: { id: string }) {
  const query = useQuery(taskQuery(id));
  const navigate = useNavigate();
  const gone = isGone(query.error);
  const project = query.data?.project;
  useEffect(() => void (project && chooseProject(project)), [project]);
  return (
    <Sheet name="task" title="Task" onClose={() => navigate({ to: "/tasks" })}>
      {gone ? (
        <Empty icon={SearchX} title="There is no such task">
          It may have been deleted, or belong to a project that you are not in.
        </Empty>
      ) : (
        <Loaded query={query}>{(task) => <Body task={task} />}</Loaded>
      )}
    </Sheet>
  );
}

function Body({ task }: { task: Task }) {
  const [assigning, setAssigning] = useState(false);
  const attach = useAttach(task);
  return (
    <DropZone onDrop={task.can.includes("edit") ? attach.send : undefined}>
      <div className="mx-auto flex max-w-3xl flex-col gap-6 @2xl:px-6 p-4 pb-10">
        <div className="flex flex-col gap-4">
          <Title task={task} />
          <Properties task={task} />
          {task.can.includes("assign") && (
            <div className="flex flex-wrap gap-2">
              <Button variant="primary" icon={Play} onClick={() => setAssigning(true)}>
                Assign…
              </Button>
              <QuickAssign task={task.id} />
              {task.can.includes("delete") && <Delete task={task} />}
            </div>
          )}
        </div>
        <Page task={task} />
        <Links task={task} />
        <Skills task={task} />
        <Attachments task={task} attach={attach} />
        <Runs task={task} />
      </div>
      {assigning && <AssignDialog task={task.id} onClose={() => setAssigning(false)} />}
    </DropZone>
  );
}

function Delete({ task }: { task: Task }) {
  const navigate = useNavigate();
  const [asking, setAsking] = useState(false);
  const remove = async () => {
    await api.DELETE("/api/v1/tasks/{task}", atTask(task.id));
    await navigate({ to: "/tasks" });
    await refreshTasks();
  };
  return (
    <>
      <IconButton icon={Trash2} label="Delete task" onClick={() => setAsking(true)} className="ml-auto" />
      {asking && (
        <Confirm
          title="Delete this task?"
          action="Delete task"
          onConfirm={remove}
          onClose={() => setAsking(false)}
        >
          “{task.title}” goes for good, with its attachments, its runs and their checkouts. A run that is
          under way is stopped. Your own folders are left alone.
        </Confirm>
      )}
    </>
  );
}

function Runs({ task }: { task: Task }) {
  const query = useInfiniteQuery(runsQuery(task));
  return (
    <Part label="Runs">
      <Loaded query={query} empty={<p className="text-muted">None yet. Assigning the task starts one.</p>}>
        {(runs) => (
          <ul className={BOX}>
            {runs.map((run) => (
              <li key={run.id}>
                <RunRow run={run} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <More query={query} />
    </Part>
  );
}
