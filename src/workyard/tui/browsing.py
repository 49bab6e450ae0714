"""The lists: conversations, what needs the person, the queue and the delegates."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING

from workyard.conversations.composing import inbox
from workyard.conversations.decisions import Decision, list_decisions
from workyard.conversations.delegation.delegates import Delegate, list_delegates
from workyard.display.blocks import command_line, cost_words, decision_block, one_line
from workyard.history.browsing import MAX_SEARCH_CHARS, HistoryEntry, list_history
from workyard.tui.screens import Choice, Picker, among
from workyard.words import counted

if TYPE_CHECKING:
    from workyard.tui.app import Ui

LISTED = 100
_STATUSES = {"done": "", "waiting": "needs an answer", "budget_spent": "budget spent"}
_QUEUE_ACTIONS = {"edit": "Edit", "steer": "Send now", "move": "Move to the front", "remove": "Remove"}


async def conversations(ui: "Ui", _: str) -> None:
    session = ui.session

    async def search(words: str) -> list[Choice[str]]:
        page = await session.api(
            list_history, session.project, search=words[:MAX_SEARCH_CHARS], origin="chat", limit=LISTED
        )
        return [
            _entry(entry) for entry in page.entries if entry.matches and (words or entry.origin == "chat")
        ]

    if picked := await ui.push_screen_wait(Picker("Conversations", search, empty="There are none yet.")):
        await session.open(picked)


async def needs_you(ui: "Ui", _: str) -> None:
    """Picking one opens its conversation, where the request is read whole before it is answered."""
    choices = [*map(_decision, await ui.session.api(list_decisions))]
    if picked := await ui.push_screen_wait(Picker("Needs you", among(choices), empty="Nothing needs you.")):
        await ui.session.open(picked)


async def delegates(ui: "Ui", _: str) -> None:
    parent = ui.session.conversation.id
    choices = [*map(_delegate, await ui.session.api(list_delegates, parent))]
    if picked := await ui.push_screen_wait(Picker("Delegates", among(choices), empty="It has none.")):
        await ui.session.open(picked, within=parent)


async def queue(ui: "Ui", _: str) -> None:
    api, conversation = ui.session.api, ui.session.conversation.id
    messages = (await api(inbox.get_message_queue, conversation)).messages
    choices = [Choice(message, one_line(message.text, 300)) for message in messages]
    if not (message := await ui.push_screen_wait(Picker("Queue", among(choices), empty="It is empty."))):
        return
    actions = [Choice(action, _QUEUE_ACTIONS[action]) for action in message.can]
    match await ui.push_screen_wait(Picker(one_line(message.text, 70), among(actions))):
        case "edit":
            await take_back(ui, message)
        case "steer":
            await steer(ui, message)
        case "move":
            order = sorted((each.seq for each in messages), key=lambda seq: seq != message.seq)
            await api(inbox.reorder_message_queue, conversation, inbox.MessageOrder(order=order))
        case "remove":
            await api(inbox.remove_queued_message, conversation, message.seq)


async def take_back(ui: "Ui", message: inbox.QueuedMessage) -> None:
    """Out of the queue, so that it cannot be read while it is being edited."""
    await ui.session.api(inbox.remove_queued_message, ui.session.conversation.id, message.seq)
    ui.view.composer.put(message.text)


async def steer(ui: "Ui", message: inbox.QueuedMessage) -> None:
    change = inbox.QueuedMessageChange(delivery="steer")
    await ui.session.api(inbox.update_queued_message, ui.session.conversation.id, message.seq, change)


def _entry(entry: HistoryEntry) -> Choice[str]:
    status, found = _STATUSES.get(entry.status, entry.status), "".join(piece.text for piece in entry.snippet)
    kind = "delegate" if entry.origin == "delegate" else "fork" * bool(entry.parent)
    return Choice(
        entry.id, entry.title, _dotted(_ago(entry.updated_at), status, kind, entry.workspace_name, found)
    )


def _decision(decision: Decision) -> Choice[str]:
    command = getattr(decision.subject, "command", "")
    asked = command_line(command) if command else one_line(decision_block(decision.subject, None).plain)
    about = _dotted(_ago(decision.created_at), "run" * (decision.origin == "run"), decision.title)
    return Choice(decision.conversation, asked.removeprefix("? "), about)


def _delegate(delegate: Delegate) -> Choice[str]:
    status, cost = _STATUSES.get(delegate.status) or delegate.status, cost_words(delegate.usage)
    return Choice(
        delegate.id, delegate.title, _dotted(status, counted(delegate.steps, "step"), cost * ("$" in cost))
    )


def _dotted(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _ago(moment: datetime) -> str:
    minutes = int((datetime.now(UTC) - moment).total_seconds() // 60)
    if minutes < 60:
        return f"{minutes} min ago" if minutes > 0 else "just now"
    return f"{minutes // 60} h ago" if minutes < 24 * 60 else f"{moment.astimezone():%-d %b %Y}"
