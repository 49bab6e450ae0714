import { useQuery } from "@tanstack/react-query";
import { api, unwrap } from "@/api/client";
import type { Grants as Lists } from "@/api/schema";
import { GrantLists } from "@/capabilities/GrantLists";
import { capabilitiesQuery } from "@/capabilities/queries";
import { useCurrentAgent } from "@/shell/places";
import { useSession } from "@/shell/session";
import { Loaded } from "@/ui/States";

export function Grants() {
  const { project } = useSession();
  const grants = useQuery({
    queryKey: ["agents", "grants of", project.id],
    queryFn: () =>
      unwrap(api.GET("/api/v1/projects/{project}/grants", { params: { path: { project: project.id } } })),
  });
  // Every agent has a row for each tool, so any of them will do for suggestions.
  const agent = useCurrentAgent()?.id ?? "";
  const tools = useQuery({ ...capabilitiesQuery(agent), enabled: Boolean(agent) }).data?.tools ?? [];
  const names: Partial<Record<Lists["scope"], [title: string, about: string]>> = {
    instance: ["Instance", "Everything on this server"],
    organization: ["Organization", "All its projects"],
    project: ["Project", `Every agent in ${project.name}`],
  };
  return (
    <div className="space-y-3">
      <div className="space-y-0.5">
        <h2 className="font-semibold text-lg">Tool grants</h2>
        <p className="text-muted">
          An agent has a tool only if the instance, the organization, the project and the agent all allow it,
          and none denies it. An agent’s own lists are on its Capabilities page.
        </p>
      </div>
      <Loaded query={grants}>
        {(scopes) =>
          scopes.map((each) => {
            const [title, about] = names[each.scope] ?? [each.scope];
            return <GrantLists key={each.id} title={title} about={about} grants={each} tools={tools} />;
          })
        }
      </Loaded>
    </div>
  );
}
