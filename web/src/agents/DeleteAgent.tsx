import { reread } from "@/api/cache";
import { api } from "@/api/client";
import { stream } from "@/api/live";
import type { Agent } from "@/api/schema";
import { Confirm } from "@/ui/Dialog";
import { toast } from "@/ui/toast";

export function DeleteAgent({ agent, onClose }: { agent: Agent; onClose: () => void }) {
  async function remove() {
    // News of the deletion would have the widgets on screen ask again for what has gone.
    stream.close();
    try {
      await api.DELETE("/api/v1/agents/{agent}", { params: { path: { agent: agent.id } } });
      await reread({ predicate: ({ queryKey: [topic, of] }) => topic === "agents" && of !== agent.id });
      toast(`Deleted ${agent.name}.`);
    } finally {
      stream.connect();
    }
  }
  return (
    <Confirm title={`Delete ${agent.name}?`} action="Delete agent" onConfirm={remove} onClose={onClose}>
      Everyone’s conversations, runs and workflows with it, its memory and the files in its managed workspaces
      are deleted for good. A person’s own folders are left as they are.
    </Confirm>
  );
}
