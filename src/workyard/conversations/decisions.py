"""What waits on a person, and their answers."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, and_, select

from workyard.conversations.runtime import Runtime
from workyard.conversations.tables import decisions
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.events import DecisionAnswered, DecisionRequested
from workyard.projects.people import Caller
from workyard.store.schema import events, logs
from workyard.values import Subject, Value, Verdict
from workyard.words import Answer


class Decision(Value):
    id: str
    conversation: str
    kind: Literal["approval", "question"]
    status: Literal["open", "expired"] | Answer
    subject: Subject
    verdict: Verdict | None
    live: bool
    at: datetime


async def open_decisions(runtime: Runtime) -> list[Decision]:
    return [found for found in await _find(runtime, decisions.c.status == "open") if found.status == "open"]


async def decide(
    runtime: Runtime, caller: Caller, decision: str, answer: Answer, text: str | None = None
) -> Decision:
    found = next(iter(await _find(runtime, decisions.c.id == decision)), None)
    if found is None:
        raise NotFound(f"There is no decision {decision}. See `workyard decisions`.")
    if found.status == "expired":
        raise Conflict(f"Decision {decision} has expired.")
    if found.kind == "question" and answer in ("approved", "always"):
        raise InvalidInput(f"{decision} is a question. Use `workyard answer {decision} TEXT`.")
    if found.kind == "approval" and answer == "answered":
        raise InvalidInput(f"{decision} is an approval. Use `workyard approve` or `workyard deny`.")
    if answer == "answered" and not (text and text.strip()):
        raise InvalidInput("The answer is empty.")
    if answer == "always" and not (found.verdict and found.verdict.always):
        raise InvalidInput("No rule could safely stand for this call. Approve it once, without --always.")
    answered = DecisionAnswered(by=caller.person, decision=decision, answer=answer, text=text)
    await runtime.log.append(found.conversation, answered)
    return found.model_copy(update={"status": answer})


async def _find(runtime: Runtime, where: ColumnElement[bool]) -> list[Decision]:
    requested = and_(events.c.conversation == decisions.c.conversation, events.c.seq == decisions.c.seq)
    tables = decisions.join(events, requested).join(logs, logs.c.id == decisions.c.conversation)
    query = select(decisions.c.status, events.c.json, logs.c.holder, logs.c.renewed_at).select_from(tables)
    found = []
    for row in await runtime.database.read(lambda db: db.execute(query.where(where)).all()):
        asked = DecisionRequested.model_validate_json(row.json)
        died = asked.live and row.holder and not runtime.leases.is_held(row.holder, row.renewed_at)
        found.append(
            Decision(
                id=asked.decision,
                conversation=asked.conversation,
                kind="approval" if asked.verdict else "question",
                status="expired" if died and row.status == "open" else row.status,
                subject=asked.subject,
                verdict=asked.verdict,
                live=asked.live,
                at=asked.at,
            )
        )
    return sorted(found, key=lambda decision: decision.at)
