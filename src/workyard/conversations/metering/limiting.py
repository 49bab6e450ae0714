"""Seeing what a project spends, and setting its limits."""

from typing import Annotated, Literal

from pydantic import Field
from sqlalchemy import Connection, delete, func, insert, select

from workyard.conversations.metering import spending as ledger
from workyard.conversations.metering.spending import MEMBERS, PROJECT, SpendingLimits, Spent
from workyard.conversations.metering.spending_tables import spending_limits
from workyard.errors import NotFound
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.projects.people import Person, person_of
from workyard.projects.roles import Member, member_of, memberships
from workyard.projects.tables import members, people
from workyard.values import Value

MAX_USD = 1_000_000_000

Dollars = Annotated[float, Field(ge=0, le=MAX_USD, allow_inf_nan=False)]


class ProjectSpending(Value):
    spent: Spent
    limits: SpendingLimits
    each_member: SpendingLimits
    """For a member who has none of their own."""


class PersonSpending(Value):
    person: Person
    spent: Spent
    limits: SpendingLimits
    """Those that hold for them."""
    own_limits: SpendingLimits
    """Those that were set for them in particular."""


class Spending(Value):
    project: ProjectSpending | None
    """Only for those who may set limits."""
    people: list[PersonSpending]
    """Every member for those who may set limits, and otherwise only the caller."""
    reached: str | None
    """In words, the limit that now allows the caller no more."""
    can: list[Literal["limit"]]


class NewSpendingLimits(Body):
    """Both are replaced. With a null there is no limit or, for a person, that of each member."""

    day: Dollars | None = None
    month: Dollars | None = None


@operation("GET", "/projects/{project}/spending")
async def get_spending(services: Services, caller: Caller, project: str) -> Spending:
    """Estimates at list prices, in this UTC day and month. Tokens of unknown price count toward no limit."""
    return await services.database.read(lambda db: _seen_by(db, member_of(db, caller, project)))


@operation("PUT", "/projects/{project}/spending-limits/{holder}")
async def set_spending_limits(
    services: Services, caller: Caller, project: str, holder: str, body: NewSpendingLimits
) -> Spending:
    """`holder` is `project` for all together, `members` for each one by default, or a member's id."""

    def change(db: Connection) -> Spending:
        member = member_of(db, caller, project, "limit_spending")
        name, amounts = _name_of(db, project, holder), body.model_dump(exclude_none=True)
        db.execute(delete(spending_limits).filter_by(project=project, holder=holder))
        for period, usd in amounts.items():
            db.execute(insert(spending_limits).values(project=project, holder=holder, period=period, usd=usd))
        words = " and ".join(f"${usd:,.2f} a {period}" for period, usd in amounts.items())
        action = "spending_limit.set" if amounts else "spending_limit.removed"
        record(db, caller, project, action, f"{name}: {words}" if words else name)
        return _seen_by(db, member)

    changed = await services.database.write(change)
    services.hub.changed("runs", project)
    services.hub.changed("conversations", project)
    return changed


def _name_of(db: Connection, project: str, holder: str) -> str:
    if holder in (PROJECT, MEMBERS):
        return "The whole project" if holder == PROJECT else "Each member"
    if project not in memberships(db, holder):
        raise NotFound(f"A limit is for `{PROJECT}`, for `{MEMBERS}`, or for one member by their id.")
    return person_of(db, holder).label


def _seen_by(db: Connection, member: Member) -> Spending:
    limits, spent = ledger.limits_in(db, member.project), ledger.spent_in(db, member.project)
    in_charge = member.has("limit_spending")
    query = select(people).join(members).where(members.c.project == member.project)
    query = query if in_charge else query.where(people.c.id == member.person)
    whole = ProjectSpending(
        spent=ledger.total(spent),
        limits=limits.get(PROJECT, SpendingLimits()),
        each_member=limits.get(MEMBERS, SpendingLimits()),
    )
    return Spending(
        project=whole if in_charge else None,
        people=[
            PersonSpending(
                person=Person(id=row.id, name=row.name, email=row.email),
                spent=spent.get(row.id, ledger.total({})),
                limits=ledger.limits_for(limits, row.id),
                own_limits=limits.get(row.id, SpendingLimits()),
            )
            for row in db.execute(query.order_by(func.lower(people.c.name), people.c.id))
        ],
        reached=ledger.limit_reached(db, member.project, member.person),
        can=["limit"] if in_charge else [],
    )
