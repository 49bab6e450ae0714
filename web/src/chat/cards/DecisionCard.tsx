import { MessageCircleQuestion, ShieldQuestion } from "lucide-react";
import type { Call, Question, Rule, Verdict } from "@/api/schema";
import type { Asked } from "../timeline/rows";
import { useScene } from "../timeline/scene";
import { Decided } from "./Aftermath";
import { ApprovalAnswers, QuestionAnswers } from "./Answers";
import { Caption, Card, type Status } from "./Card";
import { Exact } from "./Exact";
import { Proposal, proposalTitle } from "./Proposal";

const RULES: Record<Rule["kind"], string> = {
  command: "the command",
  unsandboxed_command: "with no sandbox, the command",
  package_tool: "with any arguments, the package's tool",
  mcp_tool: "with any arguments, the MCP tool",
  write: "changing files under",
  host: "connecting to",
};

export function DecisionCard({ asked, call, init }: { asked: Asked; call?: Call; init?: boolean }) {
  const { conversation } = useScene();
  const { subject, verdict, decision } = asked.request;
  const answerable = !asked.end && conversation.can.includes("answer");
  const foot = asked.end ? (
    <Decided asked={asked} />
  ) : (
    !answerable && <Caption>Waiting for someone who may answer in this conversation.</Caption>
  );
  if (subject.kind === "question") {
    return (
      <Card
        label="Question"
        icon={MessageCircleQuestion}
        status={statusOf(asked)}
        title={<Asking {...subject} />}
      >
        {answerable ? <QuestionAnswers decision={decision} question={subject} /> : foot}
      </Card>
    );
  }
  const title = init ? "Run the agent’s init script?" : proposalTitle(subject);
  return (
    <Card
      label={`Approval: ${title}`}
      icon={ShieldQuestion}
      status={statusOf(asked)}
      title={<span className="font-medium wrap-anywhere">{title}</span>}
    >
      {conversation.requester && !asked.end && (
        <Caption>{conversation.title} asks for this, not the agent.</Caption>
      )}
      {call?.engine && !asked.end && (
        <Caption>As the engine describes it. It carries this out itself.</Caption>
      )}
      <Proposal subject={subject} call={call} />
      {!asked.end && verdict && <Grounds verdict={verdict} />}
      {answerable ? <ApprovalAnswers decision={decision} always={Boolean(verdict?.always.length)} /> : foot}
    </Card>
  );
}

function statusOf({ end }: Asked): Status {
  if (!end) return "waiting";
  return end.type === "decision_expired" ? "expired" : end.answer === "denied" ? "denied" : "ok";
}

function Asking({ question }: Question) {
  return <span className="whitespace-pre-wrap font-medium wrap-anywhere">{question}</span>;
}

function Grounds({ verdict: { reason, always } }: { verdict: Verdict }) {
  return (
    <dl className="grid gap-x-4 px-3 py-2 wrap-anywhere @lg:grid-cols-[6.25rem_1fr] @lg:gap-y-1">
      <dt className="text-muted">Why it asks</dt>
      <dd>
        <Exact text={reason} />
      </dd>
      {always.length > 0 && (
        <>
          <dt className="text-muted @max-lg:mt-2">“Always” allows</dt>
          <dd>
            {always.map(({ kind, pattern }) => (
              <p key={kind + pattern} className="first-letter:uppercase">
                {RULES[kind]}{" "}
                <code className="whitespace-pre-wrap rounded bg-hover px-1 text-xs">
                  <Exact text={pattern} />
                </code>
              </p>
            ))}
            <p className="text-muted text-xs/5">For you, in this workspace, until you remove the rule.</p>
          </dd>
        </>
      )}
    </dl>
  );
}
