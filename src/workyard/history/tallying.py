"""Updates a conversation's tally and the search index, in the transaction that appends each event."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Connection, bindparam, case, func, insert, select, update

from workyard import events as ev
from workyard.conversations.rights import is_run
from workyard.conversations.side_rows import is_side
from workyard.history import searching
from workyard.history.tables import changed_paths, tallies
from workyard.store.schema import Moment
from workyard.values.changes import Changes
from workyard.values.content import Call, Text
from workyard.values.details import DelegateReport

SITTING_GAP = timedelta(minutes=30)
"""A person who acts after this long a silence begins a new sitting."""

NOT_ACTIONS = ("fs_write", "fs_edit", "todos", ev.DELEGATE)
"""As in Changes & Actions, a delegate counts only if it is waited for, and then with its calls."""

KEPT_OF_PATH = 600
"""Paths are only counted, and a key in PostgreSQL holds 2,700 bytes."""

_row = tallies.c
_THEIRS = update(tallies).where(_row.conversation == bindparam("of"))
# Built once, since it is all that most steps pay.
_STEP = _THEIRS.values(
    active_at=func.coalesce(bindparam("at", type_=Moment), _row.active_at),
    actions=_row.actions + bindparam("calls"),
    last_model=func.coalesce(bindparam("model"), _row.last_model),
    context_tokens=func.coalesce(bindparam("tokens"), _row.context_tokens),
    context_window=func.coalesce(bindparam("window"), _row.context_window),
)


def note_history(db: Connection, event: ev.Event, inherited: bool) -> None:
    """A fork inherits what was said and how full the context is, but none of the counts."""
    if is_side(event.conversation):
        return
    if isinstance(event, ev.ConversationStarted):
        _begin(db, event)
    elif isinstance(event, ev.ModelReplied):
        _note_step(db, event, inherited)
    elif columns := _context(event) | ({} if inherited else _counts(db, event)):
        db.execute(_THEIRS.values(columns), {"of": event.conversation})
    _index(db, event)


def _begin(db: Connection, event: ev.ConversationStarted) -> None:
    named = event.delegation.parent if event.delegation else event.forked_from
    parent = db.execute(select(tallies).filter_by(conversation=named)).first() if named else None
    row = {
        "conversation": event.conversation,
        "parent": parent and parent.conversation,
        "of_run": event.origin == "run" or bool(parent and parent.of_run),
        "of_workflow": bool(event.workflow or (parent and parent.of_workflow)),
    }
    db.execute(insert(tallies), row | {"sittings": 1, "active_at": event.at})


def _note_step(db: Connection, event: ev.ModelReplied, inherited: bool) -> None:
    calls = sum(isinstance(part, Call) and part.tool not in NOT_ACTIONS for part in event.parts)
    usage = event.usage
    step = {
        "of": event.conversation,
        "at": None if inherited else event.at,
        "calls": 0 if inherited else calls,
        "model": usage and usage.model,
        "tokens": event.context_tokens,
        "window": event.context_window,
    }
    db.execute(_STEP, step)


def _context(event: ev.Event) -> dict[str, Any]:
    match event:
        case ev.ContextCompacted() | ev.ContextSummarized():
            left = _row.context_tokens - event.tokens_freed
            return {"context_tokens": case((left > 0, left), else_=0)}
        case ev.ContextOverflowed():
            return {"context_window": event.context_window}
    return {}


def _counts(db: Connection, event: ev.Event) -> dict[str, Any]:
    match event:
        case ev.ByPerson():
            returned = case((_row.active_at < event.at - SITTING_GAP, 1), else_=0)
            return {"sittings": _row.sittings + returned, "active_at": event.at}
        case ev.InitScriptDue() | ev.DelegateStarted(background=False):
            return {"actions": _row.actions + 1}
        case ev.ToolFinished(details=DelegateReport(calls=calls)):
            return {"actions": _row.actions + sum(calls.values())}
        case ev.ContextCompacted():
            return {"compactions": _row.compactions + 1}
        case ev.ContextSummarized():
            return {"summaries": _row.summaries + 1, "summary_mode": event.mode}
        case ev.TurnEnded(evidence=evidence) if evidence.changes.files:
            return _add_changes(db, event.conversation, evidence.changes)
    return {}


def _add_changes(db: Connection, conversation: str, changes: Changes) -> dict[str, Any]:
    known = db.scalars(select(changed_paths.c.path).filter_by(conversation=conversation))
    if new := {file.path[-KEPT_OF_PATH:] for file in changes.files}.difference(known):
        db.execute(insert(changed_paths), [{"conversation": conversation, "path": path} for path in new])
    return {
        "lines_added": _row.lines_added + sum(file.lines_added or 0 for file in changes.files),
        "lines_removed": _row.lines_removed + sum(file.lines_removed or 0 for file in changes.files),
        "unlisted_files": _row.unlisted_files + changes.more_files,
    }


def _index(db: Connection, event: ev.Event) -> None:
    """Only words that the timeline shows to every reader: no call, result or thinking."""
    match event:
        case ev.MessageSent():
            said = ev.task_in_brief(event.text) if is_run(event.conversation) else event.text
            searching.index(db, event.conversation, event.seq, said)
        case ev.MessageEdited(text=str(text)):
            searching.index(db, event.conversation, event.message, text)
        case ev.MessageWithdrawn():
            searching.forget(db, event.conversation, event.message)
        case ev.ModelReplied() if said := "".join(p.text for p in event.parts if isinstance(p, Text)):
            searching.index(db, event.conversation, event.seq, said)
