"""Everything that the loop knows about a conversation, folded from its events and from nothing else."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from workyard import events as ev
from workyard.engine import notes
from workyard.engine.acp.memory import Memory
from workyard.engine.backlog import MOVES, Backlog
from workyard.engine.context import Context
from workyard.engine.turn import PendingCall, Purse, Turn, dated, in_order
from workyard.policy import hosts
from workyard.values.changes import DatedSpan
from workyard.values.content import Call, Text
from workyard.values.details import DelegateReport, FileDetails, GitRecord, Todos
from workyard.values.subjects import HostSubject
from workyard.values.terms import Enforcement, SummaryTerms


@dataclass
class Changeset:
    """What one undo takes back: a turn's changes, or an earlier undo of them."""

    turn: int
    spans: list[DatedSpan] = field(default_factory=list)
    is_undo: bool = False
    seq: int = 0
    """That of the last event which added to it."""
    since: datetime | None = None
    """It is a rewind to this moment, or took one back, and so may reach past its turn."""


class State:
    def __init__(self, start: ev.ConversationStarted) -> None:
        self.start = start
        self.last: ev.Event = start
        self.last_by_person = start.seq
        self.people = {start.by}
        self.zones: dict[str, str] = {}
        """The time zone that each of them last wrote from, where that is known."""
        self.guard, self.model, self.budget = start.guard, start.model, start.budget
        self.summaries = SummaryTerms()
        self.packages_off = start.packages_off
        self.set_by = start.by
        """Who last changed those."""
        self.goal: str | None = None
        self.enforcement: Enforcement | None = None
        self.learned_window: int | None = None
        self.context = Context()
        self.engine = Memory()
        self.inbox: dict[int, ev.MessageSent] = {}
        """Messages that the model has not read, by `seq`, in the order in which it will."""
        self.backlog = Backlog()
        self.reports: dict[int, ev.DelegateReported] = {}
        """Those that the model has not read, by `seq`."""
        self.in_background: set[str] = set()
        """The delegates that have yet to report."""
        self.purses: dict[str, Purse] = {}
        """By the delegates that they pay for. A delegate has its own here too."""
        self.turn: Turn | None = None
        self.turn_began = 0
        """The `seq` at which the latest turn did."""
        self.last_ending: ev.TurnEnded | None = None
        self.last_words = ""
        self.last_turn: Turn | None = None
        self.call_ids: set[str] = set()
        self.approved_hosts: frozenset[str] = frozenset(start.approved_hosts)
        self.git_records: tuple[GitRecord, ...] = ()
        self.known_files: dict[str, str] = {}
        self.todos: Todos | None = None
        self.changesets: list[Changeset] = []
        self.failed_script: str | None = None
        """The init script that this conversation last tried in vain, and does not try again."""
        self._told_of_failed_script = False
        self._for_next_turn: list[DelegateReport] = []

    @property
    def steering(self) -> list[ev.MessageSent]:
        """An engine works on the sign-in of its turn's author, so anyone else's message waits for a turn."""
        steering = (message for message in self.inbox.values() if message.delivery == "steer")
        only = self.turn.author if self.turn and self.model.engine else None
        return [message for message in steering if only in (None, message.by)]

    @property
    def has_work(self) -> bool:
        return self.backlog.has_work

    @property
    def outcome(self) -> ev.TurnOutcome:
        """How its work ended. A message can be stopped before its turn has even begun."""
        outcome = self.last_ending.outcome if self.last_ending else "done"
        return "stopped" if outcome == "done" and self.inbox else outcome

    def apply(self, event: ev.Event) -> None:
        self.last = event
        if isinstance(event, MOVES):
            self.backlog = self.backlog.after(event)
        if isinstance(event, ev.ByPerson):
            self.last_by_person = event.seq
            self.people.add(event.by)
        match event:
            case ev.SettingsChanged():
                if event.model and event.model != self.model:
                    self.model, self.learned_window = event.model, None
                self.guard, self.budget = event.guard or self.guard, event.budget or self.budget
                self.summaries, self.set_by = event.summaries or self.summaries, event.by
                if event.packages_off is not None:
                    self.packages_off = event.packages_off
            case ev.GoalSet():
                self.goal = event.goal
                self.context.note(event.seq, notes.goal(event.goal))
            case ev.MessageSent():
                self.inbox[event.seq] = event
                if event.zone:
                    self.zones[event.by] = event.zone
            case ev.MessageEdited():
                self.inbox[event.message] = _edited(self.inbox[event.message], event)
            case ev.MessageWithdrawn():
                del self.inbox[event.message]
            case ev.QueueReordered():
                self.inbox = {seq: self.inbox[seq] for seq in event.order} | self.inbox
            case ev.SandboxReported():
                self.enforcement = event.enforcement
            case ev.InstructionsLoaded():
                self.context.instruct(event.seq, event.path, event.text)
            case ev.TurnStarted():
                self._begin_turn(event)
            case ev.CallRequested():
                self._begin_call(event)
            case ev.DelegateReported():
                self._note_report(event)
            case ev.ContextOverflowed():
                self.learned_window = event.context_window
            case ev.AttachmentsRefused():
                self.context.detach(event)
            case ev.ContextCompacted():
                self.context.compact(event.keep_from)
            case ev.ContextSummarized():
                self.context.summarize(event.keep_from, event.text)
            case ev.ChangesUndone():
                self._note_undo(event)
        if turn := self.turn:
            self.engine.apply(turn, event)
            self._note_work(turn, event)
            turn.apply(event)

    def _note_work(self, turn: Turn, event: ev.Event) -> None:
        """What of a turn outlasts it. The turn itself then folds the rest."""
        match event:
            case ev.TurnSteered():
                self._read(event, "step")
            case ev.InitScriptDue():
                call = Call(id=event.call, tool=ev.INIT_SCRIPT, arguments={"command": event.script})
                self._add_call(turn, call, event)
            case ev.ModelReplied():
                self._note_reply(turn, event)
            case ev.DecisionAnswered() if event.decision in turn.decisions:
                self._note_answer(turn.decisions[event.decision].request, event)
            case ev.DelegateStarted():
                self.purses[event.delegate] = turn.purse
                if event.background:
                    self.in_background.add(event.delegate)
            case ev.ToolFinished():
                self._note_result(turn, event)
            case ev.LoopNoticed():
                self.context.note(event.seq, event.text)
            case ev.TurnEnded():
                self.turn, self.last_turn, self.last_ending = None, turn, event

    def _add_call(self, turn: Turn, call: Call, init: ev.InitScriptDue | None = None) -> None:
        self.call_ids.add(call.id)
        turn.calls[call.id] = PendingCall(call, len(self.call_ids), init=init)

    def _begin_turn(self, event: ev.TurnStarted) -> None:
        """One that a report begins goes on with the budget that paid for the delegate."""
        if reported := self.reports.get(event.message):
            purse = self.purses[reported.report.delegate]
            purse.seconds += reported.report.evidence.seconds
        elif delegation := self.start.delegation:
            purse = self.purses[self.start.conversation] = Purse(seconds=delegation.seconds)
        else:
            purse = Purse()
        self.turn, self.turn_began = Turn(event.turn, event.author, event.snapshot, purse), event.seq
        self.turn.surfaces = event.surfaces
        self.turn.stopping = self.backlog.held  # a Stop can get in first
        purse.turns.append(self.turn)
        self._read(event, "turn")
        while self._for_next_turn:
            self._take_report(self._for_next_turn.pop(0), event.seq)

    def _begin_call(self, event: ev.CallRequested) -> None:
        self.turn, self.turn_began = Turn(event.turn, event.by, None), event.seq
        self._add_call(self.turn, event.as_call())
        self.turn.calls[event.call].direct = event

    def _read(self, event: ev.TurnStarted | ev.TurnSteered, opens: Literal["turn", "step"]) -> None:
        if reported := self.reports.pop(event.message, None):
            self.context.hear_report(event.seq, notes.reported(reported), opens)
        else:
            self.context.hear(event.seq, self.inbox.pop(event.message), opens)

    def _note_report(self, event: ev.DelegateReported) -> None:
        self.in_background.discard(event.report.delegate)
        if wakes := self.backlog.is_woken_by(event):
            self.reports[event.seq] = event
        else:
            self.context.note(event.seq, notes.reported(event))
        if wakes and not self.turn:
            self._for_next_turn.append(event.report)
        else:
            self._take_report(event.report, event.seq)

    def _take_report(self, report: DelegateReport, seq: int) -> None:
        if turn := self.turn or self.last_turn:
            turn.take_report(report)
            self._note_changes(turn, report.spans, seq)
        self.git_records += report.evidence.git

    def _note_changes(self, turn: Turn, spans: Sequence[DatedSpan], seq: int) -> None:
        if spans:
            latest = self.changesets[-1] if self.changesets else None
            if latest is None or latest.turn != turn.number or latest.is_undo or latest.since:
                self.changesets.append(latest := Changeset(turn.number))
            latest.spans, latest.seq = in_order(latest.spans, spans), seq

    def _note_reply(self, turn: Turn, event: ev.ModelReplied) -> None:
        said = "".join(part.text for part in event.parts if isinstance(part, Text)).strip()
        self.last_words = said or self.last_words
        for part in event.parts:
            if isinstance(part, Call):
                self._add_call(turn, part)
        self.context.reply(event, event.usage.model if event.usage else "")

    def _note_result(self, turn: Turn, event: ev.ToolFinished) -> None:
        if init := turn.calls[event.call].init:
            self._note_init(init, event)
        elif not turn.calls[event.call].direct:
            self.context.answer(event)
        turn.finish_call(event)
        if isinstance(event.details, FileDetails):
            self.known_files[event.details.path] = event.details.digest
        elif isinstance(event.details, Todos):
            self.todos = event.details
        elif isinstance(event.details, GitRecord):
            self.git_records += (event.details,)
        elif isinstance(event.details, DelegateReport):
            self._take_report(event.details, event.seq)
        if event.span:
            self._note_changes(turn, turn.spans[-1:], event.seq)

    def _note_init(self, init: ev.InitScriptDue, result: ev.ToolFinished) -> None:
        """One that was only set aside, as for a new message, falls due again."""
        failed = result.outcome not in ("ok", "skipped")
        if failed:
            self.context.note(result.seq, notes.init_failed(init.script, result))
            self._told_of_failed_script = True
        elif result.outcome == "ok" and self._told_of_failed_script:
            self.context.note(result.seq, notes.INIT_SUCCEEDED)
            self._told_of_failed_script = False
        self.failed_script = init.script if failed and init.first_in == self.start.conversation else None

    def _note_answer(self, request: ev.DecisionRequested, answer: ev.DecisionAnswered) -> None:
        """An answer that no call or process waits for reaches the model as a note."""
        if isinstance(subject := request.subject, HostSubject):
            host, denied = hosts.entry(subject.host, subject.port), answer.answer == "denied"
            if not denied:
                self.approved_hosts |= {host}
            if not request.call and not request.live:
                told = notes.denial(answer.text, host) if denied else notes.host_allowed(host)
                self.context.note(answer.seq, told)
        elif not (request.call or request.live) and answer.text:
            self.context.note(answer.seq, notes.said_of_loop(answer.text))

    def _note_undo(self, event: ev.ChangesUndone) -> None:
        spans = [dated(event.span, event.at)]
        self.changesets.append(Changeset(event.turn, spans, not event.redo, event.seq, event.since))
        self.context.note(event.seq, notes.undone(event))


def _edited(message: ev.MessageSent, edit: ev.MessageEdited) -> ev.MessageSent:
    changes = {"text": edit.text, "skills": edit.skills, "delivery": edit.delivery}
    return message.model_copy(update={name: new for name, new in changes.items() if new is not None})
