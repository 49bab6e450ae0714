import { useQuery } from "@tanstack/react-query";
import { Outlet } from "@tanstack/react-router";
import { Layers, Plus } from "lucide-react";
import { Suspense, useState } from "react";
import { decisionsQuery } from "@/api/queries";
import type { RunQueue } from "@/api/schema";
import { Guidance } from "@/computers/Guidance";
import { openOverlay } from "@/shell/overlays";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Empty, Loaded } from "@/ui/States";
import { Widget } from "@/ui/Widget";
import { Board } from "./Board";
import { History, useHistory } from "./History";
import { NotifyButton } from "./NotifyButton";
import { QueueControls } from "./QueueControls";
import { pausedWorkflowsQuery, queueQuery } from "./queries";
import { Sections } from "./Sections";

/** What is under way, above what has ended. The run that the URL names lies over it as a sheet. */
export function Runs() {
  const { project } = useSession();
  const queue = useQuery(queueQuery(project.id));
  const paused = useQuery(pausedWorkflowsQuery(project.id)).data ?? [];
  const decisions = useQuery(decisionsQuery).data ?? [];
  const outside = decisions.filter(
    (each) => each.requester?.kind === "client" && each.project === project.id,
  );
  const history = useHistory();
  // The first run leaves the queue a moment before the history has it.
  const [begun, setBegun] = useState(false);
  if (!begun && queue.data && !isIdle(queue.data)) setBegun(true);
  const assigns = project.can.includes("assign");
  const actions = (
    <>
      <NotifyButton />
      {assigns && (
        <Button variant="primary" icon={Plus} onClick={() => openOverlay("assign")} className="ml-1">
          Assign
        </Button>
      )}
    </>
  );
  return (
    <div className="relative flex min-w-0 flex-1">
      <Widget label="Runs" header={<Sections />} actions={actions}>
        <title>Runs · Workyard</title>
        <h1 className="sr-only">Runs</h1>
        <div className="flex flex-1 flex-col overflow-y-auto">
          <div className="mx-auto flex w-full max-w-7xl flex-1 flex-col gap-3 @2xl:px-6 p-3 @2xl:pb-6">
            <Loaded query={queue}>
              {(queue) => (
                <>
                  <QueueControls queue={queue} />
                  {assigns && <Guidance />}
                  {!begun && history.neverRan && paused.length + outside.length === 0 ? (
                    <FirstTime assigns={assigns} />
                  ) : (
                    <>
                      <Board queue={queue} paused={paused} outside={outside} />
                      <History {...history} />
                    </>
                  )}
                </>
              )}
            </Loaded>
          </div>
        </div>
      </Widget>
      <Suspense>
        <Outlet />
      </Suspense>
    </div>
  );
}

const isIdle = ({ needs_you, working, up_next }: RunQueue) =>
  needs_you.length + working.length + up_next.length === 0;

function FirstTime({ assigns }: { assigns: boolean }) {
  const action = assigns && <Button onClick={() => openOverlay("assign")}>Start the first run</Button>;
  return (
    <Empty icon={Layers} title="No runs yet" action={action}>
      {assigns
        ? "Hand a task to an agent and walk away. It asks here when it must, and you come back to every command it ran and every file it changed."
        : "When someone hands a task to an agent, you can follow it here."}
    </Empty>
  );
}
