import { useMutation, useQuery } from "@tanstack/react-query";
import { Link, useNavigate } from "@tanstack/react-router";
import { Eye } from "lucide-react";
import { useEffect, useState } from "react";
import { cache, refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import { stream } from "@/api/live";
import { platformQuery } from "@/api/queries";
import type { Access, Agent, OptionsOutput, Workspace } from "@/api/schema";
import { SignInNote } from "@/engines/SignInNote";
import { useFirstSwitches } from "@/packages/useFirstSwitches";
import { ModelPicker } from "@/setup/ModelPicker";
import { bareName, type ModelChoice, modelsQuery } from "@/setup/models";
import { linkToAgent } from "@/shell/places";
import { useSession } from "@/shell/session";
import { noteBegun } from "@/surfaces/host";
import { buttonClass } from "@/ui/Button";
import { Notice } from "@/ui/Notice";
import { Empty } from "@/ui/States";
import { accessOptions, DEFAULT_ACCESS } from "../access";
import { Composer } from "../composer/Composer";
import type { Outgoing } from "../composer/contract";
import { keptDraft } from "../composer/drafts";
import { type Guard, GuardChip } from "../composer/GuardChip";
import { modelOptions } from "../composer/model";
import { useFirstCommands } from "../context/commands";
import { loadConversationView } from "../later";
import { conversationsQuery, seed, tailQuery } from "../queries";
import { ConversationLinks } from "../tabs/ConversationLinks";
import { AccessPicker } from "./AccessPicker";
import { usePickedWorkspace, WorkspacePicker } from "./WorkspacePicker";

const RECENT = 4;

export function NewConversation({ agent }: { agent: Agent }) {
  const recent = useQuery(conversationsQuery(agent.project, agent.id)).data ?? [];
  if (!agent.can.includes("use")) {
    return (
      <Empty icon={Eye} title={`You can’t chat with ${agent.name}`}>
        Your role lets you see this agent, and follow the conversations that you are invited to.
      </Empty>
    );
  }
  return (
    <div className="overflow-y-auto">
      <div className="mx-auto max-w-2xl space-y-2 px-3 pt-4 pb-6 @lg:px-4 @lg:pt-[5vh]">
        <FirstMessage agent={agent} />
        {recent.length > 0 && (
          <section aria-label="Recent conversations" className="pt-8">
            <h3 className="px-2 pb-1 text-muted text-xs">Recent</h3>
            <ConversationLinks conversations={recent.slice(0, RECENT)} />
          </section>
        )}
      </div>
    </div>
  );
}

function FirstMessage({ agent }: { agent: Agent }) {
  const navigate = useNavigate();
  const platform = useQuery(platformQuery).data;
  const [workspace, setWorkspace] = usePickedWorkspace(agent);
  const [chosenAccess, setAccess] = useState<Partial<Access>>({});
  const [chosenGuard, setGuard] = useState<Guard>();
  const [model, setModel] = useState<ModelChoice | null>(null);
  const saved = useFolderDefaults(workspace);
  const access = { ...DEFAULT_ACCESS, ...accessIn(saved), ...chosenAccess };
  const guard = chosenGuard ?? saved?.guard ?? agent.guard ?? platform?.guard;
  const models = useQuery(modelsQuery).data;
  const fallback = agent.model ?? models?.default;
  const inherited = saved?.engine ?? saved?.model ?? (fallback && bareName(fallback));
  const engine = model ? model.engine : saved?.engine || saved?.model ? saved.engine : fallback?.engine;
  const computer = workspace?.computer.id ?? "server";
  const params = { path: { agent: agent.id } };
  const drafting = keptDraft(useSession().me.person.id, agent.id).content.useValue() !== "nothing";
  useEffect(() => void (drafting && loadConversationView()), [drafting]);

  const remember = useMutation({
    mutationFn: (guard: Guard) => unwrap(api.PATCH("/api/v1/agents/{agent}", { params, body: { guard } })),
    onSuccess: () => refresh("agents"),
  });
  function pickGuard(picked: Guard) {
    setGuard(picked);
    if (agent.can.includes("edit")) remember.mutate(picked);
  }
  const { packages, listPackages, constellation } = useFirstSwitches(agent, workspace?.id);
  const off = Object.entries({ ...saved?.packages, ...packages }).flatMap(([id, on]) => (on ? [] : id));
  const commands = useFirstCommands(agent.id, { setGuard: pickGuard, setModel, listPackages });
  async function start(message: Outgoing) {
    // The access is sent whole, so that it starts with what was on screen.
    const body = {
      ...message,
      surface_host: stream.host,
      workspace: workspace?.id,
      options: { ...accessOptions(access), ...modelOptions(model), guard, packages },
    };
    const started = await unwrap(api.POST("/api/v1/agents/{agent}/conversations", { params, body }));
    seed(started);
    noteBegun(started.id);
    // With its events at hand, the next composer is there for the very next key.
    await cache.prefetchQuery(tailQuery(started.id));
    await navigate(linkToAgent(agent.id, started.id));
    return started.id;
  }
  return (
    <>
      {constellation}
      <h2 className="pb-3 text-center font-semibold text-xl wrap-anywhere">What should {agent.name} do?</h2>
      <Notice
        tone="warning"
        actions={
          <Link to="/setup" className={buttonClass({ size: "sm" })}>
            Set up a model
          </Link>
        }
      >
        {models?.options.length === 0 &&
          !inherited &&
          !model &&
          `${agent.name} has no model to think with yet.`}
      </Notice>
      <Composer
        place={{ agent: agent.id, workspace: workspace?.id, off }}
        placeholder="Describe a task, or ask a question"
        onSend={start}
        picked={modelOptions(model)}
        commands={commands}
      >
        {guard && <GuardChip agent={agent} value={guard} onChange={pickGuard} />}
        <ModelPicker
          compact
          computer={computer}
          value={model}
          onChange={setModel}
          inherit={inherited ? `Default (${inherited})` : undefined}
        />
      </Composer>
      <div className="flex flex-wrap gap-0.5 px-1.5">
        <WorkspacePicker agent={agent} value={workspace} onChange={setWorkspace} />
        <AccessPicker value={access} onChange={(part) => setAccess({ ...chosenAccess, ...part })} />
      </div>
      <SignInNote engine={engine} className="px-3.5" />
    </>
  );
}

/** What the operator saved for a folder with `workyard defaults`. */
function useFolderDefaults(workspace: Workspace | undefined) {
  const { me, project } = useSession();
  const params = { path: { project: project.id }, query: { folder: workspace?.root ?? "" } };
  return useQuery({
    queryKey: ["workspaces", "defaults", params],
    queryFn: () => unwrap(api.GET("/api/v1/projects/{project}/folder-defaults", { params })),
    enabled: me.operator && workspace?.computer.kind === "server",
  }).data;
}

function accessIn(saved?: OptionsOutput): Partial<Access> {
  const options = { ...saved, profile: saved?.access_profile ?? null };
  return Object.fromEntries(
    Object.entries(options).filter(([name, value]) => name in DEFAULT_ACCESS && value !== null),
  );
}
