import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import type { ConversationContext } from "@/api/schema";
import { Button } from "@/ui/Button";
import { Field, Textarea, useField } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { at } from "../queries";
import { counted } from "../words";
import { percent } from "./reading";

const THRESHOLDS = { min: 0.5, max: 0.95, step: 0.05 };
const MAX_FOCUS_CHARS = 2000;

export function MeterPanel({ id, context }: { id: string; context: ConversationContext }) {
  const { tokens, context_window: window, terms, goal } = context;
  const [threshold, setThreshold] = useState(terms.threshold);
  const [focus, setFocus] = useState(terms.focus ?? "");
  const save = useMutation({
    mutationFn: () =>
      unwrap(
        api.PUT("/api/v1/conversations/{conversation}/summary-terms", {
          ...at(id),
          body: { threshold, focus },
        }),
      ),
    meta: { inline: true },
  });
  const changed = threshold !== terms.threshold || focus.trim() !== (terms.focus ?? "");
  return (
    <Form onSubmit={() => save.mutate()} className="space-y-4">
      <div className="space-y-2">
        <p className="flex items-baseline justify-between gap-2">
          <span className="font-medium">Context</span>
          <span className="text-muted text-xs tabular-nums">
            About {tokens.toLocaleString("en")} of {counted(window, "token")}
          </span>
        </p>
        <div className="relative h-1.5 rounded-full bg-line">
          <div
            className="h-full max-w-full rounded-full bg-accent"
            style={{ width: percent(tokens / window) }}
          />
          <div className="absolute -inset-y-1 w-px bg-ink" style={{ left: percent(threshold) }} />
        </div>
      </div>
      {goal && (
        <p className="line-clamp-4 wrap-anywhere">
          <span className="font-medium">Goal: </span>
          {goal}
        </p>
      )}
      <Field
        label="Summarize at"
        aside={<span className="text-muted tabular-nums">{percent(threshold)}</span>}
        hint="Old tool output is pruned first. If that frees too little, the model writes a summary."
      >
        <Slider value={threshold} onChange={setThreshold} />
      </Field>
      <Field label="Summary focus" hint="Every summary dwells on this, automatic or not.">
        <Textarea
          rows={2}
          maxLength={MAX_FOCUS_CHARS}
          placeholder="Such as: decisions about the schema"
          value={focus}
          onChange={({ target }) => setFocus(target.value)}
        />
      </Field>
      <Notice>{save.error?.message}</Notice>
      <div className="flex justify-end">
        <Button type="submit" variant="primary" size="sm" disabled={!changed} busy={save.isPending}>
          {save.isSuccess && !changed ? "Saved" : "Save"}
        </Button>
      </div>
    </Form>
  );
}

function Slider({ value, onChange }: { value: number; onChange: (value: number) => void }) {
  return (
    <div className="flex items-center gap-2 text-muted text-xs">
      {percent(THRESHOLDS.min)}
      <input
        type="range"
        {...useField()}
        {...THRESHOLDS}
        value={value}
        aria-valuetext={percent(value)}
        onChange={({ target }) => onChange(target.valueAsNumber)}
        className="min-w-0 flex-1 accent-accent"
      />
      {percent(THRESHOLDS.max)}
    </div>
  );
}
