import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { ArrowLeft, LayoutList, RefreshCw, Trash2 } from "lucide-react";
import { useState } from "react";
import { refresh, reread } from "@/api/cache";
import type { Agent } from "@/api/schema";
import { Hosting } from "@/hosting/Hosting";
import { Button, IconButton } from "@/ui/Button";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Unsaved } from "@/ui/Unsaved";
import { Widget } from "@/ui/Widget";
import { Behaviour, Identity, Sharing } from "./ConfigSections";
import { DeleteAgent } from "./DeleteAgent";
import { type Editor, useEditor } from "./edits";
import { usageQuery } from "./gauges";
import { Memory } from "./Memory";
import { Permissions } from "./Permissions";
import { Pins } from "./Pins";
import { Section } from "./Section";
import { SetupContext, SetupTokens } from "./SetupContext";
import { Usage } from "./Usage";

export function Config({ agent, onBack }: { agent: Agent; onBack: () => void }) {
  const navigate = useNavigate();
  const editor = useEditor(agent);
  const [deleting, setDeleting] = useState(false);
  const reload = useMutation({
    mutationFn: () => Promise.all([refresh("agents"), refresh("providers"), reread(usageQuery(agent.id))]),
  });
  const editable = agent.can.includes("edit");
  const header = (
    <>
      <IconButton autoFocus icon={ArrowLeft} label="Back to chat" className="-ml-1.5" onClick={onBack} />
      <h2 className="truncate font-medium">
        Config <span className="ml-1 font-normal text-muted">{agent.name}</span>
      </h2>
    </>
  );
  const actions = (
    <>
      <SetupTokens agent={agent.id} />
      <IconButton
        icon={LayoutList}
        label="Manage agents"
        onClick={() => navigate({ to: "/settings/$section", params: { section: "agents" } })}
      />
      <IconButton icon={RefreshCw} label="Refresh" busy={reload.isPending} onClick={() => reload.mutate()} />
    </>
  );
  return (
    <Widget label="Config" header={header} actions={actions}>
      <Form onSubmit={editor.save} className="flex min-h-0 flex-1 flex-col">
        <div className="relative flex-1 overflow-y-auto px-4">
          <div className="mx-auto max-w-xl divide-y">
            {editable ? (
              <Identity editor={editor} />
            ) : (
              <Section title="Read only">
                <Notice tone="neutral">
                  Only this agent’s creator, its assignees and managers can change it.
                </Notice>
              </Section>
            )}
            <Behaviour editor={editor} />
            <Permissions editor={editor} />
            {editable && <Sharing editor={editor} />}
            <Usage agent={agent.id} />
            <Pins agent={agent} />
            {agent.can.includes("use") && <Memory agent={agent} />}
            <Hosting agent={agent} />
            <SetupContext agent={agent.id} />
            {agent.can.includes("delete") && (
              <Section title="Delete">
                <div className="flex flex-wrap items-center justify-between gap-3">
                  <p className="text-muted">Removes the agent, its conversations and its managed files.</p>
                  <Button icon={Trash2} onClick={() => setDeleting(true)}>
                    Delete agent
                  </Button>
                </div>
              </Section>
            )}
          </div>
        </div>
        {editable && <SaveBar editor={editor} />}
      </Form>
      {editor.unsaved > 0 && !deleting && <Unsaved what="this agent" inWidget />}
      {deleting && <DeleteAgent agent={agent} onClose={() => setDeleting(false)} />}
    </Widget>
  );
}

function SaveBar({ editor }: { editor: Editor }) {
  const { unsaved } = editor;
  return (
    <div className="border-t px-4 py-3">
      <div className="mx-auto max-w-xl space-y-3">
        <Notice>{editor.error?.message}</Notice>
        <div className="flex items-center gap-2">
          <p role="status" className="flex-1 text-muted">
            {unsaved === 0
              ? "All changes saved"
              : `${unsaved} unsaved ${unsaved === 1 ? "change" : "changes"}`}
          </p>
          {unsaved > 0 && <Button onClick={editor.discard}>Discard</Button>}
          <Button type="submit" variant="primary" disabled={unsaved === 0} busy={editor.saving}>
            Save
          </Button>
        </div>
      </div>
    </div>
  );
}
