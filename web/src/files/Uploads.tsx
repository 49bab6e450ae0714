import { Upload } from "lucide-react";
import { type DragEvent, type ReactNode, useRef, useState } from "react";
import type { Workspace } from "@/api/schema";
import { Button } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Notice } from "@/ui/Notice";
import { toast } from "@/ui/toast";
import { formatSize, MAX_UPLOAD_BYTES } from "./sizes";
import { useUpload } from "./useUpload";

type UploadsProps = { workspace: Workspace; folder: string; children: ReactNode };

/** Around a folder's list: takes files by a drop, or by the button under it. */
export function Uploads({ workspace, folder, children }: UploadsProps) {
  const input = useRef<HTMLInputElement>(null);
  const [over, setOver] = useState(false);
  const upload = useUpload(workspace.id);
  const [problems, setProblems] = useState<string[]>([]);
  const [asking, setAsking] = useState<{ folder: string; files: File[] }>();
  const send = (files: File[]) =>
    upload.mutate(
      { folder, files },
      {
        onSuccess({ problems, clashes }) {
          setProblems(problems);
          if (clashes.length > 0) setAsking({ folder, files: clashes });
        },
      },
    );
  const replace = async (batch: NonNullable<typeof asking>) => {
    const result = await upload.mutateAsync({ ...batch, overwrite: true });
    setProblems([...problems, ...result.problems]);
  };
  const onDragOver = (event: DragEvent) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setOver(true);
  };
  const onDrop = (event: DragEvent) => {
    event.preventDefault();
    setOver(false);
    const { items, files } = event.dataTransfer;
    if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory))
      toast("A folder cannot be uploaded. Drop the files that are in it.", "danger");
    else if (upload.isPending) toast("Wait for the upload that is under way.", "danger");
    else if (files.length > 0) send([...files]);
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the button does for keys what a drop does.
    <div
      onDragOver={onDragOver}
      onDragLeave={() => setOver(false)}
      onDrop={onDrop}
      className="relative flex min-h-0 flex-1 flex-col"
    >
      {children}
      <div className="shrink-0 space-y-2 border-t py-2 pr-2 pl-3">
        {problems.length > 0 && (
          <Notice
            className="max-h-40 overflow-y-auto"
            actions={
              <Button size="sm" onClick={() => setProblems([])}>
                Dismiss
              </Button>
            }
          >
            <span className="whitespace-pre-line">{problems.join("\n")}</span>
          </Notice>
        )}
        <div className="flex items-center justify-between gap-2">
          <p className="text-muted text-xs">
            <span className="pointer-coarse:hidden">Drop files here. </span>Up to{" "}
            {formatSize(MAX_UPLOAD_BYTES)} each.
          </p>
          <Button size="sm" icon={Upload} busy={upload.isPending} onClick={() => input.current?.click()}>
            Upload
          </Button>
        </div>
      </div>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          send([...(target.files ?? [])]);
          target.value = ""; // so that the same file can be picked again
        }}
      />
      {over && (
        <p className="pointer-events-none absolute inset-2 grid place-items-center rounded-lg border-2 border-accent border-dashed bg-accent-soft/90 font-medium text-accent">
          Drop to upload
        </p>
      )}
      {asking && (
        <Confirm
          title={asking.files.length === 1 ? "Replace the file?" : `Replace ${asking.files.length} files?`}
          action="Replace"
          onConfirm={() => replace(asking)}
          onClose={() => setAsking(undefined)}
        >
          This folder already has {asking.files.map(({ name }) => name).join(", ")}. Replacing cannot be
          undone.
        </Confirm>
      )}
    </div>
  );
}
