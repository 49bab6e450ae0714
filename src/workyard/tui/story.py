"""A conversation as blocks to scroll through, told by the command line's own narrator."""

from rich.text import Text

from workyard import events as ev
from workyard.conversations.listing import Conversation
from workyard.conversations.stream import Drafted
from workyard.display import blocks
from workyard.display.narrator import Narrator
from workyard.tui.lines import Block
from workyard.values.subjects import Question


class Sheet:
    """Its blocks are only ever added to."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.draft = ""
        self.activity = "Working"

    def print(self, item: Text) -> None:
        follows_reply = bool(self.blocks) and isinstance(self.blocks[-1], str)
        self.blocks.append(Text("\n") + item if follows_reply and item.plain[:1] != "\n" else item)

    def stream(self, text: str) -> None:
        self.draft += text

    def finish_reply(self, text: str) -> None:
        self.draft = ""
        self.blocks.append(text)

    def drop_draft(self) -> None:
        self.draft = ""


class Story(Narrator):
    """A message that waits in the queue is told where the model reads it, and as it then stands."""

    shows_ids = False

    def __init__(self, conversation: Conversation, *, unfolded: bool) -> None:
        self.sheet = Sheet()
        super().__init__(conversation, self.sheet, endings=False, unfolded=unfolded)
        self.unread: dict[int, ev.MessageSent] = {}
        self.can_undo = False
        """Whether the last turn changed files, and they are still so."""
        self._in_turn = False
        self._asked: dict[str, ev.DecisionRequested] = {}

    def show_delta(self, delta: Drafted) -> None:
        if delta.reset:
            self.sheet.drop_draft()
        super().show_delta(delta)

    def show(self, event: ev.Event) -> None:
        match event:
            case ev.ConversationStarted() | ev.SandboxReported():
                pass  # the presentation has them
            case ev.DecisionRequested():
                self._asked[event.decision] = event
            case ev.DecisionAnswered() if event.decision in self._asked:
                self._show_answer(self._asked[event.decision], event)
            case ev.ToolFinished(tool="ask", outcome="ok", details=None) if self._asked:
                pass  # it was told with its answer
            case ev.MessageSent() if self._in_turn or self.unread:
                self.unread[event.seq] = event
            case ev.MessageEdited(text=str(text)) if event.message in self.unread:
                self.unread[event.message] = self.unread[event.message].model_copy(update={"text": text})
            case ev.MessageWithdrawn():
                self.unread.pop(event.message, None)
            case ev.TurnStarted() | ev.TurnSteered() if event.message in self.unread:
                super().show(self.unread.pop(event.message))
            case _:
                super().show(event)
        if isinstance(event, ev.TurnEnded) and not self._conversation.requester:
            allow = blocks.move_lines(self._way_to_allow()) if self._conversation.origin == "chat" else []
            self._add(blocks.stack([self._ending(event), *allow]))
        if isinstance(event, ev.MessageSent | ev.TurnStarted | ev.ModelReplied | ev.TurnEnded):
            self._in_turn = not isinstance(event, ev.TurnEnded)
        if isinstance(event, ev.TurnStarted | ev.TurnEnded | ev.ChangesUndone):
            self.can_undo = isinstance(event, ev.TurnEnded) and bool(event.evidence.changes.files)

    def _show_answer(self, asked: ev.DecisionRequested, answered: ev.DecisionAnswered) -> None:
        """The request has left the screen. A call that may run is told by its own line."""
        if answered.answer == "always" and asked.verdict:
            self._note(f"Always allowing {', '.join(map(blocks.rule_words, asked.verdict.always))}.")
        elif asked.live or isinstance(asked.subject, Question):
            self._note(blocks.decision_block(asked.subject, None).plain.split("\n")[1], "")
            super().show(answered)
        elif answered.answer != "approved":
            super().show(answered)

    def _ending(self, ended: ev.TurnEnded) -> Text:
        """Folded, it leaves out what is on screen just above it, or in the footer."""
        if self._unfolded:
            return blocks.evidence_block(ended)
        sections = blocks.evidence_sections(ended.evidence)
        sections |= {"Commands": [], "Usage": []}
        if not ((changes := ended.evidence.changes).files or changes.uncovered):
            del sections["Files"]
        return blocks.evidence_block(ended, sections)
