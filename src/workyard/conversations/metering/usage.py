"""What a project's chats and runs have used, read from the ledger."""

from datetime import date, timedelta

from sqlalchemy import ColumnElement, Connection, func, select

from workyard.agents.roster import find_agent
from workyard.agents.tables import agents
from workyard.conversations.metering.spending import AMOUNTS, UsageTotal, today
from workyard.conversations.metering.spending_tables import spending
from workyard.errors import InvalidInput
from workyard.operations import Caller, Services, operation
from workyard.projects.roles import member_of
from workyard.projects.tables import people
from workyard.values import Value

RECENT_DAYS = 30


class UsageLine(UsageTotal):
    id: str
    """A day, a person's id, an agent's id or a model's name."""
    name: str


class UsageReport(Value):
    since: date
    until: date
    total: UsageTotal
    days: list[UsageLine]
    """The latest first, without those on which nothing was used. The other lists have the costliest first."""
    people: list[UsageLine]
    agents: list[UsageLine]
    models: list[UsageLine]


class AgentUsage(Value):
    agent: str
    days: int
    """How many UTC days it covers, up to and with today."""
    everyone: bool
    """Whether it is everyone's spending, as those who may audit see it, or only the caller's own."""
    total: UsageTotal
    models: list[UsageLine]
    """The costliest first."""


@operation("GET", "/projects/{project}/usage")
async def get_usage(
    services: Services, caller: Caller, project: str, since: date | None = None, until: date | None = None
) -> UsageReport:
    """Both days are included, and are in UTC. `until` defaults to today, and `since` to its month's first."""
    last = until or today()
    first = since or last.replace(day=1)

    def read(db: Connection) -> UsageReport:
        member_of(db, caller, project, "audit")
        if first > last:
            raise InvalidInput(f"The period begins on {first}, which is after its end on {last}.")
        row = spending.c
        within = (row.project == project) & row.day.between(first.isoformat(), last.isoformat())
        agent_name = func.coalesce(agents.c.name, row.agent_name + " (deleted)")
        days = _lines(db, within, row.day, row.day)
        return UsageReport(
            since=first,
            until=last,
            total=UsageTotal.of_all(days),
            days=sorted(days, key=lambda line: line.id, reverse=True),
            people=_lines(db, within, row.person, func.coalesce(people.c.name, row.person)),
            agents=_lines(db, within, row.agent, agent_name),
            models=_lines(db, within, row.model, row.model),
        )

    return await services.database.read(read)


@operation("GET", "/agents/{agent}/usage")
async def get_agent_usage(services: Services, caller: Caller, agent: str) -> AgentUsage:
    """The stream sends it again whenever it grows."""
    return await services.database.read(lambda db: usage_of(db, caller, agent))


def usage_of(db: Connection, caller: Caller, agent: str) -> AgentUsage:
    project, row = find_agent(db, caller, agent, "read").project, spending.c
    since = today() - timedelta(days=RECENT_DAYS - 1)
    within = (row.project == project) & (row.day >= since.isoformat()) & (row.agent == agent)
    everyone = member_of(db, caller, project).has("audit")
    models = _lines(db, within if everyone else within & (row.person == caller.person), row.model, row.model)
    return AgentUsage(
        agent=agent, days=RECENT_DAYS, everyone=everyone, total=UsageTotal.of_all(models), models=models
    )


def _lines(
    db: Connection, within: ColumnElement[bool], key: ColumnElement[str], name: ColumnElement[str]
) -> list[UsageLine]:
    row = spending.c
    sums = [func.sum(each) for each in AMOUNTS]
    query = (
        select(key, func.max(name), *sums)
        .outerjoin_from(spending, people, people.c.id == row.person)
        .outerjoin(agents, agents.c.id == row.agent)
        .where(within)
        .group_by(key)
        .order_by(*(each.desc() for each in sums), key)
    )
    return [
        UsageLine(id=of, name=name, **dict(UsageTotal.of(*amounts)))
        for of, name, *amounts in db.execute(query)
    ]
