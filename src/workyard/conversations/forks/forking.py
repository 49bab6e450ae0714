"""Going on from a conversation's history in a new one."""

from pydantic import Field
from sqlalchemy import Connection

from workyard.agents.roster import Agent, find_agent
from workyard.conversations import choosing
from workyard.conversations.composing.messages import MAX_MESSAGE_BODY_BYTES, NewMessage
from workyard.conversations.forks.cutting import Point, closing, cut
from workyard.conversations.listing import Conversation
from workyard.conversations.options import Options
from workyard.conversations.rights import find_conversation
from workyard.conversations.runtime import Runtime
from workyard.conversations.starting import create
from workyard.operations import Caller, operation
from workyard.workspaces.machines import snapshots_of
from workyard.workspaces.records import Workspace, find_workspace


class NewFork(NewMessage):
    text: str = Field(default="", description="Its first message. With none, the fork waits for one.")
    at: Point | None = None
    """The `seq` of a reply to end after, or of a person's message to end before. With none, it has all."""


class Fork(Conversation):
    draft: str | None
    """The text of the message that it ends before."""
    inherited: int
    """The `seq` of the last event of its history. What follows is its own."""


@operation("POST", "/conversations/{conversation}/forks", max_body_bytes=MAX_MESSAGE_BODY_BYTES)
async def fork_conversation(runtime: Runtime, caller: Caller, conversation: str, body: NewFork) -> Fork:
    """Go on from a conversation's history in a new one, which is the one way to get different access.

    The source is left as it is, even in the middle of a turn.
    """

    def source(db: Connection) -> tuple[Agent, Workspace, Options]:
        row = find_conversation(db, caller, conversation, "send")
        agent = find_agent(db, caller, row.agent, "use")
        return agent, find_workspace(db, caller, row.workspace), choosing.current(row)

    agent, workspace, defaults = await runtime.database.read(source)
    point = cut(await runtime.log.read(conversation), body.at)
    async with snapshots_of(runtime, workspace.computer.id, workspace.root) as stored:
        history = [*point.kept, *await closing(point.kept, caller.person, stored)]
    speaks = bool(body.text or body.uploads)
    made = await create(runtime, caller, agent, workspace, body, defaults, history, speaks=speaks)
    return Fork(**dict(made), draft=point.draft, inherited=len(history))
