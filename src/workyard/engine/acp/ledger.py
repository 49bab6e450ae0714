"""An engine's own calls: each passes the gate if the engine asks, and gets one result and its file changes.

A call that was asked about lies between two snapshots, under the workspace's lock, as any does. One that was
not is given what has changed since the last change or wait: in the files that it names, or else in all.
An engine does not wait for a snapshot, so what is plainly another call's work is left for that one.
"""

from collections.abc import Iterable, Sequence
from contextlib import AsyncExitStack, suppress
from copy import copy

from workyard.engine.acp.intents import Intent, intent_of
from workyard.engine.acp.news import News, Told
from workyard.engine.acp.reports import Report
from workyard.engine.acp.scribe import Scribe
from workyard.engine.calls import PATIENCE_S, with_changes
from workyard.engine.clearance import answered, bare_result
from workyard.engine.halts import unless_halted
from workyard.engine.kit import Kit
from workyard.engine.turn import PendingCall, Turn
from workyard.errors import Conflict, WorkyardError
from workyard.events import CallOutcome, DecisionExpired, DecisionRequested, ToolFinished, ToolStarted
from workyard.policy.boundary import is_within
from workyard.policy.effects import Writes
from workyard.policy.engines import UNASKED, judge_engine_call
from workyard.store.schema import new_id
from workyard.values.changes import Changes
from workyard.values.details import Details, FileDetails, JobDetails
from workyard.values.subjects import FileSubject, Subject
from workyard.values.terms import Verdict

MAX_OPEN = 500
GAVE_UP = "The engine stopped waiting for it."


class Ledger:
    def __init__(self, kit: Kit, turn: Turn, scribe: Scribe, unread: Iterable[News]) -> None:
        self.open: dict[str, Report] = {}
        self.stopping = False
        """A call that now fails was cut short."""
        self._kit, self._turn, self._scribe, self._unread = kit, turn, scribe, unread
        self._lock = AsyncExitStack()
        self._locked = False
        self._changing: set[Report] = set()
        """The allowed calls for which the lock is held."""

    async def note(self, told: Told, *, asks: bool = False) -> Report | None:
        if report := self.open.get(told.id):
            report.add(told)
        elif not (told.begins or asks):
            return None  # a late word on one that has ended
        elif len(self.open) < MAX_OPEN:
            report = self.open[told.id] = Report.begun(told)
        else:
            raise WorkyardError(f"The engine has over {MAX_OPEN} calls going at once.")
        if report.status in ("completed", "failed") and not asks:
            del self.open[told.id]
            if not report.lent and not (report.turned_down and report.status == "failed"):
                await self._completed(report)
        elif not report.lent and (asks or (report.status == "in_progress" and not report.turned_down)):
            report.turned_down = False
            await self._logged(report)
        return report

    async def decide(self, report: Report) -> bool | None:
        """Whether the engine may go ahead. With `None`, it is to wait."""
        kit, pending = self._kit, report.pending
        if report.lent or pending is None:
            return report.lent
        if denied := answered(pending):
            return await self._turn_down(report, denied)
        intent = await intent_of(report, kit.computer)
        verdict = judge_engine_call(intent.grant, intent.effects, await kit.policy())
        if verdict.action == "refuse":
            refused = bare_result(pending, "refused", f"Refused: {verdict.reason}", verdict)
            return await self._turn_down(report, refused)
        if not intent.only_reads and (taken := await kit.holds.folder_taken()):
            return await self._turn_down(report, bare_result(pending, "refused", f"Refused: {taken}"))
        approved = [*kit.state.engine.approved, *([pending.approved.subject] if pending.approved else [])]
        if verdict.action == "ask" and intent.subject not in approved:
            await self._ask(pending, intent.subject, verdict)
            return None
        if expired := self._expired(pending, "The call no longer waits for it."):
            await kit.journal.append(*expired)
            return await self.decide(report)  # an answer may have got in first
        return True if pending.started else await self._start(report, pending, intent, verdict)

    async def set_aside(self, report: Report, why: str) -> None:
        """One whose decision outlasts the process stays in the log, to wait for its answer."""
        if (pending := report.pending) is None:
            report.turned_down = True
        elif pending.decision and not pending.decision.request.live and not pending.started:
            report.pending, report.turned_down = None, True
        else:
            await self._turn_down(
                report, answered(pending) or bare_result(pending, "skipped", f"Not run. {why}")
            )

    async def cut_short(self, report: Report) -> None:
        if self.stopping:
            await self._finish(report, "stopped", f"{report.printed.rstrip()}\n[Stopped.]".lstrip())
        else:
            await self._finish(report, "interrupted", "The engine did not say how this ended.")

    async def _finish(self, report: Report, outcome: CallOutcome, text: str) -> None:
        kit, pending = self._kit, await self._logged(report)
        intent, call = await intent_of(report, kit.computer), pending.call
        refusals = kit.doorkeeper.take_refusals()
        finished = ToolFinished(
            call=call.id,
            tool=call.tool,
            outcome=outcome,
            text=text + "".join(f"\n[Connection refused: {v.reason}]" for v in refusals),
            details=_details(report, pending, intent.subject),
            refusals=refusals,
        )
        if (before := kit.state.engine.snapshot) and (report in self._changing or not intent.only_reads):
            if not self._locked and not await unless_halted(kit.journal, self._hold()):
                await self._hold(PATIENCE_S)  # after a Stop, a record without the lock is better than none
            only = self._inside(intent) if report.kind == "edit" and report not in self._changing else ()
            plain, finished = finished, await with_changes(kit, finished, before, only=only)
            if (own := await self._own_share(report, intent, finished.changes)) is not None:
                finished = await with_changes(kit, plain, before, only=own) if own else plain
        if outcome == "ok" and not finished.changes and (outside := self._outside(intent)):
            finished = finished.model_copy(update={"changes": Changes(uncovered=outside)})
        started = [] if pending.started else [self._started(pending, _brief(intent.subject), UNASKED, None)]
        ended = self._expired(pending, GAVE_UP)
        await kit.journal.append(*ended, *started, *kit.doorkeeper.expired(self._turn), finished)
        await self._done_with(report)

    async def _own_share(
        self, report: Report, intent: Intent, changes: Changes | None
    ) -> Sequence[str] | None:
        """Of the files that have changed, if some are another call's. That call then gets the rest."""
        if not changes or changes.more_files or not (others := self._also_changing(report)):
            return None
        computer, named = self._kit.computer, set(self._inside(intent))
        changed = {f"{computer.boundary.root}/{file.path}" for file in changes.files}
        theirs: set[str] = set()
        for other in others:
            if not (its := await intent_of(other, computer)).only_reads:
                theirs |= changed if named and other.command else changed.intersection(self._inside(its))
        theirs -= named
        return sorted(changed - theirs) if theirs else None

    def _also_changing(self, report: Report) -> list[Report]:
        """The other calls that were allowed, or that the engine has said are done in news not yet taken."""
        ahead = {call: copy(each) for call, each in self.open.items()}
        for told in (news for news in self._unread if isinstance(news, Told)):
            if told.id in ahead:
                ahead[told.id].add(told)
            elif told.begins:
                ahead[told.id] = Report.begun(told)
        done = (each for each in ahead.values() if each.status == "completed" and each.may_be_changing)
        return [*self._changing - {report}, *done]

    async def waited(self) -> None:
        """Before it is answered. What changed while it waited is not the work of its next call."""
        memory, snapshots = self._kit.state.engine, self._kit.computer.snapshots
        busy = self._locked or any(each.may_be_changing for each in self.open.values())
        if memory.snapshot and not busy:
            with suppress(Conflict):
                async with snapshots.exclusive(PATIENCE_S):
                    memory.snapshot = await snapshots.take()

    async def let_go(self) -> None:
        self._locked = False
        await self._lock.aclose()

    async def _completed(self, report: Report) -> None:
        pending = report.pending
        if report.status == "failed" and pending and pending.decision and not pending.started:
            await self.set_aside(report, GAVE_UP)
            return
        if self.stopping and report.exit_code is None and (report.command or report.status == "failed"):
            await self.cut_short(report)  # OpenCode says that a command which it killed has completed
            return
        failed = report.status == "failed" or bool(report.exit_code)
        text = report.printed or report.text
        if report.changes_files and not failed:
            text = f"Changed {', '.join(report.paths) or 'files'}."  # its own words may quote a secret file
        if report.exit_code is not None:
            text = f"{text.rstrip()}\n[Exit code {report.exit_code}.]".lstrip("\n")
        await self._finish(report, "error" if failed else "ok", text)

    async def _logged(self, report: Report) -> PendingCall:
        report.pending = report.pending or await self._scribe.call(*report.as_ours())
        return report.pending

    async def _ask(self, pending: PendingCall, subject: Subject, verdict: Verdict) -> None:
        asked = pending.decision.request if pending.decision else None
        if asked and asked.decision in self._turn.decisions and asked.subject == subject:
            return
        request = DecisionRequested(
            decision=new_id("d"),
            call=pending.call.id,
            package=self._scribe.package,
            subject=subject,
            verdict=verdict,
            live=self._kit.doorkeeper.attended,
        )
        await self._kit.journal.append(*self._expired(pending, "The call has changed."), request)

    async def _start(
        self, report: Report, pending: PendingCall, intent: Intent, verdict: Verdict
    ) -> bool | None:
        kit, before = self._kit, None
        if kit.state.engine.snapshot and not intent.only_reads:
            if not await unless_halted(kit.journal, self._hold()):
                return None
            others = (each for each in self.open.values() if each is not report and each.may_be_changing)
            before = kit.state.engine.snapshot if any(others) else await kit.computer.snapshots.take()
            self._changing.add(report)
        shown = intent.subject if intent.subject in kit.state.engine.approved else _brief(intent.subject)
        await kit.journal.append(self._started(pending, shown, verdict, before))
        return True

    async def _turn_down(self, report: Report, result: ToolFinished) -> bool:
        assert report.pending
        await self._kit.journal.append(*self._expired(report.pending, result.text), result)
        await self._done_with(report)
        report.turned_down = True
        return False

    async def _done_with(self, report: Report) -> None:
        report.pending = None
        self._changing.discard(report)
        if not self._changing:
            await self.let_go()

    async def _hold(self, patience: float = float("inf")) -> bool:
        if not self._locked:
            try:
                await self._lock.enter_async_context(self._kit.computer.snapshots.exclusive(patience))
            except Conflict:
                return False
            self._locked = True
        return True

    def _expired(self, pending: PendingCall, why: str) -> list[DecisionExpired]:
        asked = pending.decision.request.decision if pending.decision else ""
        return [DecisionExpired(decision=asked, reason=why)] if asked in self._turn.decisions else []

    def _started(
        self, pending: PendingCall, subject: Subject, verdict: Verdict, snapshot: str | None
    ) -> ToolStarted:
        return ToolStarted(
            call=pending.call.id,
            tool=pending.call.tool,
            package=self._scribe.package,
            subject=subject,
            verdict=verdict,
            snapshot=snapshot,
        )

    def _inside(self, intent: Intent) -> list[str]:
        written = (effect.path for effect in intent.effects if isinstance(effect, Writes))
        return [path for path in written if is_within(path, self._kit.computer.boundary.root)]

    def _outside(self, intent: Intent) -> tuple[str, ...]:
        boundary = self._kit.computer.boundary
        return tuple(
            f"{effect.path} (outside the workspace)"
            for effect in intent.effects
            if isinstance(effect, Writes)
            and not any(is_within(effect.path, folder) for folder in (boundary.root, boundary.scratch))
        )


def _brief(subject: Subject) -> Subject:
    return FileSubject(path=subject.path) if isinstance(subject, FileSubject) else subject


def _details(report: Report, pending: PendingCall, subject: Subject) -> Details | None:
    if report.command and report.exit_code is not None:
        return JobDetails(job=pending.number, exit_code=report.exit_code)
    if pending.call.tool == "fs_read" and isinstance(subject, FileSubject):
        return FileDetails(path=subject.path, digest="")  # so a model that takes over must read it again
    return report.plan
