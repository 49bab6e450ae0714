import { useMutation } from "@tanstack/react-query";
import { FileIcon, FileText, ImageIcon, Paperclip, X } from "lucide-react";
import { type DragEvent, type ReactNode, useRef, useState } from "react";
import { api, bytes } from "@/api/client";
import type { Task, TaskAttachment } from "@/api/schema";
import { formatSize } from "@/files/sizes";
import { AttachResource } from "@/mcp/AttachResource";
import { Button, IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { toast } from "@/ui/toast";
import { MAX_ATTACHMENT_BYTES } from "./limits";
import { BOX, Part } from "./parts";
import { refreshTasks } from "./queries";

/** Sends each file that it can. It answers in toasts, since a drop may be far from the list. */
export function useAttach({ id: task }: Task) {
  const { mutate, isPending } = useMutation({
    async mutationFn(files: File[]) {
      const problems: string[] = [];
      for (const file of files) {
        const params = { path: { task }, query: { name: file.name } };
        if (file.size > MAX_ATTACHMENT_BYTES)
          problems.push(`${file.name} is over the limit of ${formatSize(MAX_ATTACHMENT_BYTES)}.`);
        else
          await api
            .POST("/api/v1/tasks/{task}/attachments", { params, ...bytes(file) })
            .catch((error: Error) => problems.push(`${file.name} was not attached. ${error.message}`));
      }
      const sent = files.length - problems.length;
      if (sent > 0) toast(sent === 1 ? "Attached 1 file." : `Attached ${sent} files.`);
      if (problems.length > 0) toast(problems.join(" "), "danger");
    },
    onSuccess: refreshTasks,
  });
  return { send: (files: File[]) => mutate(files), busy: isPending };
}

/** It scrolls its children and, given `onDrop`, takes files anywhere over them. */
export function DropZone({ onDrop, children }: { onDrop?: (files: File[]) => void; children: ReactNode }) {
  const [over, setOver] = useState(false);
  const takes = (event: DragEvent) => {
    const wanted = Boolean(onDrop) && event.dataTransfer.types.includes("Files");
    if (wanted) event.preventDefault();
    return wanted;
  };
  const drop = (event: DragEvent) => {
    setOver(false);
    if (!takes(event)) return;
    const { items, files } = event.dataTransfer;
    if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory))
      toast("A folder cannot be attached. Drop the files that are in it.", "danger");
    else onDrop?.([...files]);
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the button does for keys what a drop does.
    <div
      onDragOver={(event) => setOver(takes(event))}
      onDragLeave={() => setOver(false)}
      onDrop={drop}
      className="relative min-h-0 flex-1 border-t"
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard */}
      <div tabIndex={0} className="h-full overflow-y-auto -outline-offset-2">
        {children}
      </div>
      {over && (
        <p className="pointer-events-none absolute inset-2 grid place-items-center rounded-lg border-2 border-accent border-dashed bg-accent-soft/90 font-medium text-accent">
          Drop to attach
        </p>
      )}
    </div>
  );
}

export function Attachments({ task, attach }: { task: Task; attach: ReturnType<typeof useAttach> }) {
  const input = useRef<HTMLInputElement>(null);
  const edits = task.can.includes("edit");
  const buttons = (
    <>
      <AttachResource task={task.id} />
      <Button
        variant="ghost"
        size="sm"
        icon={Paperclip}
        busy={attach.busy}
        onClick={() => input.current?.click()}
      >
        Attach files
      </Button>
    </>
  );
  return (
    <Part label="Attachments" actions={edits && buttons}>
      {task.attachments.length > 0 ? (
        <ul className={BOX}>
          {task.attachments.map((attachment) => (
            <Row key={attachment.id} attachment={attachment} removable={edits} />
          ))}
        </ul>
      ) : (
        <p className="text-muted">
          None.
          {edits && (
            <>
              <span className="pointer-coarse:hidden"> Drop files here.</span> Up to{" "}
              {formatSize(MAX_ATTACHMENT_BYTES)} each.
            </>
          )}
        </p>
      )}
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          attach.send([...(target.files ?? [])]);
          target.value = ""; // so that the same file can be picked again
        }}
      />
    </Part>
  );
}

function Row({ attachment, removable }: { attachment: TaskAttachment; removable: boolean }) {
  const { id, name, media_type } = attachment;
  const [removing, setRemoving] = useState(false);
  const picture = media_type.startsWith("image/");
  const Icon = picture ? ImageIcon : media_type === "application/octet-stream" ? FileIcon : FileText;
  const remove = () =>
    api
      .DELETE("/api/v1/attachments/{attachment}", { params: { path: { attachment: id } } })
      .then(refreshTasks);
  return (
    <li className="flex items-center pr-1.5 hover:bg-hover">
      <a
        href={`/api/v1/attachments/${id}`}
        {...(picture ? { target: "_blank", rel: "noopener" } : { download: name })}
        className="flex h-9 min-w-0 flex-1 items-center gap-2 pr-2 pl-3 -outline-offset-2"
      >
        <Icon className="text-muted" />
        <span className="truncate">{name}</span>
        <span className="ml-auto shrink-0 text-muted text-xs tabular-nums">
          {formatSize(attachment.bytes)}
        </span>
      </a>
      {removable && (
        <IconButton icon={X} size="sm" label={`Remove ${name}`} onClick={() => setRemoving(true)} />
      )}
      {removing && (
        <Confirm
          title="Remove the attachment?"
          action="Remove"
          onConfirm={remove}
          onClose={() => setRemoving(false)}
        >
          {name} is deleted from the server. What a run was already sent of it stays in that run's record.
        </Confirm>
      )}
    </li>
  );
}
