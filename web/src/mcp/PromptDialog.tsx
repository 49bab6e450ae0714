import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import type { McpPrompt, RenderedPrompt } from "@/api/schema";
import { type Chip, type Draft, MARK, plain } from "@/chat/composer/draft";
import { Dialog, DialogFoot } from "@/ui/Dialog";
import { Field, Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { inWords } from "./Data";

type PromptDialogProps = { prompt: McpPrompt; onClose: (filled?: Draft) => void };

export function PromptDialog({ prompt, onClose }: PromptDialogProps) {
  const { server, server_name, name, title, description } = prompt;
  const [given, setGiven] = useState(new Map<string, string>());
  const fill = useMutation({
    mutationFn: () =>
      unwrap(
        api.POST("/api/v1/mcp-prompts/render", {
          body: { server, name, arguments: Object.fromEntries(given) },
        }),
      ),
    meta: { inline: true },
  });
  // Given to `mutate`, it is not called once the dialog has closed.
  const submit = () => fill.mutate(undefined, { onSuccess: (filled) => onClose(draftOf(filled)) });
  return (
    <Dialog title={title ?? name} description={description} onClose={() => onClose()}>
      <Form onSubmit={submit} className="flex flex-col gap-4">
        {prompt.arguments.map(({ name, description, required }) => (
          <Field
            key={name}
            label={inWords(name)}
            hint={description}
            aside={!required && <span className="text-muted text-xs">Optional</span>}
          >
            <Input
              required={required}
              value={given.get(name) ?? ""}
              onChange={({ target }) => setGiven(new Map(given).set(name, target.value))}
            />
          </Field>
        ))}
        <p className="text-muted text-xs wrap-anywhere">
          The server “{server_name}” writes it into your draft. The agent gets it only when you send it.
        </p>
        <DialogFoot
          error={fill.error}
          busy={fill.isPending}
          autoFocus={!prompt.arguments.length}
          onCancel={() => onClose()}
        >
          Insert
        </DialogFoot>
      </Form>
    </Dialog>
  );
}

/** Each upload becomes a chip where the text names it. */
function draftOf({ text, uploads }: RenderedPrompt): Draft {
  let [done, rest] = ["", plain(text).text];
  const chips = uploads.map((upload): Chip => {
    const [before, ...after] = rest.split(`[${upload.name}]`);
    [done, rest] = [done + before + MARK, after.join(`[${upload.name}]`)];
    return { kind: "file", name: upload.name, picture: upload.picture, upload: Promise.resolve(upload) };
  });
  return { text: done + rest, chips };
}
