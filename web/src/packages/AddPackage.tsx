import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { refresh } from "@/api/cache";
import { api, bytes, unwrap } from "@/api/client";
import { agentsQuery } from "@/api/queries";
import type { ProjectPackage } from "@/api/schema";
import { workspacesQuery } from "@/files/queries";
import { useCurrentAgent } from "@/shell/places";
import { useSession } from "@/shell/session";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Checkbox, Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Select } from "@/ui/Select";
import { Tabs } from "@/ui/Tabs";

const WAYS = [
  { value: "workspace", label: "From a workspace" },
  { value: "zip", label: "Zip file" },
  { value: "install", label: "Install" },
] as const;

/** The server takes no larger file. */
const MAX_ZIP_MB = 20;

type AddPackageProps = { onAdded: (added: ProjectPackage) => void; onClose: () => void };

export function AddPackage({ onAdded, onClose }: AddPackageProps) {
  const { me, project } = useSession();
  const [way, setWay] = useState<(typeof WAYS)[number]["value"]>("workspace");
  const [workspace, setWorkspace] = useState("");
  const [path, setPath] = useState("");
  const [zip, setZip] = useState<File>();
  const [replace, setReplace] = useState(false);
  const params = { path: { project: project.id } };
  function send() {
    if (way === "workspace")
      return api.POST("/api/v1/projects/{project}/packages", {
        params,
        body: { workspace, path: path.trim() },
      });
    if (way === "install")
      return api.POST("/api/v1/projects/{project}/packages/install", {
        params,
        body: { folder: path.trim() },
      });
    if (!zip || zip.size > MAX_ZIP_MB * 1e6)
      throw new Error(`Choose a zip file of at most ${MAX_ZIP_MB} MB.`);
    return api.POST("/api/v1/projects/{project}/packages/upload", {
      params: { ...params, query: { replace } },
      ...bytes(zip),
    });
  }
  const add = useMutation({
    mutationFn: async () => unwrap(send()),
    onSuccess: () => refresh("packages"),
    meta: { inline: true },
  });
  function onSuccess(added: ProjectPackage) {
    onClose();
    onAdded(added);
  }
  function switchTo(next: typeof way) {
    setWay(next);
    setZip(undefined);
    if (add.isError) add.reset();
  }
  const folder = {
    value: path,
    onChange: ({ target }: { target: HTMLInputElement }) => setPath(target.value),
  };
  return (
    <Dialog
      title="Add a package"
      description="Workyard keeps a copy, which no agent can edit."
      onClose={onClose}
    >
      <Tabs label="Where it is" value={way} onChange={switchTo} tabs={me.operator ? WAYS : WAYS.slice(0, -1)}>
        <Form onSubmit={() => add.mutate(undefined, { onSuccess })} className="flex flex-col gap-4">
          {way === "workspace" && (
            <>
              <WorkspaceFields value={workspace} onChange={setWorkspace} />
              <Field label="Folder" hint="It holds workyard.toml. Empty means the workspace itself.">
                <Input placeholder="packages/reports" autoCapitalize="off" {...folder} />
              </Field>
            </>
          )}
          {way === "zip" && (
            <>
              <Field label="File" hint="With workyard.toml at its top, or in the one folder that is there.">
                <Input
                  required
                  type="file"
                  accept=".zip"
                  onChange={({ target }) => setZip(target.files?.[0])}
                  className="file:mr-3 file:h-full file:font-medium file:text-accent"
                />
              </Field>
              <Checkbox
                label="Replace the project’s package of that name"
                checked={replace}
                onChange={({ target }) => setReplace(target.checked)}
              />
            </>
          )}
          {way === "install" && (
            <>
              <Field label="Folder on the server" hint="The one that holds workyard.toml.">
                <Input required placeholder="/opt/packages/reports" autoCapitalize="off" {...folder} />
              </Field>
              <Notice tone="warning">
                Every project gets it, and its commands run on the server with no sandbox.
              </Notice>
            </>
          )}
          <Notice className="whitespace-pre-wrap">{add.error?.message}</Notice>
          <DialogFoot busy={add.isPending} onCancel={onClose}>
            {way === "install" ? "Install" : "Add"}
          </DialogFoot>
        </Form>
      </Tabs>
    </Dialog>
  );
}

/** A person's workspaces are listed agent by agent. */
function WorkspaceFields({ value, onChange }: { value: string; onChange: (workspace: string) => void }) {
  const agents = useQuery(agentsQuery(useSession().project.id)).data ?? [];
  const current = useCurrentAgent();
  const [agent = current?.id ?? "", setAgent] = useState<string>();
  const { data: workspaces, error } = useQuery({ ...workspacesQuery(agent), enabled: agent !== "" });
  const shown = (workspaces?.find(({ id }) => id === value) ?? workspaces?.[0])?.id ?? "";
  useEffect(() => onChange(shown), [shown, onChange]);
  const option = ({ id, name }: { id: string; name: string }) => ({ value: id, label: name });
  return (
    <div className="grid grid-cols-2 gap-2">
      <Field label="Agent">
        <Select value={agent} onChange={setAgent} options={agents.map(option)} />
      </Field>
      <Field label="Workspace" error={error?.message}>
        <Select required value={shown} onChange={onChange} options={workspaces?.map(option) ?? []} />
      </Field>
    </div>
  );
}
