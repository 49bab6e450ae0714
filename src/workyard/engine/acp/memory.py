"""What an engine's session has heard and what it is yet to be told, folded from the log."""

from dataclasses import dataclass

from workyard import events as ev
from workyard.engine.notes import denial
from workyard.engine.turn import PendingCall, Turn
from workyard.values.content import Call
from workyard.values.subjects import Subject


@dataclass(frozen=True)
class Owed:
    """A result that ACP has no way to give but in a prompt."""

    call: Call
    result: ev.ToolFinished


class Memory:
    def __init__(self) -> None:
        self.prompted: ev.EnginePrompted | None = None
        """The latest, unless one of Workyard's own models has worked since."""
        self.heard: ev.EnginePrompted | None = None
        """The latest that was replied to."""
        self.kept: ev.EnginePrompted | None = None
        """The last of a turn that this session saw through. No cancelling can have taken that from it."""
        self.owed: list[Owed] = []
        self.approved: list[Subject] = []
        """What a person said yes to in this turn, when the engine no longer waited. Each holds once."""
        self.snapshot: str | None = None
        """The folder, as far as the engine's changes to it are accounted for."""
        self.first_snapshot: str | None = None
        """The folder as of its first prompt in this turn."""
        self.cut_off = False
        """Its process has ended, in the middle of a turn, since it was prompted."""
        self.guard_set = 0
        """The `seq` at which the guard last changed."""

    @property
    def newly_owed(self) -> list[Owed]:
        return [each for each in self.owed if self.prompted and each.result.seq > self.prompted.seq]

    def apply(self, turn: Turn, event: ev.Event) -> None:
        """Before the turn folds it."""
        match event:
            case ev.EnginePrompted():
                if event.how not in ("resumed", "same"):
                    self.heard = self.kept = None
                self.prompted, self.snapshot, self.cut_off = event, event.snapshot, False
                self.first_snapshot = self.first_snapshot or event.snapshot
            case ev.TurnResumed():
                self.cut_off = True
            case ev.SettingsChanged() if event.guard:
                self.guard_set = event.seq
            case ev.ModelReplied() if event.engine is None:
                self.prompted, self.heard, self.kept, self.owed = None, None, None, []
            case ev.ModelReplied() if event.parts or event.finish == "complete":
                self.heard = self.prompted
                self.owed = [each for each in self.newly_owed if each.result.text != denial(None)]
            case ev.ToolStarted() if turn.calls[event.call].call.engine:
                self.snapshot = event.snapshot or self.snapshot
                if event.subject in self.approved:
                    self.approved.remove(event.subject)
            case ev.ToolFinished() if self.prompted:
                self._note_result(turn.calls[event.call], event)
            case ev.TurnEnded():
                self.kept = self.heard if event.outcome == "done" else self.kept
                self.approved, self.snapshot, self.first_snapshot, self.cut_off = [], None, None, False

    def _note_result(self, pending: PendingCall, result: ev.ToolFinished) -> None:
        if pending.call.engine:
            owed = result.outcome in ("denied", "refused", "interrupted")
            if result.outcome == "skipped" and pending.decision:
                owed = True
                self.approved += [pending.approved.subject] if pending.approved else []
            self.snapshot = result.span.after if result.span else self.snapshot
        else:
            waited = pending.decision is not None and not pending.decision.request.live
            owed = not pending.init and (self.cut_off or waited)
        if owed:
            self.owed.append(Owed(pending.call, result))
