import { useMutation, useQuery } from "@tanstack/react-query";
import { CornerLeftUp, FileText, Folder, type LucideIcon } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { refresh } from "@/api/cache";
import { api } from "@/api/client";
import type { Workspace } from "@/api/schema";
import { folderQuery, workspacesQuery } from "@/files/queries";
import { formatSize } from "@/files/sizes";
import { Dialog } from "@/ui/Dialog";
import { Field } from "@/ui/Field";
import { Notice } from "@/ui/Notice";
import { Select } from "@/ui/Select";
import { Loaded } from "@/ui/States";

type Props = { agent: string; onClose: () => void };

export function PinFromWorkspace({ agent, onClose }: Props) {
  const workspaces = useQuery(workspacesQuery(agent));
  return (
    <Dialog
      title="Pin a file"
      description="Later changes to the file do not reach the copy."
      onClose={onClose}
    >
      <Loaded query={workspaces} empty={<p className="text-muted">You have no workspace with this agent.</p>}>
        {(workspaces) => <Chooser agent={agent} workspaces={workspaces} onClose={onClose} />}
      </Loaded>
    </Dialog>
  );
}

function Chooser({ agent, workspaces, onClose }: Props & { workspaces: Workspace[] }) {
  const [{ workspace, folder }, go] = useState({ workspace: workspaces[0]?.id ?? "", folder: "" });
  const listing = useQuery(folderQuery(workspace, folder));
  const pin = useMutation({
    meta: { inline: true },
    async mutationFn(path: string) {
      const params = { path: { agent } };
      await api.POST("/api/v1/agents/{agent}/pins/from-workspace", { params, body: { workspace, path } });
      await refresh("agents");
    },
    onSuccess: onClose,
  });
  return (
    <>
      <Field label="Workspace">
        <Select
          value={workspace}
          onChange={(workspace) => go({ workspace, folder: "" })}
          options={workspaces.map(({ id, name }) => ({ value: id, label: name }))}
        />
      </Field>
      <div className="flex h-64 flex-col overflow-y-auto rounded-lg border p-1">
        {folder && (
          <Row
            icon={CornerLeftUp}
            name={`Up from ${folder}`}
            onClick={() => go({ workspace, folder: folder.split("/").slice(0, -1).join("/") })}
          />
        )}
        <Loaded query={listing}>
          {({ entries }) =>
            entries.length === 0 ? (
              <p className="m-auto text-muted">This folder is empty.</p>
            ) : (
              entries.map(({ name, path, kind, bytes }) =>
                kind === "folder" ? (
                  <Row key={path} icon={Folder} name={name} onClick={() => go({ workspace, folder: path })} />
                ) : (
                  <Row
                    key={path}
                    icon={FileText}
                    name={name}
                    size={bytes}
                    disabled={pin.isPending}
                    onClick={() => pin.mutate(path)}
                  />
                ),
              )
            )
          }
        </Loaded>
      </div>
      <Notice>{pin.error?.message}</Notice>
    </>
  );
}

type RowProps = ComponentProps<"button"> & { icon: LucideIcon; name: string; size?: number };

function Row({ icon: Icon, name, size, ...rest }: RowProps) {
  return (
    <button
      type="button"
      {...rest}
      className="flex h-8 shrink-0 items-center gap-2 rounded-md px-2 text-left hover:bg-hover"
    >
      <Icon className="text-muted" />
      <span className="flex-1 truncate">{name}</span>
      {size !== undefined && <span className="text-muted text-xs">{formatSize(size)}</span>}
    </button>
  );
}
