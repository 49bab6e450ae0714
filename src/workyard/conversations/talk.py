"""Speaking in a conversation, and changing how it goes on. Each appends events; `advance` does the rest."""

from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, Row

from workyard.agents.roster import find_agent, set_default_guard
from workyard.conversations import choosing
from workyard.conversations.composing.messages import MAX_MESSAGE_BODY_BYTES, NewMessage, composed
from workyard.conversations.listing import Conversation, get_conversation, has_work
from workyard.conversations.options import Options
from workyard.conversations.rights import ConversationAction, audited, find_conversation
from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput, NotFound
from workyard.events import Event, MessageSent, ResumeRequested, SettingsChanged, StopRequested
from workyard.operations import Body, Caller, operation
from workyard.projects.audit import record


class ConversationChange(Body):
    options: Options
    """Its guard, model, budget or packages."""
    remember_guard: bool = False
    """Make the guard the agent's default too, if the caller may edit the agent."""


@operation("POST", "/conversations/{conversation}/messages", max_body_bytes=MAX_MESSAGE_BODY_BYTES)
async def send_message(runtime: Runtime, caller: Caller, conversation: str, body: NewMessage) -> Conversation:
    row = await acting_in(runtime, caller, conversation)
    chosen = await _changed(runtime, row, caller, body.options)
    await choosing.check_usable(runtime, caller, runtime.station(conversation).own_environ, chosen)
    kit = await runtime.kit(conversation)  # if its folder is gone, say so before the message is stored
    message = await composed(runtime, caller, row.project, kit.state.start, kit.computer, body)
    await _append_with(runtime, row, caller, chosen, message)
    return await get_conversation(runtime, caller, conversation)


@operation("PATCH", "/conversations/{conversation}")
async def update_conversation(
    runtime: Runtime, caller: Caller, conversation: str, body: ConversationChange
) -> Conversation:
    """It applies from the next call or step, in the middle of a turn too."""
    row = await acting_in(runtime, caller, conversation)
    chosen, guard = await _changed(runtime, row, caller, body.options), body.options.guard
    if body.options.given().keys() - {"guard", "packages"}:
        await choosing.check_usable(runtime, caller, runtime.station(conversation).own_environ, chosen)

    def remember(db: Connection) -> None:
        assert guard
        agent = find_agent(db, caller, row.agent, "edit")
        set_default_guard(db, agent.id, guard)
        record(db, caller, row.project, "agent.changed", f"{agent.name}: guard")

    await _append_with(runtime, row, caller, chosen)
    if guard and body.remember_guard:
        with suppress(NotFound):
            await runtime.database.write(remember)
            runtime.hub.changed("agents", row.project)
    return await get_conversation(runtime, caller, conversation)


@operation("POST", "/conversations/{conversation}/resume")
async def resume_conversation(runtime: Runtime, caller: Caller, conversation: str) -> Conversation:
    """Go on with an open turn, or follow one that was cut short with another. A done one stays done."""
    row = await acting_in(runtime, caller, conversation)
    if has_work(row) or row.outcome != "done" or row.unread:
        await choosing.check_usable(
            runtime, caller, runtime.station(conversation).own_environ, choosing.current(row)
        )
        by = caller.person
        await runtime.log.append(
            conversation, ResumeRequested(by=by) if has_work(row) else MessageSent(by=by, text="Continue.")
        )
    elif (await runtime.journal(conversation)).state.in_background:
        await runtime.log.append(conversation, ResumeRequested(by=caller.person))
    return await get_conversation(runtime, caller, conversation)


@operation("POST", "/conversations/{conversation}/stop")
async def stop_conversation(runtime: Runtime, caller: Caller, conversation: str) -> Conversation:
    """It returns at once. The turn ends with a `turn_ended` event. A summary that was asked for ends too."""
    row = await acting_in(runtime, caller, conversation, "stop")
    if has_work(row) or _in_upkeep(runtime, row):
        await runtime.log.append(conversation, StopRequested(by=caller.person))
    return await get_conversation(runtime, caller, conversation)


async def acting_in(
    runtime: Runtime, caller: Caller, conversation: str, action: ConversationAction = "send"
) -> Row[Any]:
    row = await runtime.database.read(lambda db: find_conversation(db, caller, conversation, action))
    runtime.visit(conversation, row.project, caller)
    return row


def _in_upkeep(runtime: Runtime, row: Row[Any]) -> bool:
    return runtime.leases.is_held(row.holder, row.renewed_at) and not runtime.deliveries.is_in_hand(row.id)


async def _changed(runtime: Runtime, row: Row[Any], caller: Caller, options: Options) -> Options:
    current = choosing.current(row)
    chosen = (await options.with_real_folders(runtime, caller, row.computer)).over(current)
    if chosen.access() != current.access():
        raise InvalidInput(
            "A conversation's access is fixed when it starts. To go on with other access and keep the "
            f"history, use `workyard run --fork {row.id}`."
        )
    return chosen


async def _append_with(
    runtime: Runtime, row: Row[Any], caller: Caller, chosen: Options, *then: Event
) -> None:
    """Whatever in `chosen` is new goes first, into the log and the audit trail alike."""

    def audit(db: Connection) -> None:
        settings = [f"{chosen.guard} guard", chosen.model_choice().label]
        settings += [f"{package} off" for package in chosen.packages_off()]
        record(db, caller, row.project, "conversation.changed", f"{audited(row)}: {', '.join(settings)}")

    if change := _change(row, caller, chosen):
        await runtime.log.append(row.id, change, *then, also=audit)
    elif then:
        await runtime.log.append(row.id, *then)


def _change(row: Row[Any], caller: Caller, chosen: Options) -> SettingsChanged | None:
    current = choosing.current(row)
    guard = chosen.guard if chosen.guard != current.guard else None
    model = chosen.model_choice() if chosen.model_choice() != current.model_choice() else None
    budget = chosen.budget() if chosen.budget() != current.budget() else None
    off = chosen.packages_off() if chosen.packages_off() != current.packages_off() else None
    changed = SettingsChanged(by=caller.person, guard=guard, model=model, budget=budget, packages_off=off)
    return changed if guard or model or budget or off is not None else None
