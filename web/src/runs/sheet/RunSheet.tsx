import { useQuery } from "@tanstack/react-query";
import { useNavigate, useParams } from "@tanstack/react-router";
import { Sheet } from "@/ui/Sheet";
import { Loaded } from "@/ui/States";
import { runQuery } from "../queries";
import { Review } from "../review/Review";

export function RunSheet() {
  const id = useParams({ from: "/signed-in/shell/runs/$run" }).run;
  const run = useQuery(runQuery(id));
  const navigate = useNavigate();
  return (
    <Sheet name="run" title={run.data?.title ?? "Run"} onClose={() => navigate({ to: "/runs" })}>
      <div className="flex min-h-0 flex-1 flex-col overflow-y-auto">
        <Loaded query={run}>{(run) => <Review run={run} />}</Loaded>
      </div>
    </Sheet>
  );
}
