"""One run in full: what the system saw it do."""

from typing import Any

from sqlalchemy import Connection, Row, select

from workyard.conversations.runtime import Runtime
from workyard.events import ChangesRecorded, Event, ModelReplied, TurnEnded, parse_event
from workyard.operations import Caller, operation
from workyard.runs.listing import Run, described
from workyard.runs.records import find_run
from workyard.runs.reviewing.flags import ReviewFlag, flags_of
from workyard.runs.tables import runs
from workyard.store.schema import events
from workyard.values.changes import Changes, FileChange
from workyard.values.content import Text
from workyard.values.details import Assumption, CommandRecord, Evidence, GitRecord
from workyard.values.terms import Enforcement
from workyard.workspaces.machines import if_answered, snapshots_of

_NOTHING = Evidence(changes=Changes(), commands=(), usage=(), steps=0, seconds=0)


class RunReport(Run):
    """While it is under way, this is its work so far. Without `inspect`, only names and counts are filled."""

    instructions: str
    summary: str | None
    """The model's last words. Nothing else here is the model's say."""
    changed_files: list[FileChange]
    more_files: int
    uncovered: list[str]
    """What changed that snapshots do not hold, each with why."""
    flags: list[ReviewFlag]
    flags_unknown: bool
    """Its computer is offline, or no longer lets its files be read."""
    commands: list[CommandRecord]
    git: list[GitRecord]
    assumptions: list[Assumption]
    steps: int
    seconds: float
    enforcement: Enforcement | None
    traces_after: int
    """Up to this `seq`, its log is the history of the run that it continues."""
    follow_ups: list[str]


@operation("GET", "/runs/{run}")
async def get_run(runtime: Runtime, caller: Caller, run: str) -> RunReport:
    def read(db: Connection) -> tuple[Row[Any], Run, TurnEnded | None, dict[str, Any]]:
        row = find_run(db, caller, run)
        follow_ups = select(runs.c.id).filter_by(continues=run)
        return (
            row,
            described(db, runtime, caller, [row])[0],
            ending_of(db, run),
            {
                "summary": last_words(db, run),
                "traces_after": _inherited(db, run),
                "follow_ups": list(db.scalars(follow_ups.order_by(runs.c.created_at))),
            },
        )

    row, brief, ending, more = await runtime.database.read(read)
    evidence = ending.evidence if ending else await _so_far(runtime, row)
    more |= {"instructions": row.instructions, "enforcement": row.enforcement}
    more |= {name: getattr(evidence, name) for name in ("commands", "git", "assumptions", "refused_hosts")}
    flags = await if_answered(runtime, row.computer, flags_of(runtime, row, ending.span)) if ending else []
    report = RunReport(
        **dict(brief) | more,
        changed_files=list(evidence.changes.files),
        more_files=evidence.changes.more_files,
        uncovered=list(evidence.changes.uncovered),
        flags=flags or [],
        flags_unknown=flags is None,
        steps=evidence.steps,
        seconds=evidence.seconds,
    )
    return report if "inspect" in report.can else names_and_counts(report)


def names_and_counts(report: RunReport) -> RunReport:
    left: dict[str, object] = {"instructions": "", "summary": None}
    left |= {name: [] for name in ("commands", "git", "assumptions", "decisions")}
    if is_paired(report):  # a flag's reason can quote its file
        left["flags"] = [ReviewFlag(path=flag.path, reason="It may run later") for flag in report.flags]
    return report.model_copy(update=left)


def is_paired(run: Run) -> bool:
    return run.computer is not None and run.computer.kind == "paired"


def ending_of(db: Connection, run: str) -> TurnEnded | None:
    """With its changes, even where they could be recorded only later."""
    if not isinstance(ending := _own_last(db, run, "turn_ended"), TurnEnded):
        return None
    if ending.unconfirmed and isinstance(late := _own_last(db, run, "changes_recorded"), ChangesRecorded):
        evidence = ending.evidence.model_copy(update={"changes": late.changes})
        return ending.model_copy(update={"unconfirmed": False, "span": late.span, "evidence": evidence})
    return ending


def last_words(db: Connection, run: str) -> str | None:
    reply = _own_last(db, run, "model_replied")
    parts = reply.parts if isinstance(reply, ModelReplied) else ()
    return "\n\n".join(part.text for part in parts if isinstance(part, Text)).strip() or None


async def _so_far(runtime: Runtime, row: Row[Any]) -> Evidence:
    if row.phase != "live" or not row.conversation:
        return _NOTHING
    state = (await runtime.journal(row.id)).state
    if (turn := state.turn) is None:  # it is about to begin, or has ended since its row was read
        ending = state.last_ending
        return ending.evidence if ending and not state.inbox else _NOTHING

    async def changes() -> Changes:
        async with snapshots_of(runtime, row.computer, row.folder) as snapshots:
            return await snapshots.changes(list(turn.spans), diffs=False)

    unknown = Changes(uncovered=("its changes, for as long as its folder cannot be reached",))
    return turn.evidence(await if_answered(runtime, row.computer, changes()) or unknown)


def _inherited(db: Connection, run: str) -> int:
    """A run has one message of its own, which follows whatever it inherited."""
    return max(_last_seq(db, run, "message_sent") - 1, 0)


def _last_seq(db: Connection, run: str, kind: str) -> int:
    query = select(events.c.seq).filter_by(conversation=run, type=kind)
    return db.scalar(query.order_by(events.c.seq.desc()).limit(1)) or 0


def _own_last(db: Connection, run: str, kind: str) -> Event | None:
    if (seq := _last_seq(db, run, kind)) <= _inherited(db, run):
        return None
    return parse_event(db.scalars(select(events.c.json).filter_by(conversation=run, seq=seq)).one())
