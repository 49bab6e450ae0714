"""The two screens that open over the conversation: a list to pick from, and a text to read."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from rich.style import Style
from rich.text import Text
from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.strip import Strip
from textual.widgets import Input, OptionList, Static

from workyard.display.text import plain
from workyard.errors import WorkyardError
from workyard.tui.keys import run_binding_now
from workyard.tui.pager import Pager

T = TypeVar("T")


@dataclass(frozen=True)
class Choice(Generic[T]):
    value: T
    label: str
    about: str = ""
    is_whole: bool = False
    """As a completion: nothing need follow it, so Enter sends it too."""


Source = Callable[[str], Awaitable[Sequence[Choice[T]]]]
"""The choices for what has been typed."""


def among(choices: Sequence[Choice[T]]) -> Source[T]:
    async def matching(query: str) -> list[Choice[T]]:
        words = query.casefold().split()
        return [c for c in choices if all(word in f"{c.label} {c.about}".casefold() for word in words)]

    return matching


class Menu(OptionList, can_focus=False):
    """The keys stay with the text beside it."""

    def offer(self, choices: Sequence[Choice[T]], label_width: int) -> None:
        labels = [plain(" ".join(choice.label.split())) for choice in choices]
        width = min(max((label.cell_len for label in labels), default=0), label_width)
        for label, choice in zip(labels, choices, strict=True):
            if choice.about:
                label.truncate(width, overflow="ellipsis", pad=True)
                label.append_text(plain(f"  {' '.join(choice.about.split())}", "dim"))
        self.set_options(labels)
        self.action_first()

    def render_line(self, y: int) -> Strip:
        """Reverse video suits any terminal's colours, but a style sheet cannot give it to an option."""
        return (
            super()
            .render_line(y)
            .apply_style(Style(reverse=self.scroll_offset.y + y == self.highlighted or None))
        )


class Query(Input):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "screen.menu('cursor_up')"),
        Binding("down", "screen.menu('cursor_down')"),
        Binding("pageup", "screen.menu('page_up')"),
        Binding("pagedown", "screen.menu('page_down')"),
    ]

    async def on_key(self, event: events.Key) -> None:
        await run_binding_now(self, event)


class Picker(Screen[T | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss")]

    def __init__(self, title: str, source: Source[T], *, empty: str = "Nothing matches.") -> None:
        super().__init__()
        self._heading, self._source, self._empty = title, source, empty
        self._choices: Sequence[Choice[T]] = ()
        self._listed_for: str | None = None

    def compose(self) -> ComposeResult:
        yield Static(plain(self._heading), classes="title")
        yield Query(placeholder="Type to search")
        yield Menu()
        yield Static(classes="keys")

    def on_mount(self) -> None:
        self._search("")

    def on_input_changed(self, event: Input.Changed) -> None:
        self._search(event.value)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        if event.value == self._listed_for:
            self.query_one(Menu).action_select()
        else:
            self._search(event.value, then_pick=True)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if self.is_active and event.option_index < len(self._choices):
            self.dismiss(self._choices[event.option_index].value)

    async def action_menu(self, action: str) -> None:
        await self.query_one(Menu).run_action(action)

    @work(exclusive=True)
    async def _search(self, query: str, *, then_pick: bool = False) -> None:
        try:
            self._choices = await self._source(query)
            keys = "↑↓ move · enter picks" if self._choices else "Nothing matches." if query else self._empty
        except WorkyardError as error:
            self._choices, keys = (), f"{error.without_tip} Type to try again"
        self._listed_for = query
        self.query_one(Menu).offer(self._choices, self.size.width // 2)
        self.query_one(".keys", Static).update(plain(f"{keys} · esc goes back"))
        if then_pick:
            self.query_one(Menu).action_select()


class Reading(Screen[bool]):
    """With a `question`, its result is whether the person said yes."""

    def __init__(self, title: str, text: Text, question: str | None = None) -> None:
        super().__init__()
        self._heading, self._text, self._question = title, text, question

    def compose(self) -> ComposeResult:
        keys = f"{self._question} y yes · n no · ↑↓ scroll" if self._question else "↑↓ scroll · esc goes back"
        yield Static(plain(self._heading), classes="title")
        yield Pager(self._text)
        yield Static(plain(keys), classes="question" if self._question else "keys")

    def on_key(self, event: events.Key) -> None:
        if self.is_active and event.key in ("escape", *(["y", "n"] if self._question else ["q", "enter"])):
            event.stop()
            self.dismiss(event.key == "y")
