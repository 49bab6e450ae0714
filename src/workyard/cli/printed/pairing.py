"""Of `pair`, which prints a line for each change of `state`, and of `paired`."""

from typing import Literal

from workyard.computer.paired.dialling import State
from workyard.computer.remote.report import AllowedList
from workyard.values import Value


class CodeShown(Value):
    state: Literal["waiting"] = "waiting"
    code: str
    url: str


class CodeConfirmed(Value):
    state: Literal["paired"] = "paired"
    id: str | None
    """The computer's."""
    name: str | None
    owner: str | None


class ConnectionChanged(Value):
    state: State
    cause: str | None


class ListRead(AllowedList):
    state: Literal["allowing"] = "allowing"


class Standing(AllowedList):
    server: str
    state: Literal["paired", "revoked", "unreachable"]
    name: str | None
    owner: str | None


class Forgotten(Value):
    server: str
    folder: str
    """Where that server's checkouts and snapshots are left."""
