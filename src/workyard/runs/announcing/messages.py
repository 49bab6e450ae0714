"""What a webhook is sent. Its JSON is public: add fields, and change none."""

from datetime import datetime
from typing import ClassVar, Literal

from pydantic import JsonValue

from workyard.store.schema import now
from workyard.values import Value
from workyard.words import TurnOutcome

MessageType = Literal["decision.requested", "run.ended", "workflow.paused", "webhook.test"]

_NO_MARKUP = str.maketrans("<>[]@", "\u2039\u203a()\uff20")
"""In a chat tool, a title must not turn into a mention or a disguised link."""


class Message(Value):
    type: MessageType
    timestamp: datetime
    text: str
    data: dict[str, JsonValue]


class News(Value):
    """The `data` of one type of message."""

    type: ClassVar[MessageType]
    project: str

    def told(self, text: str) -> Message:
        data = self.model_dump(mode="json")
        return Message(type=self.type, timestamp=now(), text=text.translate(_NO_MARKUP), data=data)


class RunNews(News):
    run: str
    task: str
    title: str
    agent: str
    agent_name: str
    workflow: str | None = None
    url: str | None = None
    """It is filled in as the message is posted."""


class RunWaits(RunNews):
    type = "decision.requested"
    decision: str
    kind: Literal["approval", "question"]


class RunEnded(RunNews):
    type = "run.ended"
    status: TurnOutcome
    files_changed: int
    lines_added: int
    lines_removed: int


class WorkflowPaused(News):
    type = "workflow.paused"
    workflow: str
    name: str


class WebhookTried(News):
    type = "webhook.test"


NEWS = (RunWaits, RunEnded, WorkflowPaused, WebhookTried)
