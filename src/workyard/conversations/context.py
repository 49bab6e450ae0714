"""What a conversation's model holds in mind: how much of it, and what a summary must keep."""

import asyncio
from typing import Annotated

from pydantic import StringConstraints
from sqlalchemy import ColumnElement, Connection, select

from workyard import events as ev
from workyard.conversations.listing import as_shown
from workyard.conversations.rights import find_conversation
from workyard.conversations.runtime import Runtime
from workyard.conversations.talk import acting_in
from workyard.engine.context import estimate
from workyard.engine.kit import DEFAULT_WINDOW
from workyard.models.endpoints import locate
from workyard.operations import Body, Caller, operation
from workyard.store.schema import events
from workyard.values import Value
from workyard.values.details import Todos
from workyard.values.terms import ModelChoice, SummaryTerms

MAX_GOAL_CHARS = 2_000


class ConversationContext(Value):
    tokens: int
    """As the provider counted them at the last step, less an estimate of what was freed since."""
    context_window: int
    terms: SummaryTerms
    summary: ev.ContextSummarized | None
    """The latest, which stands for all before it."""
    goal: str | None
    """The one that a person set."""
    todos: Todos | None
    """The latest that were accepted."""


class NewSummaryTerms(SummaryTerms, Body):
    """Both are replaced, so one that is left out returns to its default."""


class NewGoal(Body):
    goal: Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_GOAL_CHARS)] | None
    """Null or blank clears it."""


@operation("GET", "/conversations/{conversation}/context")
async def get_context(runtime: Runtime, caller: Caller, conversation: str) -> ConversationContext:
    def read(db: Connection) -> tuple[ModelChoice, list[ev.Event]]:
        row = find_conversation(db, caller, conversation)
        return ModelChoice.model_validate(row.model), _landmarks(db, conversation)

    model, landmarks = await runtime.database.read(read)
    tokens, window, terms, summary, goal, todos = 0, None, SummaryTerms(), None, None, None
    for event in map(as_shown, landmarks):
        match event:
            case ev.ModelReplied() if event.context_tokens is not None:
                tokens, window = event.context_tokens, event.context_window
            case ev.ContextOverflowed():
                window = event.context_window
            case ev.ContextCompacted():
                tokens -= event.tokens_freed
            case ev.ContextSummarized():
                tokens, summary = max(tokens - event.tokens_freed, estimate(event.text)), event
            case ev.SettingsChanged():
                window, terms = None if event.model else window, event.summaries or terms
            case ev.GoalSet():
                goal = event.goal
            case ev.ToolFinished(details=Todos() as accepted):
                todos = accepted
    listed = model.name and not model.engine
    window = window or (await asyncio.to_thread(_listed_window, model) if listed else DEFAULT_WINDOW)
    return ConversationContext(
        tokens=max(tokens, 0), context_window=window, terms=terms, summary=summary, goal=goal, todos=todos
    )


@operation("PUT", "/conversations/{conversation}/summary-terms")
async def set_summary_terms(
    runtime: Runtime, caller: Caller, conversation: str, body: NewSummaryTerms
) -> ConversationContext:
    """They apply from the next step, in the middle of a turn too."""
    await acting_in(runtime, caller, conversation)
    terms = SummaryTerms(threshold=body.threshold, focus=(body.focus or "").strip() or None)
    if terms != (await get_context(runtime, caller, conversation)).terms:
        await runtime.log.append(conversation, ev.SettingsChanged(by=caller.person, summaries=terms))
    return await get_context(runtime, caller, conversation)


@operation("PUT", "/conversations/{conversation}/goal")
async def set_goal(runtime: Runtime, caller: Caller, conversation: str, body: NewGoal) -> ConversationContext:
    """The model is told at its next step, and again in every summary. It starts no turn."""
    await acting_in(runtime, caller, conversation)
    if (goal := body.goal or None) != (await get_context(runtime, caller, conversation)).goal:
        await runtime.log.append(conversation, ev.GoalSet(by=caller.person, goal=goal))
    return await get_context(runtime, caller, conversation)


def _listed_window(model: ModelChoice) -> int:
    """For a model that has yet to reply. The catalog takes about a second to import."""
    from workyard.models.catalog import find_listing, window_of

    return window_of(model, find_listing(locate(model))) or DEFAULT_WINDOW


def _landmarks(db: Connection, conversation: str) -> list[ev.Event]:
    """The few events that settle the context, oldest first. A long log is not read whole for them."""
    log = events.c

    def latest(kind: str, *conditions: ColumnElement[bool]) -> int:
        query = select(log.seq).filter_by(conversation=conversation, type=kind).where(*conditions)
        return db.scalar(query.order_by(log.seq.desc()).limit(1)) or 0

    counted = latest("model_replied", log.json.contains('"usage":{"model"') | log.json.contains('"engine":"'))
    todos = latest("tool_finished", log.json.contains('"details":{"kind":"todos"'))
    wanted = (
        log.seq.in_([counted, todos, latest("context_summarized"), latest("goal_set")])
        | (log.type == "settings_changed")
        | (
            log.type.in_(["context_overflowed", "context_compacted", "context_summarized"])
            & (log.seq > counted)
        )
    )
    found = db.scalars(select(log.json).filter_by(conversation=conversation).where(wanted).order_by(log.seq))
    return [ev.parse_event(json) for json in found]
