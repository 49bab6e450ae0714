import { useMutation, useQuery } from "@tanstack/react-query";
import { FileText, FolderOpen, PinOff, Upload } from "lucide-react";
import { useRef, useState } from "react";
import { refresh } from "@/api/cache";
import { api, bytes, unwrap } from "@/api/client";
import type { Agent, Pin } from "@/api/schema";
import { formatSize } from "@/files/sizes";
import { Button, IconButton } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Notice } from "@/ui/Notice";
import { Loaded } from "@/ui/States";
import { PinFromWorkspace } from "./PinFromWorkspace";
import { Section } from "./Section";

/** The server's limit, so that a file over it is refused before it travels. */
const MAX_PIN_BYTES = 100_000;

export function Pins({ agent }: { agent: Agent }) {
  const [removing, setRemoving] = useState<Pin>();
  const editable = agent.can.includes("edit");
  const pins = useQuery({
    queryKey: ["agents", agent.id, "pins"],
    queryFn: () => unwrap(api.GET("/api/v1/agents/{agent}/pins", { params: { path: { agent: agent.id } } })),
  });
  async function remove(pin: string) {
    await api.DELETE("/api/v1/agents/{agent}/pins/{pin}", { params: { path: { agent: agent.id, pin } } });
    await refresh("agents");
  }
  return (
    <Section
      title="Pinned documents"
      about="Copies of text files that go out with every request. Everyone who sees this agent can read them."
    >
      <Loaded
        query={pins}
        empty={<p className="rounded-lg bg-sunken px-3 py-2 text-muted">Nothing is pinned.</p>}
      >
        {(pins) => (
          <ul className="divide-y rounded-lg border">
            {pins.map((pin) => (
              <li key={pin.id} className="flex min-h-9 items-center gap-2 py-1.5 pr-1.5 pl-3">
                <FileText className="text-muted" />
                <span className="min-w-0 flex-1 wrap-anywhere">{pin.name}</span>
                <span className="pr-1.5 text-muted text-xs">{formatSize(pin.bytes)}</span>
                {editable && (
                  <IconButton
                    size="sm"
                    icon={PinOff}
                    label={`Unpin ${pin.name}`}
                    onClick={() => setRemoving(pin)}
                  />
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      {editable && <AddPin agent={agent.id} />}
      {removing && (
        <Confirm
          title={`Unpin ${removing.name}?`}
          action="Unpin"
          onConfirm={() => remove(removing.id)}
          onClose={() => setRemoving(undefined)}
        >
          The agent’s copy is deleted. The file that it came from is not touched.
        </Confirm>
      )}
    </Section>
  );
}

function AddPin({ agent }: { agent: string }) {
  const chooser = useRef<HTMLInputElement>(null);
  const [browsing, setBrowsing] = useState(false);
  const upload = useMutation({
    meta: { inline: true },
    async mutationFn(file: File) {
      if (file.size > MAX_PIN_BYTES)
        throw new Error(`${file.name} is over the limit of ${formatSize(MAX_PIN_BYTES)}.`);
      const params = { path: { agent }, query: { name: file.name } };
      await api.POST("/api/v1/agents/{agent}/pins", { params, ...bytes(file) });
      await refresh("agents");
    },
  });
  function browse() {
    upload.reset();
    setBrowsing(true);
  }
  return (
    <>
      <Notice>{upload.error?.message}</Notice>
      <input
        ref={chooser}
        hidden
        type="file"
        onChange={({ target }) => {
          if (target.files?.[0]) upload.mutate(target.files[0]);
          // Or choosing the same file again would be no change.
          target.value = "";
        }}
      />
      <div className="flex flex-wrap items-center gap-2">
        <Button size="sm" icon={Upload} busy={upload.isPending} onClick={() => chooser.current?.click()}>
          Upload a file
        </Button>
        <Button size="sm" icon={FolderOpen} onClick={browse}>
          From a workspace
        </Button>
        <span className="text-muted text-xs">Up to {formatSize(MAX_PIN_BYTES)} each.</span>
      </div>
      {browsing && <PinFromWorkspace agent={agent} onClose={() => setBrowsing(false)} />}
    </>
  );
}
