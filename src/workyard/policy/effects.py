"""What a call would do, in the terms that the gate judges."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reads:
    path: str
    """Absolute, with every link resolved."""


@dataclass(frozen=True)
class Writes:
    path: str
    """Absolute, with every link resolved."""


@dataclass(frozen=True)
class Runs:
    command: str
    """Bash source, started in the workspace."""


@dataclass(frozen=True)
class Reaches:
    host: str
    port: int


@dataclass(frozen=True)
class Stays:
    """Touches nothing but the conversation: a plan, a question, a look at one of its own jobs."""


@dataclass(frozen=True)
class Arranges:
    """Has Workyard set up work that goes on outside the conversation."""

    what: str
    """In words that follow "It", such as `starts a run`."""


Effect = Reads | Writes | Runs | Reaches | Stays | Arranges
