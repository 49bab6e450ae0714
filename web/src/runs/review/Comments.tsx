import { Link } from "@tanstack/react-router";
import { Pencil, Trash2 } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { api } from "@/api/client";
import type { ReviewComment } from "@/api/schema";
import { Button, IconButton } from "@/ui/Button";
import { Textarea } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { forgetUnsent, hasUnsent, useUnsent } from "@/ui/unsent";
import { useLinkToRun } from "../place";
import { atRun } from "../queries";
import { useReviewing } from "./queries";

const MAX_COMMENT_CHARS = 2000;
const BOX = "border-y bg-surface px-3 py-2";

type Place = Pick<ReviewComment, "file" | "side" | "line">;

const unsentKey = (run: string, { file, side, line }: Place) => `${run} ${file} ${side} ${line}`;

export const isHalfWritten = (run: string, place: Place) => hasUnsent(unsentKey(run, place));

type NewProps = Place & { run: string; onDone: () => void };

export function NewComment({ run, onDone, ...place }: NewProps) {
  const save = (text: string) =>
    api.POST("/api/v1/runs/{run}/comments", { ...atRun(run), body: { ...place, text } });
  return <Editor id={unsentKey(run, place)} run={run} action="Comment" save={save} onDone={onDone} />;
}

export function CommentCard({
  run,
  comment,
  onDone,
}: {
  run: string;
  comment: ReviewComment;
  onDone: () => void;
}) {
  const [editing, setEditing] = useState(hasUnsent(comment.id));
  const linkToRun = useLinkToRun();
  const at = { params: { path: { run, comment: comment.id } } };
  const remove = useReviewing(run, () =>
    api.DELETE("/api/v1/runs/{run}/comments/{comment}", at).then(onDone),
  );
  if (editing) {
    const save = (text: string) =>
      api.PATCH("/api/v1/runs/{run}/comments/{comment}", { ...at, body: { text } });
    const close = () => {
      setEditing(false);
      onDone();
    };
    return (
      <Editor id={comment.id} run={run} initial={comment.text} action="Save" save={save} onDone={close} />
    );
  }
  return (
    <article className={BOX}>
      <div className="flex min-h-6 items-center gap-2 text-muted text-xs">
        <span className="truncate font-medium text-ink">{comment.author.name}</span>
        <span className="shrink-0">
          on {comment.side === "old" && "removed "}line {comment.line}
        </span>
        {comment.sent_to && (
          <Link {...linkToRun(comment.sent_to)} className="link shrink-0">
            Sent to a follow-up
          </Link>
        )}
        <span className="flex-1" />
        {comment.can.includes("edit") && (
          <IconButton size="sm" icon={Pencil} label="Edit comment" onClick={() => setEditing(true)} />
        )}
        {comment.can.includes("delete") && (
          <IconButton
            size="sm"
            icon={Trash2}
            label="Delete comment"
            busy={remove.isPending}
            onClick={() => remove.mutate()}
          />
        )}
      </div>
      <p className="whitespace-pre-wrap wrap-anywhere">{comment.text}</p>
    </article>
  );
}

type EditorProps = {
  /** Under which what is typed is kept. */
  id: string;
  run: string;
  initial?: string;
  action: string;
  save: (text: string) => Promise<unknown>;
  onDone: () => void;
};

function Editor({ id, run, initial = "", action, save, onDone }: EditorProps) {
  const [text, setText] = useUnsent(id, initial);
  const saving = useReviewing(run, (text: string) => save(text).then(() => forgetUnsent(id)), true);
  const cancel = () => {
    forgetUnsent(id);
    onDone();
  };
  const submit = () => text.trim() && !saving.isPending && saving.mutate(text, { onSuccess: onDone });
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) submit();
    if (event.key === "Escape" && text === initial) onDone();
  };
  return (
    <Form onSubmit={submit} className={`${BOX} space-y-2`}>
      <Textarea
        autoFocus={text === initial}
        rows={2}
        aria-label="Your comment"
        placeholder="What should change here?"
        maxLength={MAX_COMMENT_CHARS}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={onKeyDown}
        className="field-sizing-content block min-h-14"
      />
      <Notice>{saving.error?.message}</Notice>
      <div className="flex items-center justify-end gap-2">
        <span className="mr-auto pointer-coarse:hidden text-muted text-xs">Ctrl+Enter saves</span>
        <Button size="sm" onClick={cancel}>
          Cancel
        </Button>
        <Button type="submit" size="sm" variant="primary" disabled={!text.trim()} busy={saving.isPending}>
          {action}
        </Button>
      </div>
    </Form>
  );
}
