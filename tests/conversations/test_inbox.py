"""Messages that are sent during a turn, and what can be done to them before they are read."""

import pytest

from tests.support.scripted import call, say
from tests.support.works import soon
from workyard.agents.roster import list_agents
from workyard.conversations.composing import inbox
from workyard.conversations.composing.inbox import MessageOrder, QueuedMessageChange
from workyard.conversations.composing.messages import NewMessage
from workyard.conversations.decisions import DecisionAnswer, answer_decision, list_decisions
from workyard.conversations.listing import get_conversation
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.talk import send_message, stop_conversation
from workyard.errors import Conflict, InvalidInput
from workyard.events import MessageSent, TurnStarted


class Chat:
    """Its first turn waits on a question, with "One", "Two" and "Three" queued behind it."""

    def __init__(self, works, conversation, seqs):
        self.works, self.id, self.seqs = works, conversation, seqs

    async def __call__(self, operation, *arguments, **named):
        return await self.works(operation, self.id, *arguments, **named)

    async def until(self, status):
        async def reached():
            return (await self(get_conversation)).status == status

        await soon(reached)

    async def answer(self):
        [decision] = await self.works(list_decisions)
        await self.works(answer_decision, decision.id, DecisionAnswer(answer="answered", text="Yes"))

    async def heard(self):
        return [text for _, text in (await self.works.runtime.journal(self.id)).state.context.said]


@pytest.fixture
async def chat(works):
    works.model.then(call("ask", question="Sure?"), *[say("Done.")] * 5)
    [agent] = await works(list_agents, works.project)
    chat = Chat(works, (await works(start_conversation, agent.id, NewConversation(text="Go"))).id, {})
    await chat.until("waiting")
    for text in ("One", "Two", "Three"):
        await chat(send_message, NewMessage(text=text, delivery="queue"))
    chat.seqs = {message.text: message.seq for message in (await chat(inbox.get_message_queue)).messages}
    return chat


async def test_each_gets_its_turn_as_edited_and_reordered_and_a_removed_one_is_never_read(chat):
    one, two, three = chat.seqs.values()
    await chat(inbox.update_queued_message, one, QueuedMessageChange(text="First"))
    await chat(inbox.reorder_message_queue, MessageOrder(order=[three, two, one]))
    queue = await chat(inbox.remove_queued_message, two)
    assert [message.text for message in queue.messages] == ["Three", "First"]

    await chat.works.runtime.deliveries.finished(chat.id)
    await chat.works.runtime.dismiss(chat.id)  # so that all is read anew from the log
    await chat.answer()
    await chat.until("done")
    assert await chat.heard() == ["Go", "Three", "First"]
    assert (await chat(get_conversation)).turns == 3
    with pytest.raises(Conflict, match="already been read"):
        await chat(inbox.remove_queued_message, one)


async def test_a_steered_one_joins_the_running_turn(chat):
    await chat(inbox.update_queued_message, chat.seqs["Three"], QueuedMessageChange(delivery="steer"))
    await chat.until("done")
    assert await chat.heard() == ["Go", "Three", "One", "Two"]
    assert (await chat(get_conversation)).turns == 3


async def test_a_stop_holds_the_queue_through_edits_until_one_is_steered(chat):
    await chat(stop_conversation)
    await chat.until("stopped")
    queue = await chat(inbox.update_queued_message, chat.seqs["One"], QueuedMessageChange(text="First"))
    assert (queue.held, await chat.heard()) == (True, ["Go"])

    await chat(inbox.update_queued_message, chat.seqs["Two"], QueuedMessageChange(delivery="steer"))
    await chat.until("done")
    assert await chat.heard() == ["Go", "Two", "First", "Three"]


async def test_one_that_is_removed_just_as_its_turn_starts_is_not_read(chat, monkeypatch):
    log, one = chat.works.runtime.log, chat.seqs["One"]
    append = log.append

    async def append_too_late(conversation, *drafts, **options):
        if isinstance(drafts[-1], TurnStarted) and drafts[-1].message == one:
            await chat(inbox.remove_queued_message, one)
        return await append(conversation, *drafts, **options)

    monkeypatch.setattr(log, "append", append_too_late)
    await chat.answer()
    await chat.until("done")
    assert await chat.heard() == ["Go", "Two", "Three"]


async def test_a_wrong_order_an_empty_text_and_anothers_message_are_refused(chat):
    one, two, three = chat.seqs.values()
    for order in ([one, two], [one, two, three, three], [one, two, three, 1]):
        with pytest.raises(Conflict, match="name each message once"):
            await chat(inbox.reorder_message_queue, MessageOrder(order=order))
    with pytest.raises(InvalidInput, match="empty"):
        await chat(inbox.update_queued_message, one, QueuedMessageChange(text=" "))

    guest = await chat.works.person("member")
    [theirs] = await chat.works.runtime.log.append(
        chat.id, MessageSent(by=guest.person, text="Mine", delivery="queue")
    )
    with pytest.raises(InvalidInput, match="Only the person who wrote"):
        await chat(inbox.update_queued_message, theirs.seq, QueuedMessageChange(text="Yours"))
    messages = (await chat(inbox.get_message_queue)).messages
    assert [message.text for message in messages] == ["One", "Two", "Three", "Mine"]
    assert messages[-1].can == ["move", "remove"]
