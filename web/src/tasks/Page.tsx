import { Pencil } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import type { Task } from "@/api/schema";
import { Markdown } from "@/chat/markdown/Markdown";
import { useSession } from "@/shell/session";
import { Button } from "@/ui/Button";
import { Confirm } from "@/ui/Dialog";
import { Textarea } from "@/ui/Field";
import { Notice } from "@/ui/Notice";
import { readStored, writeStored } from "@/ui/stored";
import { MAX_PAGE_CHARS } from "./limits";
import { Part } from "./parts";
import { useChange } from "./queries";

/** `base` is the page from which `text` was written. */
type Draft = { text: string; base: string };

/** This browser keeps a changed draft until it is saved or discarded, and opens it with the task. */
function usePageDraft(task: Task) {
  const key = `page.${useSession().me.person.id}.${task.id}`;
  const [draft, setDraft] = useState<Draft | null>(() => JSON.parse(readStored(key) ?? "null"));
  const keep = (next: Draft | null) => {
    setDraft(next);
    writeStored(key, next && next.text !== next.base ? JSON.stringify(next) : null);
  };
  return [draft, keep] as const;
}

export function Page({ task }: { task: Task }) {
  const [draft, keep] = usePageDraft(task);
  const edits = task.can.includes("edit");
  const edit = (
    <Button
      variant="ghost"
      size="sm"
      icon={Pencil}
      onClick={() => keep({ text: task.page, base: task.page })}
    >
      Edit page
    </Button>
  );
  return (
    <Part label="Page" actions={edits && !draft && edit}>
      {edits && draft ? (
        <Editor task={task} draft={draft} keep={keep} />
      ) : task.page.trim() ? (
        <div className="text-base">
          <Markdown text={task.page} />
        </div>
      ) : (
        <p className="text-muted">Empty. What is written here goes to the agent, word for word.</p>
      )}
    </Part>
  );
}

type EditorProps = { task: Task; draft: Draft; keep: (draft: Draft | null) => void };

function Editor({ task, draft, keep }: EditorProps) {
  const change = useChange(task, { inline: true });
  const [discarding, setDiscarding] = useState(false);
  const overtaken = ![draft.base, draft.text].includes(task.page) && !change.isPending;
  const over = [...draft.text].length - MAX_PAGE_CHARS;
  const ready = !overtaken && over <= 0 && !change.isPending;
  const save = () =>
    change.mutateAsync({ page: draft.text, page_version: task.page_version }).then(
      () => keep(null),
      () => {}, // it is shown below
    );
  const onKeyDown = ({ key, metaKey, ctrlKey }: KeyboardEvent) =>
    key === "Enter" && (metaKey || ctrlKey) && ready && save();
  const goOn = (text: string) => {
    change.reset();
    keep({ text, base: task.page });
  };
  return (
    <>
      <Textarea
        aria-label="Page, in Markdown"
        autoFocus={draft.text === draft.base}
        readOnly={change.isPending}
        value={draft.text}
        onChange={({ target }) => keep({ ...draft, text: target.value })}
        onKeyDown={onKeyDown}
        rows={12}
        className="field-sizing-content max-h-[60vh] min-h-48 font-mono"
      />
      {overtaken ? (
        <Overtaken page={task.page} draft={draft} goOn={goOn} />
      ) : (
        <Notice>
          {over > 0
            ? `A page holds up to ${MAX_PAGE_CHARS.toLocaleString()} characters. Attach the rest as a file.`
            : change.error?.message}
        </Notice>
      )}
      <div className="flex items-center gap-2">
        <p className="mr-auto text-muted text-xs">Markdown. This browser keeps your draft.</p>
        <Button onClick={() => (draft.text === draft.base ? keep(null) : setDiscarding(true))}>Cancel</Button>
        <Button variant="primary" busy={change.isPending} disabled={!ready} onClick={save}>
          Save
        </Button>
      </div>
      {discarding && (
        <Confirm
          title="Discard your draft?"
          action="Discard"
          onConfirm={async () => keep(null)}
          onClose={() => setDiscarding(false)}
        >
          What you have written since the page was last saved is lost.
        </Confirm>
      )}
    </>
  );
}

/** A run adds its result at the end, so most often both can be kept as they are. */
function Overtaken({ page, draft, goOn }: { page: string; draft: Draft; goOn: (text: string) => void }) {
  const base = draft.base.trimEnd();
  const added = page.startsWith(base ? `${base}\n` : "") ? page.slice(base.length).trim() : undefined;
  const action = added ? (
    <Button size="sm" onClick={() => goOn(`${draft.text.trimEnd()}\n\n${added}`.trimStart())}>
      Add it to my draft
    </Button>
  ) : (
    <Button size="sm" onClick={() => goOn(draft.text)}>
      Go on with my draft
    </Button>
  );
  return (
    <>
      <Notice tone="warning" actions={action}>
        {added
          ? "While you were writing, a person or a run added this to the page."
          : "While you were writing, a person or a run changed the page to this. Saving your draft will replace it, so copy what you want to keep."}
      </Notice>
      <pre className="whitespace-pre-wrap rounded-md border bg-sunken px-2.5 py-1.5 wrap-anywhere">
        {added || page || "(empty)"}
      </pre>
    </>
  );
}
