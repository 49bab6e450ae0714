import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { api, unwrap } from "@/api/client";
import type { DecisionAnswer, Question } from "@/api/schema";
import { Badge } from "@/ui/Badge";
import { Button, ignoreSecondClick } from "@/ui/Button";
import { Input } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { useUnsent } from "@/ui/unsent";

/** The controls stay disabled after a success, until the answer's event takes them away. */
function useAnswer(decision: string) {
  const { mutate, isPending, isSuccess } = useMutation({
    mutationFn: (body: DecisionAnswer) =>
      unwrap(api.POST("/api/v1/decisions/{decision}/answer", { params: { path: { decision } }, body })),
  });
  return [mutate, isPending || isSuccess] as const;
}

export function ApprovalAnswers({ decision, always }: { decision: string; always: boolean }) {
  const [answer, sent] = useAnswer(decision);
  const [reason, setReason] = useUnsent(decision);
  const [denying, setDenying] = useState(reason !== "");
  const back = () => {
    setReason("");
    setDenying(false);
  };
  return (
    <Form onSubmit={() => answer({ answer: "denied", text: reason.trim() || null })}>
      {!denying ? (
        <fieldset key="choice" disabled={sent} className="flex flex-wrap gap-2 p-3">
          <Button variant="primary" onClick={() => answer({ answer: "approved" })}>
            Allow once
          </Button>
          {always && <Button onClick={() => answer({ answer: "always" })}>Always allow</Button>}
          <Button onClick={() => setDenying(true)}>Deny…</Button>
        </fieldset>
      ) : (
        <fieldset key="reason" disabled={sent} className="flex flex-wrap gap-2 p-3">
          <Input
            autoFocus={!reason}
            aria-label="Reason"
            placeholder="Say why, or what to do instead (optional)"
            value={reason}
            onChange={({ target }) => setReason(target.value)}
            onKeyDown={({ key }) => key === "Escape" && back()}
            className="min-w-0 flex-1 basis-64"
          />
          <Button type="submit" variant="danger">
            Deny
          </Button>
          <Button variant="ghost" onClick={back}>
            Back
          </Button>
        </fieldset>
      )}
    </Form>
  );
}

export function QuestionAnswers({ decision, question }: { decision: string; question: Question }) {
  const [answer, sent] = useAnswer(decision);
  const [text, setText] = useUnsent(decision);
  const { options, recommended } = question;
  const offered = [...new Set(recommended ? [...options, recommended] : options)];
  return (
    <Form onSubmit={() => answer({ answer: "answered", text })}>
      <fieldset disabled={sent} className="flex min-w-0 flex-col gap-1.5 p-3">
        {offered.map((option) => (
          <button
            key={option}
            type="button"
            onClickCapture={ignoreSecondClick}
            onClick={() => answer({ answer: "answered", text: option })}
            className="flex min-h-8 flex-wrap items-center justify-between gap-x-2 gap-y-1 rounded-md border border-line-strong px-2.5 py-1 text-left wrap-anywhere hover:bg-hover disabled:opacity-50"
          >
            <span className="min-w-0 whitespace-pre-wrap">{option}</span>
            {option === recommended && <Badge tone="accent">Recommended</Badge>}
          </button>
        ))}
        <div className="flex flex-wrap gap-1.5">
          <Input
            aria-label="Your answer"
            placeholder={offered.length > 0 ? "Or write your own answer" : "Your answer"}
            value={text}
            onChange={({ target }) => setText(target.value)}
            className="min-w-0 flex-1 basis-64"
          />
          <Button type="submit" variant="primary" disabled={!text.trim()}>
            Answer
          </Button>
          <Button variant="ghost" onClick={() => answer({ answer: "denied" })}>
            Deny
          </Button>
        </div>
      </fieldset>
    </Form>
  );
}
