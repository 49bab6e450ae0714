import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CatchBoundary, useNavigate, useParams, useSearch } from "@tanstack/react-router";
import { ArrowLeft } from "lucide-react";
import { useEffect } from "react";
import { isGone } from "@/api/client";
import type { Capabilities } from "@/api/schema";
import { parsePlace } from "@/files/place";
import { Section } from "@/settings/parts";
import { Missing } from "@/shell/Missing";
import { useLinkBack } from "@/shell/places";
import { chooseProject } from "@/shell/session";
import { Skills } from "@/skills/Skills";
import { IconButton } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Failed, Loaded } from "@/ui/States";
import { Widget } from "@/ui/Widget";
import { InitScript } from "./InitScript";
import { PermissionsSummary } from "./PermissionsSummary";
import { capabilitiesQuery } from "./queries";
import { Tools } from "./Tools";
import { WorkspaceChooser } from "./WorkspaceChooser";

export function CapabilitiesPage() {
  const { agent } = useParams({ from: "/signed-in/shell/agents/$agent/capabilities" });
  const { workspace } = parsePlace(useSearch({ strict: false }));
  return <Page key={agent} agent={agent} workspace={workspace} />;
}

function Page({ agent, workspace }: { agent: string; workspace?: string }) {
  const navigate = useNavigate();
  const linkBack = useLinkBack();
  const query = useQuery({ ...capabilitiesQuery(agent, workspace), placeholderData: keepPreviousData });
  const { name, project } = query.data?.agent ?? {};
  useEffect(() => {
    if (project) chooseProject(project);
  }, [project]);

  if (isGone(query.error)) return <Missing what={workspace ? "agent or workspace" : "agent"} />;
  const header = (
    <>
      <IconButton
        icon={ArrowLeft}
        label="Back to chat"
        className="-ml-1.5"
        onClick={() => navigate(linkBack(agent, "chat"))}
      />
      <h1 className="truncate font-medium">
        Capabilities <span className="ml-1 font-normal text-muted">{name}</span>
      </h1>
    </>
  );
  const chooser = query.data && <WorkspaceChooser agent={agent} workspace={workspace} />;
  return (
    <Widget label="Capabilities" header={header} actions={chooser}>
      <title>Capabilities · Workyard</title>
      <Loaded query={query}>{(capabilities) => <Sections capabilities={capabilities} />}</Loaded>
    </Widget>
  );
}

function Sections({ capabilities }: { capabilities: Capabilities }) {
  return (
    <div className="relative overflow-y-auto p-4 @2xl:p-8">
      <div className="mx-auto max-w-3xl space-y-8">
        <Notice tone="neutral">
          {!capabilities.agent.can.includes("edit") &&
            "Only this agent’s creator, its assignees and managers can change what it can do."}
        </Notice>
        <Tools capabilities={capabilities} />
        <PermissionsSummary capabilities={capabilities} />
        <CatchBoundary getResetKey={() => JSON.stringify(capabilities.skills)} errorComponent={SkillsFailed}>
          <Skills capabilities={capabilities} />
        </CatchBoundary>
        <InitScript agent={capabilities.agent} />
      </div>
    </div>
  );
}

function SkillsFailed({ error, reset }: { error: unknown; reset: () => void }) {
  return (
    <Section title="Skills">
      <Failed error={error as Error} onRetry={reset} />
    </Section>
  );
}
