"""What each person has spent in a project, and whether they may spend more. No deletion resets the ledger."""

from datetime import date
from typing import Literal

from sqlalchemy import Connection, bindparam, case, func, select, text

from workyard.conversations.metering.spending_tables import spending, spending_limits
from workyard.conversations.tables import conversations
from workyard.events import Event, usage_in
from workyard.projects.people import person_of
from workyard.store.schema import now
from workyard.values import Value
from workyard.values.content import Usage

Period = Literal["month", "day"]
PERIODS: tuple[Period, ...] = ("month", "day")
"""The longer comes first, since it is the one to tell of when both are used up."""

PROJECT, MEMBERS = "project", "members"
"""The holders of a limit, besides a person: the whole project, and each member who has none of their own."""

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


class SpentDollars(Value):
    """Dollars, estimated at list prices, in this UTC day and month."""

    day: float = 0
    month: float = 0


class SpendingLimits(Value):
    """Dollars. A null is no limit."""

    day: float | None = None
    month: float | None = None

    def over(self, default: "SpendingLimits") -> "SpendingLimits":
        return default.model_copy(update=self.model_dump(exclude_none=True))

    def reached_by(self, spent: SpentDollars) -> Period | None:
        limits = self.model_dump(exclude_none=True)
        return next((p for p in PERIODS if p in limits and getattr(spent, p) >= limits[p]), None)


def note_spending(db: Connection, event: Event, inherited: bool) -> None:
    if inherited or not (usage := usage_in(event)) or not (usage.input_tokens or usage.output_tokens):
        return
    agent, author = db.execute(_PAYER, {"id": event.conversation}).one()
    charge(db, agent, author, usage)


def charge(db: Connection, agent: str, person: str, usage: Usage) -> None:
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
    elif period := limits_for(limits, person).reached_by(spent.get(person, SpentDollars())):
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


def spent_in(db: Connection, project: str) -> dict[str, SpentDollars]:
    """By person, those who have left included."""
    until, row = today(), spending.c
    of_today = func.sum(case((row.day == until.isoformat(), row.usd), else_=0))
    query = select(row.person, of_today, func.sum(row.usd)).group_by(row.person)
    query = query.where(row.project == project, row.day >= until.replace(day=1).isoformat())
    return {person: SpentDollars(day=day, month=month) for person, day, month in db.execute(query)}


def total(spent: dict[str, SpentDollars]) -> SpentDollars:
    return SpentDollars(day=sum(s.day for s in spent.values()), month=sum(s.month for s in spent.values()))
