import { useMutation, useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { useId, useState } from "react";
import { api, unwrap } from "@/api/client";
import type { Run } from "@/api/schema";
import { Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { atRun, refreshRuns, tagsQuery } from "../queries";
import { Part } from "./Part";

const MAX_TAG_CHARS = 80;

export function Tags({ run }: { run: Run }) {
  const editable = run.can.includes("tag");
  const [typed, setTyped] = useState("");
  const suggestions = useId();
  const known = useQuery(tagsQuery(run.project)).data ?? [];
  const save = useMutation({
    mutationFn: (tags: string[]) =>
      unwrap(api.PATCH("/api/v1/runs/{run}", { ...atRun(run.id), body: { tags } })),
    onSuccess: refreshRuns,
    // Each change sends the whole list, so they go one at a time and each builds on the last.
    scope: { id: `tags of ${run.id}` },
  });
  const tags = save.isPending ? save.variables : run.tags;
  const add = () => {
    const tag = typed.trim();
    setTyped("");
    if (tag && !tags.includes(tag)) save.mutate([...tags, tag], { onError: () => setTyped(tag) });
  };
  if (!editable && tags.length === 0) return null;
  return (
    <Part title="Tags">
      <Form onSubmit={add} className="flex flex-wrap items-center gap-1.5">
        {tags.map((tag) => (
          <span key={tag} className="flex h-8 max-w-full items-center rounded-md bg-hover px-2.5">
            <span className="truncate">{tag}</span>
            {editable && (
              <button
                type="button"
                aria-label={`Remove the tag ${tag}`}
                onClick={() => save.mutate(tags.filter((other) => other !== tag))}
                className="-mr-1.5 ml-0.5 grid size-6 shrink-0 place-items-center rounded text-muted hover:bg-hover hover:text-ink"
              >
                <X className="size-3.5" />
              </button>
            )}
          </span>
        ))}
        {editable && (
          <Input
            aria-label="Add a tag"
            placeholder="Add a tag"
            list={suggestions}
            maxLength={MAX_TAG_CHARS}
            enterKeyHint="done"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
            className="w-40"
          />
        )}
        <datalist id={suggestions}>
          {known.map((tag) => !tags.includes(tag) && <option key={tag} value={tag} />)}
        </datalist>
      </Form>
    </Part>
  );
}
