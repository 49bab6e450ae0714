"""The queue: messages that wait for their turn, and can be changed until the model reads them."""

from typing import Annotated, Any, Literal

from pydantic import Field
from sqlalchemy import Connection, Row, select

from workyard.conversations.composing.inbox_rows import ALREADY_READ, inbox
from workyard.conversations.composing.messages import MAX_MESSAGE_BODY_BYTES, NewMessage, composed
from workyard.conversations.rights import actions, find_conversation
from workyard.conversations.runtime import Runtime
from workyard.conversations.talk import acting_in
from workyard.errors import Conflict, InvalidInput
from workyard.events import MessageEdited, MessageWithdrawn, QueueReordered
from workyard.operations import Body, Caller, operation
from workyard.projects.roles import member_of
from workyard.values import Value
from workyard.values.content import SentFile
from workyard.words import Delivery

MessageSeq = Annotated[int, Field(gt=0, lt=2**31)]


class QueuedMessage(Value):
    seq: int
    """That of its `message_sent`."""
    by: str
    text: str
    files: list[SentFile]
    delivery: Delivery
    """With `steer`, it is read as soon as the call or reply in progress ends."""
    can: list[Literal["edit", "steer", "move", "remove"]]


class MessageQueue(Value):
    messages: list[QueuedMessage]
    """In the order of their turns."""
    held: bool
    """After a Stop or a failure they wait, until one is steered or another is sent."""


class QueuedMessageChange(Body):
    text: str | None = None
    delivery: Literal["steer"] | None = None
    """Have the running turn read it now or, with none running, start its turn."""


class MessageOrder(Body):
    order: list[MessageSeq]
    """The `seq` of every message in the queue."""


@operation("GET", "/conversations/{conversation}/queue")
async def get_message_queue(runtime: Runtime, caller: Caller, conversation: str) -> MessageQueue:
    def read(db: Connection) -> MessageQueue:
        row = find_conversation(db, caller, conversation)
        may_send = "send" in actions(member_of(db, caller, row.project), row)

        def described(message: Row[Any]) -> QueuedMessage:
            own = ["edit", "steer"] if message.by == caller.person else []
            return QueuedMessage.model_validate(
                message._asdict() | {"can": [*own, "move", "remove"] if may_send else []}
            )

        waiting = select(inbox).filter_by(conversation=conversation).order_by(inbox.c.position)
        messages = [*map(described, db.execute(waiting))] if row.origin == "chat" else []
        return MessageQueue(messages=messages, held=row.held and bool(messages))

    return await runtime.database.read(read)


@operation("PUT", "/conversations/{conversation}/queue")
async def reorder_message_queue(
    runtime: Runtime, caller: Caller, conversation: str, body: MessageOrder
) -> MessageQueue:
    await acting_in(runtime, caller, conversation)
    await runtime.log.append(conversation, QueueReordered(by=caller.person, order=tuple(body.order)))
    return await get_message_queue(runtime, caller, conversation)


@operation("PATCH", "/conversations/{conversation}/queue/{message}", max_body_bytes=MAX_MESSAGE_BODY_BYTES)
async def update_queued_message(
    runtime: Runtime, caller: Caller, conversation: str, message: MessageSeq, body: QueuedMessageChange
) -> MessageQueue:
    """Only its author may, since its turn speaks in their name and uses their keys."""
    row = await acting_in(runtime, caller, conversation)
    author = select(inbox.c.by).filter_by(conversation=conversation, seq=message)
    if (by := await runtime.database.read(lambda db: db.scalar(author))) is None:
        raise Conflict(ALREADY_READ)
    if by != caller.person:
        raise InvalidInput("Only the person who wrote a message can change it, or steer with it.")
    edit = MessageEdited(by=by, message=message, delivery=body.delivery)
    if body.text is not None:
        kit, anew = await runtime.kit(conversation), NewMessage(text=body.text)
        said = await composed(runtime, caller, row.project, kit.state.start, kit.computer, anew)
        edit = edit.model_copy(update={"text": said.text, "skills": said.skills})
    if body.delivery or body.text is not None:
        await runtime.log.append(conversation, edit)
    return await get_message_queue(runtime, caller, conversation)


@operation("DELETE", "/conversations/{conversation}/queue/{message}")
async def remove_queued_message(
    runtime: Runtime, caller: Caller, conversation: str, message: MessageSeq
) -> MessageQueue:
    await acting_in(runtime, caller, conversation)
    await runtime.log.append(conversation, MessageWithdrawn(by=caller.person, message=message))
    return await get_message_queue(runtime, caller, conversation)
