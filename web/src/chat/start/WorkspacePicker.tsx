import { useMutation, useQuery } from "@tanstack/react-query";
import { Folder, FolderGit2, FolderOpen, Laptop } from "lucide-react";
import { lazy, Suspense, useMemo, useState } from "react";
import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { Agent, ComputerDetails, NewWorkspace, Workspace } from "@/api/schema";
import { usePaired } from "@/computers/queries";
import { workspacesQuery } from "@/files/queries";
import { useSession } from "@/shell/session";
import { Menu, MenuChoices, MenuItem, MenuLabel, MenuSeparator } from "@/ui/Menu";
import { Loaded } from "@/ui/States";
import { readStored, writeQuietly } from "@/ui/stored";
import { Chip } from "../composer/Chip";

const CloneDialog = lazy(async () => ({ default: (await import("./CloneDialog")).CloneDialog }));
const FolderDialog = lazy(async () => ({ default: (await import("./FolderDialog")).FolderDialog }));

/** The one that was last picked in this browser, for as long as it is among the recent ones. */
export function usePickedWorkspace(agent: Agent) {
  const key = `workspace.${useSession().me.person.id}.${agent.id}`;
  // Read once, so that a pick in another tab does not move this one's draft.
  const last = useMemo(() => readStored(key), [key]);
  const [picked, setPicked] = useState<Workspace>();
  const recent = useQuery(workspacesQuery(agent.id)).data;
  function pick(workspace: Workspace) {
    setPicked(workspace);
    writeQuietly(key, workspace.id);
  }
  return [picked ?? recent?.find(({ id }) => id === last), pick] as const;
}

type PickerProps = {
  agent: Agent;
  /** With none, it is the person's default workspace with that agent. */
  value?: Workspace;
  onChange: (workspace: Workspace) => void;
};

export function WorkspacePicker({ agent, value, onChange }: PickerProps) {
  const { operator } = useSession().me;
  const [asking, setAsking] = useState<"clone" | "folder" | ComputerDetails>();
  const params = { path: { agent: agent.id } };
  const recent = useQuery(workspacesQuery(agent.id));
  const create = useMutation({
    mutationFn: (body: NewWorkspace) =>
      unwrap(api.POST("/api/v1/agents/{agent}/workspaces", { params, body })),
    onSuccess: () => refresh("workspaces"),
    meta: { inline: true },
  });
  const onClose = () => {
    setAsking(undefined);
    create.reset();
  };
  const creation = {
    busy: create.isPending,
    error: create.error,
    onClose,
    onCreate: (body: NewWorkspace) =>
      create.mutate(body, {
        onSuccess(created) {
          onChange(created);
          onClose();
        },
      }),
  };
  const shown = value ?? recent.data?.find((workspace) => workspace.default);
  const name = shown?.name ?? "Default workspace";
  return (
    <>
      <Menu
        trigger={
          <Chip icon={Folder} aria-label={`Workspace: ${name}`}>
            {name}
          </Chip>
        }
      >
        <MenuItem icon={FolderGit2} onSelect={() => setAsking("clone")}>
          Clone a repository…
        </MenuItem>
        {operator && (
          <MenuItem icon={FolderOpen} onSelect={() => setAsking("folder")}>
            Choose a folder…
          </MenuItem>
        )}
        <PairedFolders onSelect={setAsking} />
        <MenuSeparator />
        <MenuLabel>Recent workspaces</MenuLabel>
        <Loaded query={recent}>
          {(workspaces) => (
            <div className="wrap-anywhere">
              <MenuChoices
                value={shown?.id ?? ""}
                onChange={(picked) => workspaces.filter(({ id }) => id === picked).forEach(onChange)}
                options={workspaces.map(({ id, name, root, managed, computer }) => ({
                  value: id,
                  label: name,
                  hint: `${managed ? "Kept by Workyard" : root}${computer.kind === "server" ? "" : `, on ${computer.name}`}`,
                }))}
              />
            </div>
          )}
        </Loaded>
      </Menu>
      <Suspense>
        {asking === "clone" && <CloneDialog {...creation} />}
        {asking === "folder" && <FolderDialog {...creation} />}
        {typeof asking === "object" && <FolderDialog {...creation} paired={asking} />}
      </Suspense>
    </>
  );
}

function PairedFolders({ onSelect }: { onSelect: (computer: ComputerDetails) => void }) {
  return usePaired()?.map((computer) => (
    <MenuItem key={computer.id} icon={Laptop} onSelect={() => onSelect(computer)}>
      Choose a folder on {computer.name}…
    </MenuItem>
  ));
}
