import { MessageCircleQuestion } from "lucide-react";
import type { Assumption } from "@/api/schema";
import { Caption, Card } from "./Card";

export function Assumed({ question, answer }: Assumption) {
  return (
    <Card
      label="Assumption"
      icon={MessageCircleQuestion}
      status="assumed"
      title={<span className="whitespace-pre-wrap font-medium wrap-anywhere">{question}</span>}
    >
      <Caption>
        Nobody was there to answer, so{" "}
        {answer === null ? (
          "the agent was left to decide."
        ) : (
          <>
            the agent's recommendation stood: <span className="whitespace-pre-wrap text-ink">{answer}</span>
          </>
        )}
      </Caption>
    </Card>
  );
}
