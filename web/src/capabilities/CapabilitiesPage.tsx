import { useQuery } from "@tanstack/react-query";
import { useParams } from "@tanstack/react-router";
import { Skills } from "@/skills/Skills";
import { Loaded } from "@/ui/States";
import { Widget } from "@/ui/Widget";
import { InitScript } from "./InitScript";
import { capabilitiesQuery } from "./queries";

export function CapabilitiesPage() {
  const { agent } = useParams({ from: "/signed-in/shell/agents/$agent/capabilities" });
  const query = useQuery(capabilitiesQuery(agent));
  return (
    <Widget label="Capabilities" header={<h1 className="font-medium">Capabilities</h1>}>
      <Loaded query={query}>
        {(capabilities) => (
          <div className="overflow-y-auto p-4 @2xl:p-8">
            <div className="mx-auto max-w-3xl space-y-8">
              <Skills capabilities={capabilities} />
              <InitScript agent={capabilities.agent} />
            </div>
          </div>
        )}
      </Loaded>
    </Widget>
  );
}
