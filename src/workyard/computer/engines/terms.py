"""What a computer says about its engines. An engine's command, home and hosts never leave it."""

from typing import Literal

from pydantic import Field, JsonValue

from workyard.values import Value
from workyard.values.content import UsageWindow

NAME = "[a-z0-9][a-z0-9-]{0,39}"

EngineState = Literal["ready", "not_installed", "signed_out", "unavailable"]
SignedIn = Literal["own", "borrowed", "key"]


class EngineUser(Value):
    person: str
    owner: bool
    """Whether the computer is theirs. Only then is its account's own sign-in borrowed."""


class SignIn(Value):
    """A person's own: a key or a token, or else what the tool's login wrote."""

    key: str | None = Field(default=None, repr=False)
    files: dict[str, str] = Field(default={}, repr=False)
    """Their text, by path from the home folder."""


class Finding(Value):
    """One engine on one computer, for one person."""

    name: str = Field(pattern=f"^{NAME}$")
    title: str
    state: EngineState
    fix: str | None = None
    """Unless it is ready: why not, and what to do."""
    signed_in: SignedIn | None = None
    """Through Workyard, through the tool on the owner's account, or by a key in the owner's environment."""
    takes_key: bool = False
    terminal: tuple[str, ...] = ()
    """The tool's own terminal command."""


class Manner(Value):
    """What must be said to an engine over ACP so that it asks before it acts."""

    title: str
    mode: str | None = None
    """The session mode to set, after each `session/new` and `session/load`."""
    safe_mode: str | None = None
    """For one that asks nothing in `mode`: what takes its place where the gate asks about commands."""
    differs_if_safe: bool = False
    """By that mode or by its variables, so that a change of guard must start it anew."""
    session: dict[str, JsonValue] = Field(default={})
    """The `_meta` of `session/new` and `session/load`."""


class EngineModel(Value):
    id: str
    title: str


class Offering(Value):
    """What a running engine has said of its person's plan. `None` is what it has not spoken of."""

    models: tuple[EngineModel, ...] | None = None
    usage: tuple[UsageWindow, ...] | None = None
