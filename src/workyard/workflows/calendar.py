"""What has fired and what will, over a range of time. However much that is, the answer stays small."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta
from heapq import nsmallest
from itertools import count, pairwise, takewhile
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import Field
from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    ScalarSelect,
    Select,
    bindparam,
    case,
    func,
    or_,
    select,
    true,
)

from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput
from workyard.operations import Caller, operation
from workyard.projects.roles import Member, member_of
from workyard.store.schema import now
from workyard.values import Value
from workyard.workflows.counting import DAY, fires_a_day, fires_between, moment, seconds
from workyard.workflows.firings import FIRINGS, Firing, firings_described
from workyard.workflows.records import WorkflowState, rights
from workyard.workflows.tables import firings, workflows
from workyard.workflows.triggers import Instant, Trigger, Zone, parse_trigger, zone_named

MAX_SLOTS = 200
MAX_BLOCKS = 2_000
"""In all the slots of one list together."""
FREQUENT = 12
"""More fires a day than this are one block for the day, even in a calendar of hours."""

SlotLength = Literal["day", "hour", "minute"]

_FAILED = ("failed", "budget_spent")
_NOTABLE, _ONE_OFF, _USUAL = range(3)
_Rank = tuple[int, int, int, int]
"""Which of those three a block is, its count, its first time, and its workflow's place by name."""
_Shared = tuple[int, int, int, list[int]]
"""The same for all the workflows that have one schedule."""


class CalendarBlock(Value):
    """A workflow's past firings within a slot, or else its coming fires there."""

    workflow: str
    name: str
    icon: str | None
    colour: str | None
    state: WorkflowState
    """Of the workflows that are not active, only one-offs have a coming block, which will not fire."""
    at: datetime
    """The first."""
    count: int
    failed: int = 0
    skipped: int = 0
    """Or missed. Several in a row all count at the time of the first."""
    firing: Firing | None = None
    """In a past block, the one whose run has not ended, or else the latest."""
    can: list[Literal["move"]] = Field(default_factory=list)


class CalendarSlot(Value):
    start: datetime
    end: datetime
    blocks: list[CalendarBlock]
    """In order of time."""
    more: int
    """How many are left out. Unended and failed runs are kept first, then one-offs, then the rarest."""


class Calendar(Value):
    slots: list[CalendarSlot]
    """Those with something in them."""
    all_day: list[CalendarSlot]
    """By the hour, the workflows that fire more than 12 times a day are here instead, by the day."""


@operation("GET", "/projects/{project}/calendar")
async def get_calendar(
    runtime: Runtime,
    caller: Caller,
    project: str,
    start: Instant,
    end: Instant,
    zone: Zone = "UTC",
    by: SlotLength = "day",
    workflow: str | None = None,
    limit: Annotated[int, Field(gt=0, le=MAX_BLOCKS)] = 10,
) -> Calendar:
    """Days are those of `zone`, and `limit` is for each slot's blocks. One `workflow` is never all-day."""
    clock = ZoneInfo(zone_named(zone))
    edges = _edges(start, end, by, clock)
    needed = ("id", "name", "icon", "colour", "state", "trigger", "next_due", "owner", "private")
    asked = (workflows.c.project == project) & (workflows.c.id == workflow if workflow else true())
    query: Select[Any] = select(*(workflows.c[name] for name in needed)).where(asked)

    def read(db: Connection) -> Calendar:
        member, apart = member_of(db, caller, project, "read_workflows"), by == "hour" and not workflow
        usual: list[tuple[Row[Any], Trigger]] = []
        frequent: list[tuple[Row[Any], Trigger]] = []
        for row in db.execute(query.order_by(workflows.c.name)):
            trigger = parse_trigger(row.trigger)
            (frequent if apart and fires_a_day(trigger) > FREQUENT else usual).append((row, trigger))
        all_day, days = workflows.c.id.in_([row.id for row, _ in frequent]), _edges(start, end, "day", clock)
        return Calendar(
            slots=_slots(db, runtime, member, usual, asked & ~all_day, edges, limit),
            all_day=_slots(db, runtime, member, frequent, asked & all_day, days, limit),
        )

    return await runtime.database.read(read)


def _edges(start: datetime, end: datetime, by: SlotLength, clock: ZoneInfo) -> list[int]:
    first, last = seconds(start), seconds(end)
    if last <= first:
        raise InvalidInput("The range must end after it starts.")
    later: Iterator[int]
    if by == "day":
        day = start.astimezone(clock).date()
        later = (seconds(datetime.combine(day + days * DAY, time(), clock)) for days in count(1))
    else:
        step = int(timedelta(**{f"{by}s": 1}).total_seconds())
        later = count(first + step, step)
    inner = [at for at, _ in zip(takewhile(lambda at: at < last, later), range(MAX_SLOTS), strict=False)]
    if len(inner) == MAX_SLOTS:
        raise InvalidInput(f"The range is too long. It may have {MAX_SLOTS} {by}s.")
    return [first, *inner, last]


def _slots(
    db: Connection,
    runtime: Runtime,
    member: Member,
    shown: Sequence[tuple[Row[Any], Trigger]],
    among: ColumnElement[bool],
    edges: Sequence[int],
    limit: int,
) -> list[CalendarSlot]:
    """`among` picks those that are `shown`. It costs less than to list them anew for each slot."""
    if not shown:
        return []
    at, stretches = seconds(now()), list(pairwise(edges))
    limit, places = min(limit, MAX_BLOCKS // len(stretches)), {row.id: n for n, (row, _) in enumerate(shown)}
    coming, past = _coming(shown, edges, at, limit), _past(among, limit)
    folded = [
        db.execute(past, {"start": moment(start), "end": moment(end)}).all() if start <= at else []
        for start, end in stretches
    ]
    telling = db.execute(FIRINGS.where(firings.c.id.in_([f.id for folds in folded for f in folds]))).all()
    told = {firing.id: firing for firing in firings_described(db, runtime, member, telling)}

    def block(rank: _Rank, fold: Row[Any] | None) -> CalendarBlock:
        kind, times, first, place = rank
        row = shown[place][0]._asdict()
        if fold:
            own = {"failed": fold.failed, "skipped": fold.skipped, "firing": told[fold.id]}
        else:
            own = {"can": ["move"] if kind == _ONE_OFF and "edit" in rights(member, row) else []}
        return CalendarBlock.model_validate(
            row | own | {"workflow": row["id"], "at": moment(first), "count": times}
        )

    slots = []
    for (start, end), folds, (fires, due) in zip(stretches, folded, coming, strict=True):
        ranked = [((f.kind, f.times, seconds(f.first), places[f.workflow]), f) for f in folds]
        kept = sorted([*ranked, *((rank, None) for rank in fires)], key=lambda each: each[0])
        if blocks := sorted((block(*each) for each in kept[:limit]), key=lambda block: block.at):
            more = due + (folds[0].total if folds else 0) - len(blocks)
            slots.append(CalendarSlot(start=moment(start), end=moment(end), blocks=blocks, more=more))
    return slots


def _coming(
    shown: Sequence[tuple[Row[Any], Trigger]], edges: Sequence[int], at: int, limit: int
) -> list[tuple[list[_Rank], int]]:
    """For each slot, its best ranked blocks and how many it has. A shared schedule is counted once."""
    sharing: defaultdict[tuple[Trigger, int], list[int]] = defaultdict(list)
    for place, (row, trigger) in enumerate(shown if edges[-1] > at else []):
        if row.next_due or (trigger.kind == "once" and row.state != "active"):
            sharing[trigger, max(at, seconds(row.next_due)) if row.next_due else at + 1].append(place)
    slots: list[list[_Shared]] = [[] for _ in pairwise(edges)]
    for (trigger, since), places in sharing.items():
        kind = _ONE_OFF if trigger.kind == "once" else _USUAL
        for slot, (times, first) in fires_between(trigger, edges, since).items():
            slots[slot].append((kind, times, first, places))

    def best(schedules: list[_Shared]) -> list[_Rank]:
        leading = nsmallest(limit, schedules)
        return nsmallest(limit, ((*rank[:3], place) for rank in leading for place in rank[3]))

    return [(best(slot), sum(len(schedule[-1]) for schedule in slot)) for slot in slots]


def _past(among: ColumnElement[bool], limit: int) -> Select[Any]:
    """The best ranked folds from `start` to `end`, each with the `total` of folds and one firing's `id`.

    It is asked once for each slot, since within one the index has each workflow's firings together.
    """
    each = firings.c
    within = (each.due_at >= bindparam("start"), each.due_at < bindparam("end"))
    notable = each.outcome.is_(None) | or_(*(each.outcome == outcome for outcome in _FAILED))
    rank = (
        func.min(case((each.outcome == "done", _USUAL), (notable, _NOTABLE), else_=_USUAL)).label("kind"),
        func.sum(each.times).label("times"),
        func.min(each.due_at).label("first"),
        workflows.c.id.label("workflow"),
    )
    folds = select(*rank).join_from(workflows, firings).where(among, *within).group_by(workflows.c.id).cte()
    best = select(folds).order_by(*folds.c).limit(limit).subquery()
    own = select().where(each.workflow == best.c.workflow, *within)

    def times_of(*outcomes: str) -> ScalarSelect[int]:
        total = func.sum(case(dict.fromkeys(outcomes, each.times), value=each.outcome, else_=0))
        return own.add_columns(total).scalar_subquery()

    telling = own.add_columns(each.id).order_by(each.outcome.is_not(None), each.due_at.desc()).limit(1)
    return select(
        best,
        select(func.count()).select_from(folds).label("total"),
        times_of(*_FAILED).label("failed"),
        times_of("skipped", "missed").label("skipped"),
        telling.label("id"),
    )
