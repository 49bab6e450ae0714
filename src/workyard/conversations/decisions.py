"""What waits on a person, and their answers."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, Row, and_, bindparam, select

from workyard.conversations.delegation.delegate_rows import root_of, with_delegates
from workyard.conversations.rights import ROWS, actions, audited, can_read, find_conversation
from workyard.conversations.rules import store_rules
from workyard.conversations.runtime import Runtime
from workyard.conversations.tables import conversations, decisions
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.events import DecisionAnswered, DecisionRequested, ResumeRequested
from workyard.operations import Body, Caller, operation
from workyard.projects.audit import record
from workyard.projects.roles import memberships
from workyard.store.schema import events
from workyard.values import Value
from workyard.values.subjects import Subject
from workyard.values.terms import Requester, Verdict
from workyard.words import Answer, Origin

_ASKED = decisions.alias("asked")
_WITH_CONVERSATIONS = (
    ROWS.add_columns(_ASKED.c.status, events.c.json)
    .join(_ASKED, _ASKED.c.conversation == conversations.c.id)
    .join(events, and_(events.c.conversation == _ASKED.c.conversation, events.c.seq == _ASKED.c.seq))
)
_HEADING = select(conversations).where(conversations.c.id == bindparam("of"))


class Decision(Value):
    id: str
    conversation: str
    """The chat or run to open for it."""
    title: str
    """That of its conversation."""
    delegate: str | None = None
    """The delegate of that conversation which asks, if one does."""
    origin: Origin
    requester: Requester | None = None
    """The app or outside client that asks, if no model does."""
    project: str
    agent: str
    kind: Literal["approval", "question"]
    status: Literal["open", "expired"] | Answer
    subject: Subject
    verdict: Verdict | None
    live: bool
    created_at: datetime


class DecisionAnswer(Body):
    answer: Answer
    text: str | None = Field(default=None, max_length=20_000)
    """The answer to a question, or the reason for a denial."""


@operation("GET", "/decisions")
async def list_decisions(runtime: Runtime, caller: Caller) -> list[Decision]:
    """Oldest first: the open ones that the caller can answer, in conversations that they are in."""

    def read(db: Connection) -> list[Decision]:
        found = _answerable(db, runtime, caller, _ASKED.c.status == "open")
        return _still_open(
            decision for decision, row in found if row.started_by == caller.person or row.invited
        )

    return await runtime.database.read(read)


@operation("POST", "/decisions/{decision}/answer")
async def answer_decision(runtime: Runtime, caller: Caller, decision: str, body: DecisionAnswer) -> Decision:
    """The first answer wins."""
    matches = await runtime.database.read(
        lambda db: list(_answerable(db, runtime, caller, _ASKED.c.id == decision))
    )
    if not matches:
        raise NotFound(
            "There is no such decision, or you may not answer it.", tip="See `workyard decisions`."
        )
    [(found, row)] = matches
    _check(found, body)
    arranges = found.verdict is not None and found.verdict.rule.startswith("arrange")
    if arranges and body.answer != "denied" and caller.person != row.author:
        raise Conflict(
            "This would be done with the rights of whoever began the turn, so only they can approve it."
        )

    def also(db: Connection) -> None:
        if body.answer == "always" and found.verdict:
            store_rules(db, caller.person, row.workspace, found.verdict.always)
        root = find_conversation(db, caller, found.conversation)
        record(db, caller, found.project, f"decision.{body.answer}", audited(root))

    runtime.visit(found.conversation, found.project, caller)
    answered = DecisionAnswered(by=caller.person, decision=decision, answer=body.answer, text=body.text)
    # Whoever follows the chat or run learns from its own log that there is work again.
    go_on = [ResumeRequested(conversation=found.conversation, by=caller.person)] if found.delegate else []
    await runtime.log.append(row.id, answered, also=also, elsewhere=go_on)
    return found.model_copy(update={"status": body.answer})


def open_decisions(db: Connection, runtime: Runtime, caller: Caller, among: Sequence[str]) -> list[Decision]:
    """Those of some chats or runs, and of their delegates, that the caller can answer, oldest first."""
    if not among:
        return []
    where = and_(_ASKED.c.status == "open", _ASKED.c.conversation.in_(with_delegates(db, among)))
    return _still_open(decision for decision, _ in _answerable(db, runtime, caller, where))


def _still_open(found: Iterable[Decision]) -> list[Decision]:
    return sorted((each for each in found if each.status == "open"), key=lambda each: each.created_at)


def _check(decision: Decision, body: DecisionAnswer) -> None:
    if decision.status == "expired":
        raise Conflict(f"Decision {decision.id} has expired.")
    if decision.kind == "question" and body.answer in ("approved", "always"):
        raise InvalidInput(f"{decision.id} is a question. Use `workyard answer {decision.id} TEXT`.")
    if decision.kind == "approval" and body.answer == "answered":
        raise InvalidInput(f"{decision.id} is an approval. Use `workyard approve` or `workyard deny`.")
    if body.answer == "answered" and not (body.text and body.text.strip()):
        raise InvalidInput("The answer is empty.")
    if body.answer == "always" and not (decision.verdict and decision.verdict.always):
        raise InvalidInput("No rule could safely stand for this call. Approve it once, without --always.")


def _answerable(
    db: Connection, runtime: Runtime, caller: Caller, where: ColumnElement[bool]
) -> Iterator[tuple[Decision, Row[Any]]]:
    members = memberships(db, caller.person)
    for row in db.execute(_WITH_CONVERSATIONS.where(where), {"person": caller.person}).all():
        member = members.get(row.project)
        if member and can_read(member, row) and "answer" in actions(member, row):
            asked = DecisionRequested.model_validate_json(row.json)
            died = asked.live and row.holder and not runtime.leases.is_held(row.holder, row.renewed_at)
            root = db.execute(_HEADING, {"of": root_of(row.id)}).one() if row.origin == "delegate" else row
            decision = Decision(
                id=asked.decision,
                conversation=root.id,
                title=root.title,
                delegate=None if root is row else row.id,
                origin=root.origin,
                requester=root.requester,
                project=row.project,
                agent=row.agent,
                kind="approval" if asked.verdict else "question",
                status="expired" if died and row.status == "open" else row.status,
                subject=asked.subject,
                verdict=asked.verdict,
                live=asked.live,
                created_at=asked.at,
            )
            yield decision, row
