"""Printing."""

import json
import sys
import warnings
from collections.abc import Iterable, Sequence
from functools import cache

from pydantic import BaseModel
from pydantic_core import to_jsonable_python
from rich.console import Console
from rich.table import Table
from rich.text import Text

from workyard.display.text import inert, plain

Printable = BaseModel | Sequence[BaseModel] | Sequence[str] | None
"""A shape of the API or of `printed`, since those are what later releases are held to."""


@cache
def console() -> Console:
    return Console(markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(text: str, style: str = "") -> None:
    if console().is_terminal:
        console().print(plain(text, style))
    else:  # where Rich would turn tabs into spaces
        print(inert(text), flush=True)


def print_file(content: bytes) -> None:
    """Into a file or a pipe it goes byte for byte, whatever the locale."""
    if sys.stdout.isatty():
        print(inert(content.decode()), end="")
    else:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()


def complain(text: str, label: str = "error") -> None:
    print(f"{label}: {inert(text)}", file=sys.stderr)


def tidy_warnings() -> None:
    """Libraries warn of things that people can act on, such as a retired model, but their paths are noise."""
    warnings.showwarning = lambda message, *_, **__: complain(str(message), "warning")


def print_json(value: Printable) -> None:
    print(json.dumps(to_jsonable_python(value)), flush=True)


def report(value: Printable, text: str, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        say(text)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str]], *, empty: str) -> None:
    """Aligned on a terminal; into a pipe, tab-separated with no heading. The first column is never cut."""
    cells = [[" ".join(inert(cell).split()) for cell in row] for row in rows]
    if not cells:
        print(empty, file=sys.stderr)
    elif not console().is_terminal:
        print("\n".join("\t".join(row) for row in cells), flush=True)
    else:
        table = Table(box=None, pad_edge=False, header_style="dim")
        for position, heading in enumerate(headings):
            table.add_column(heading.upper(), no_wrap=position == 0, overflow="fold")
        for row in cells:
            table.add_row(*map(Text, row))
        console().print(table, soft_wrap=False)
