"""What a paired computer says of itself. A server only shows it: the computer enforces its own list."""

from typing import Annotated

from pydantic import Field

from workyard.values import Value
from workyard.words import Backend

MAX_ENTRIES = 100
"""Of each kind on the list."""

_Entry = Annotated[str, Field(max_length=4_096)]


class AllowedFolder(Value):
    """It may be read, with all that is below it."""

    path: _Entry
    write: bool = False
    run: bool = False


class AllowedList(Value):
    folders: tuple[AllowedFolder, ...] = Field(default=(), max_length=MAX_ENTRIES)
    checkouts: bool = False
    """Whether runs may have checkouts and scratch workspaces in its data folder."""
    hosts: tuple[_Entry, ...] = Field(default=(), max_length=MAX_ENTRIES)
    """The private addresses that commands and Git may reach, such as `localhost:5432`."""
    git: tuple[_Entry, ...] = Field(default=(), max_length=MAX_ENTRIES)
    """Where its Git sign-in and SSH keys may be used, such as `github.com/acme`."""


class ComputerReport(AllowedList):
    system: str = Field(max_length=100)
    version: str = Field(max_length=100)
    """Of Workyard."""
    backend: Backend
    """Its sandbox."""
