"""What each person has spent in a project, and whether they may spend more. No deletion resets the ledger."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from sqlalchemy import Connection, bindparam, case, func, select, text

from workyard.conversations.metering.spending_tables import spending, spending_limits
from workyard.conversations.tables import conversations
from workyard.events import ContextSummarized, Event, usage_in
from workyard.projects.people import person_of
from workyard.store.schema import now
from workyard.values import Value
from workyard.values.content import Usage

Period = Literal["month", "day"]
PERIODS: tuple[Period, ...] = ("month", "day")
"""The longer comes first, since it is the one to tell of when both are used up."""

PROJECT, MEMBERS = "project", "members"
"""The holders of a limit, besides a person: the whole project, and each member who has none of their own."""

AMOUNTS = spending.c["usd", "input_tokens", "output_tokens", "unpriced_tokens"]

_RESETS = {"month": "on the 1st of next month (UTC)", "day": "at midnight UTC"}
_EVERY = {"month": "monthly", "day": "daily"}
_ADD = text("""
    INSERT INTO spending
        (project, day, person, agent, model, agent_name, input_tokens, output_tokens, unpriced_tokens, usd)
    SELECT agents.project, :day, :person, agents.id, :model, agents.name,
        :input_tokens, :output_tokens, :unpriced_tokens, :usd
    FROM agents WHERE agents.id = :agent
    ON CONFLICT (project, day, person, agent, model) DO UPDATE SET
        agent_name = excluded.agent_name,
        input_tokens = spending.input_tokens + excluded.input_tokens,
        output_tokens = spending.output_tokens + excluded.output_tokens,
        unpriced_tokens = spending.unpriced_tokens + excluded.unpriced_tokens,
        usd = spending.usd + excluded.usd
""")
_LIMITS = select(spending_limits).filter_by(project=bindparam("project"))
_PAYER = select(conversations.c.agent, conversations.c.author).where(conversations.c.id == bindparam("id"))


class UsageTotal(Value):
    input_tokens: int
    """All of the input, the cached part included."""
    output_tokens: int
    estimated_usd: float | None
    """At list prices, without the unpriced tokens. Null if those are all that there is."""
    unpriced_tokens: int
    """Input and output of models whose price is unknown."""

    @staticmethod
    def of(usd: float, input_tokens: int, output_tokens: int, unpriced_tokens: int) -> "UsageTotal":
        """From the sums of `AMOUNTS`."""
        unknown = 0 < unpriced_tokens == input_tokens + output_tokens
        return UsageTotal(
            input_tokens=input_tokens,
            output_tokens=output_tokens,
            estimated_usd=None if unknown else usd,
            unpriced_tokens=unpriced_tokens,
        )

    @staticmethod
    def of_all(parts: Sequence["UsageTotal"]) -> "UsageTotal":
        return UsageTotal.of(
            sum(part.estimated_usd or 0 for part in parts),
            sum(part.input_tokens for part in parts),
            sum(part.output_tokens for part in parts),
            sum(part.unpriced_tokens for part in parts),
        )


class Spent(Value):
    """In this UTC day and month."""

    day: UsageTotal
    month: UsageTotal


class SpendingLimits(Value):
    """Dollars. A null is no limit."""

    day: float | None = None
    month: float | None = None

    def over(self, default: "SpendingLimits") -> "SpendingLimits":
        return default.model_copy(update=self.model_dump(exclude_none=True))

    def reached_by(self, spent: Spent) -> Period | None:
        limits = self.model_dump(exclude_none=True)
        usd = {period: used.estimated_usd or 0 for period, used in spent}
        return next((p for p in PERIODS if p in limits and usd[p] >= limits[p]), None)


def note_spending(db: Connection, event: Event, inherited: bool) -> None:
    """It goes to the turn's author. A summary that a person asks for is theirs, and is charged there."""
    asked_for = isinstance(event, ContextSummarized) and event.mode == "manual"
    if inherited or asked_for or not (usage := usage_in(event)):
        return
    agent, author = db.execute(_PAYER, {"id": event.conversation}).one()
    charge(db, agent, author, usage)


def charge(db: Connection, agent: str, person: str, usage: Usage) -> None:
    if not (usage.input_tokens or usage.output_tokens):
        return
    unpriced = usage.input_tokens + usage.output_tokens if usage.estimated_usd is None else 0
    amounts = dict(usage) | {"unpriced_tokens": unpriced, "usd": usage.estimated_usd or 0}
    db.execute(_ADD, {"agent": agent, "person": person, "day": today().isoformat(), **amounts})


def today() -> date:
    return now().date()


def limit_reached(db: Connection, project: str, person: str) -> str | None:
    """In words, the limit that allows this person no more in this project for now.

    The whole project can read these words on a run, so they hold no amount.
    """
    if not (limits := limits_in(db, project)):
        return None
    spent = spent_in(db, project)
    if period := limits.get(PROJECT, SpendingLimits()).reached_by(total(spent)):
        who, whose = "The project", "its"
    elif period := limits_for(limits, person).reached_by(spent.get(person, total({}))):
        who, whose = person_of(db, person).name, "their"
    else:
        return None
    return (
        f"{who} has reached {whose} {_EVERY[period]} spending limit. "
        f"It resets {_RESETS[period]}, and an admin can raise it in Settings."
    )


def limits_in(db: Connection, project: str) -> dict[str, SpendingLimits]:
    """By holder."""
    found: dict[str, dict[str, float]] = {}
    for row in db.execute(_LIMITS, {"project": project}):
        found.setdefault(row.holder, {})[row.period] = row.usd
    return {holder: SpendingLimits(**amounts) for holder, amounts in found.items()}


def limits_for(limits: dict[str, SpendingLimits], person: str) -> SpendingLimits:
    return limits.get(person, SpendingLimits()).over(limits.get(MEMBERS, SpendingLimits()))


def spent_in(db: Connection, project: str) -> dict[str, Spent]:
    """By person, those who have left included."""
    until, row = today(), spending.c
    of_today = [func.sum(case((row.day == until.isoformat(), each), else_=0)) for each in AMOUNTS]
    query = select(row.person, *of_today, *map(func.sum, AMOUNTS)).group_by(row.person)
    query = query.where(row.project == project, row.day >= until.replace(day=1).isoformat())
    return {
        person: Spent(day=UsageTotal.of(*sums[: len(AMOUNTS)]), month=UsageTotal.of(*sums[len(AMOUNTS) :]))
        for person, *sums in db.execute(query)
    }


def total(spent: dict[str, Spent]) -> Spent:
    days, months = [each.day for each in spent.values()], [each.month for each in spent.values()]
    return Spent(day=UsageTotal.of_all(days), month=UsageTotal.of_all(months))
