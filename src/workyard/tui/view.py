"""The main screen's parts, redrawn from the session a frame at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from time import monotonic

from rich.spinner import Spinner
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widgets import OptionList, Static

from workyard.display.blocks import one_line
from workyard.display.text import plain
from workyard.events import MessageSent
from workyard.tui import bars
from workyard.tui.completing import complete
from workyard.tui.composer import Composer
from workyard.tui.lines import Block
from workyard.tui.request import Request
from workyard.tui.screens import Menu
from workyard.tui.session import Opened, Session
from workyard.tui.transcript import Transcript
from workyard.words import counted

FRAME_SECONDS = 1 / 20


class Bar(Static):
    """It takes no room while it has nothing to say."""

    _shown: Text | None = None

    def show(self, text: Text) -> None:
        text = Text.assemble(text)  # as spans, since Textual takes a whole text's "yellow" for its own
        if text != self._shown:
            self.update(text, layout=not (self._is_one_row(text) and self._is_one_row(self._shown)))
            self._shown, self.display = text, bool(text)

    def _is_one_row(self, text: Text | None) -> bool:
        return text is not None and 0 < text.cell_len <= self.size.width and text.plain.isprintable()


class View(Vertical):
    def __init__(self, session: Session, home: str | None) -> None:
        super().__init__()
        self.transcript, self.request, self._menu = Transcript(), Request(), Menu()
        self.composer = Composer(self._menu, partial(complete, session))
        self.note = Text()
        self._session, self._home = session, home
        self._bars = {name: Bar(id=name) for name in ("diagnostics", "pinned", "status", "footer")}
        self._spinner, self._working_since = Spinner("dots"), 0.0
        self._is_stale, self._was_busy, self._doing = True, False, ""
        self._opened: Opened | None = None
        self._welcome: list[Block] = []
        self._drawn_limits: tuple[str, ...] = ()
        self._known_limits: tuple[str, ...] = ()
        session.changed = self.outdate

    def compose(self) -> ComposeResult:
        yield self._bars["diagnostics"]
        yield Vertical(self.transcript, self.request, id="middle")
        yield self._bars["pinned"]
        yield self._bars["status"]
        yield Horizontal(Static("> ", id="prompt"), self.composer, id="writing")
        yield self._menu
        yield self._bars["footer"]

    def outdate(self) -> None:
        self._is_stale = True

    def say(self, words: str, style: str = "dim") -> None:
        """Until the next key."""
        self.note = plain(words, style)
        self.outdate()

    @contextmanager
    def doing(self, activity: str) -> Iterator[None]:
        self._doing = activity
        try:
            yield
        finally:
            self._doing = ""
            self.outdate()

    def on_mount(self) -> None:
        self.call_after_refresh(self._draw)
        self.set_interval(FRAME_SECONDS, self._draw)

    def on_resize(self) -> None:
        self.outdate()

    def on_transcript_moved(self) -> None:
        self.outdate()

    def on_composer_submitted(self) -> None:
        """The person has had the diagnostics in view and gone on, so they may now be folded."""
        self._known_limits = self._drawn_limits
        self.transcript.follow()
        self._place_focus()

    def on_option_list_option_selected(self, _: OptionList.OptionSelected) -> None:
        self.composer.pick()

    def _draw(self) -> None:
        """All in one frame, so that no event or request is on screen ahead of the diagnostics."""
        session, opened, presentation = self._session, self._session.opened, self._session.presentation
        if self._was_busy and not session.is_busy and not self.app.app_focus:
            self.app.bell()
        self._was_busy = session.is_busy
        if self._is_stale:
            self._drawn_limits = limits = presentation.diagnostics if presentation else ()
            self._bars["diagnostics"].show(bars.diagnostics(limits, folded=limits == self._known_limits))
            self._bars["footer"].show(bars.footer(session, self.size.width, self._home))
            self._bars["pinned"].show(bars.pinned(opened) if opened else Text())
            self.composer.placeholder = bars.placeholder(session)
            self._is_stale = not self._draw_transcript(opened)
            self._draw_request()
        elif not (self._doing or session.is_busy or self.request.decision):
            return
        self._bars["status"].show(self._status() or Text(" "))

    def _draw_transcript(self, opened: Opened | None) -> bool:
        if opened is not self._opened:
            self._opened, self.transcript.back = opened, 0
            if opened and opened.conversation.origin == "chat":
                self.composer.remember(
                    event.text for event in opened.events if isinstance(event, MessageSent)
                )
        if opened:
            sheet = opened.story.sheet
            return self.transcript.show(sheet.blocks, opened.story.folding(), sheet.draft)
        if self._welcome != [welcome := bars.welcome(self._session)]:
            self._welcome = [welcome]
        return self.transcript.show(self._welcome, None, "")

    def _draw_request(self) -> None:
        decision = self._session.request
        if decision != self.request.decision:
            self.request.offer(decision, bars.request(self._session))
            self._place_focus()
            if decision and not self.app.app_focus:
                self.app.bell()

    def _place_focus(self) -> None:
        """A message that is being written keeps the keys."""
        self.screen.set_focus(self.request if self.request.keys and not self.composer.text else self.composer)

    def _status(self) -> Text:
        session, opened = self._session, self._session.opened
        standing = bars.standing(session)
        activity = self._doing or (opened.story.sheet.activity if opened and session.is_busy else "")
        is_working = activity and not standing and not self.request.decision
        self._working_since = (self._working_since or monotonic()) if is_working else 0.0
        if self.note:
            return self.note
        if self.request.decision and not session.lost:
            return plain(self.request.hint(), "bold" if self.request.is_ready else "dim")
        if self.transcript.back:
            return plain(f"{counted(self.transcript.back, 'more line')} below · pgdn", "dim")
        if standing or not activity:
            return standing
        frame, seconds = self._spinner.render(monotonic()), int(monotonic() - self._working_since)
        keys = f" · {seconds} s · {'/stop' if opened and opened.within else 'esc'} stops"
        return plain(f"{frame} {one_line(activity, max(self.size.width - len(keys) - 2, 2))}{keys}", "dim")
