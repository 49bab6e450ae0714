import { useQuery } from "@tanstack/react-query";
import { ArrowUp, Folder } from "lucide-react";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import type { ComputerDetails } from "@/api/schema";
import { Button, IconButton } from "@/ui/Button";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Loaded } from "@/ui/States";
import { counted } from "../words";
import type { Creation } from "./CloneDialog";

export function FolderDialog({
  busy,
  error,
  onCreate,
  onClose,
  paired,
}: Creation & { paired?: ComputerDetails }) {
  const allowed = paired?.report?.folders.map(({ path }) => path) ?? [];
  const [path, setPath] = useState(allowed[0] ?? "~");
  const [typed, setTyped] = useState<string>();
  const listing = useQuery({
    queryKey: ["fixed", "host folder", paired?.id, path],
    queryFn: () =>
      unwrap(api.GET("/api/v1/host-folders", { params: { query: { path, computer: paired?.id } } })),
    gcTime: 0,
  });
  const shown = typed ?? listing.data?.path ?? path;
  const parent = listing.data?.parent;
  function open(folder: string) {
    setPath(folder);
    setTyped(undefined);
  }
  return (
    <Dialog
      title="Choose a folder"
      unsaved={false}
      description={`The agent works on these files in place, on ${paired?.name ?? "the server’s computer"}.`}
      onClose={onClose}
    >
      <Form onSubmit={() => open(shown)} className="flex gap-2">
        <Input
          aria-label="Folder"
          spellCheck={false}
          value={shown}
          onChange={({ target }) => setTyped(target.value)}
        />
        <IconButton
          variant="secondary"
          icon={ArrowUp}
          label="Up one folder"
          disabled={!parent}
          onClick={() => parent && open(parent)}
        />
      </Form>
      {allowed.length > 1 && (
        <div className="flex flex-wrap gap-1">
          {allowed.map((folder) => (
            <Button key={folder} size="sm" title={folder} onClick={() => open(folder)}>
              {folder.split("/").at(-1) || folder}
            </Button>
          ))}
        </div>
      )}
      <div className="flex h-64 flex-col overflow-y-auto rounded-md border p-1">
        <Loaded query={listing}>
          {({ path, folders, total }) => (
            <>
              {folders.map((name) => (
                <button
                  key={name}
                  type="button"
                  onClick={() => open(`${path === "/" ? "" : path}/${name}`)}
                  className="flex h-8 shrink-0 items-center gap-2 rounded-md px-2 -outline-offset-2 hover:bg-hover"
                >
                  <Folder className="text-muted" />
                  <span className="truncate">{name}</span>
                </button>
              ))}
              {total === 0 && <p className="m-auto text-muted">No folders inside this one.</p>}
              {total > folders.length && (
                <p className="p-2 text-muted text-xs">
                  And {counted(total - folders.length, "more folder")}. Type a path to reach one.
                </p>
              )}
            </>
          )}
        </Loaded>
      </div>
      <DialogFoot
        error={error}
        busy={busy}
        onClick={() => onCreate({ folder: shown, computer: paired?.id })}
        onCancel={onClose}
      >
        Use this folder
      </DialogFoot>
    </Dialog>
  );
}
