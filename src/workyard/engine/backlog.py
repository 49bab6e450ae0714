"""Whether a conversation has work. The loop's state and the rows that lists read both fold it here."""

from dataclasses import dataclass, replace

from workyard import events as ev

MOVES = (
    *(ev.MessageSent, ev.MessageEdited, ev.MessageWithdrawn, ev.DelegateReported, ev.StopRequested),
    *(ev.TurnStarted, ev.TurnSteered, ev.CallRequested, ev.TurnEnded),
)
"""No other event changes a backlog."""


@dataclass(frozen=True)
class Backlog:
    in_turn: bool = False
    unread: int = 0
    """The messages, and the reports of delegates, that the model has yet to read."""
    held: bool = False
    """After a Stop or a failure, they wait until a person speaks again."""

    @property
    def has_work(self) -> bool:
        return self.in_turn or (self.unread > 0 and not self.held)

    def is_woken_by(self, reported: ev.DelegateReported) -> bool:
        """After a Stop, of either conversation, a report sets nothing going."""
        return reported.report.outcome != "stopped" and not self.held

    def after(self, event: ev.Event) -> "Backlog":
        match event:
            case ev.MessageSent():
                return replace(self, unread=self.unread + 1, held=False)
            case ev.MessageEdited(delivery="steer"):
                return replace(self, held=False)
            case ev.DelegateReported() if self.is_woken_by(event):
                return replace(self, unread=self.unread + 1)
            case ev.StopRequested():
                return replace(self, held=True)
            case ev.TurnStarted():
                return replace(self, in_turn=True, unread=self.unread - 1)
            case ev.TurnSteered() | ev.MessageWithdrawn():
                return replace(self, unread=self.unread - 1)
            case ev.CallRequested():
                return replace(self, in_turn=True, held=False)
            case ev.TurnEnded():
                return replace(self, in_turn=False, held=self.held or event.holds_inbox)
        return self
