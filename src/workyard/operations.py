"""The one API. An operation is declared once, and is then called in-process, over HTTP or by `Client`.

    @operation("POST", "/projects/{project}/agents")
    async def create_agents(services: Services, caller: Caller, project: str, body: NewAgents) -> list[Agent]:

After the services and the caller, a parameter that the path names comes from the path. `body` is the JSON
body or, if its type is `bytes`, the raw one. Any other is a query parameter. Each operation checks for itself
what the caller may do, and answers `NotFound` alike for what is missing and what is forbidden.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from pydantic import ConfigDict
from sqlalchemy import Connection

from workyard.computer.machines import Machines
from workyard.settings import Settings
from workyard.store.bus import Bus
from workyard.store.database import Database
from workyard.store.relay import SharedHub
from workyard.values import Value

PREFIX = "/api/v1"
MAX_BODY_BYTES = 256_000

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE"]
Via = Literal["web", "cli", "api", "mcp"]
Function = Callable[..., Awaitable[Any]]
F = TypeVar("F", bound=Function)


@dataclass(frozen=True)
class Caller:
    person: str
    operator: bool
    """Whether they own the data folder, and so may use this machine's folders and credentials."""
    via: Via
    environ: Mapping[str, str] | None = field(default=None, repr=False)
    """From the operator's command line on this machine: its `PATH`, model settings and the like."""
    credential: str | None = field(default=None, compare=False)
    """The id of the session or token that they came with, if any."""


class Services:
    """What every feature may use."""

    def __init__(self, settings: Settings, environ: Mapping[str, str], database: Database) -> None:
        self.settings = settings
        self.environ = environ
        self.database = database
        self.machines = Machines(settings, environ)
        self.bus = Bus()
        self.hub = SharedHub(self.bus)
        self.project_furnishers: list[Callable[[str, str], Awaitable[None]]] = []
        """Each is given a project that has just been created, and the person who did that."""
        self.folder_taken: Callable[[Connection, str, str], str | None] = lambda db, computer, root: None
        """In words, that a run has a folder to itself."""
        self.url = settings.public_url and settings.public_url.rstrip("/")
        """Where people reach the server, if that is known."""

    @property
    def computer(self) -> str:
        """The id of the computer that this process's data folder lies on."""
        return self.machines.here

    @computer.setter
    def computer(self, computer: str) -> None:
        self.machines.here = computer


class Body(Value):
    """What a caller sends. A misspelt field is an error, and not a silent default."""

    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class Blob:
    """A result that is bytes. A raster image is served to be shown, and all else as an inert download."""

    content: bytes
    media_type: str = "application/octet-stream"
    name: str | None = None


@dataclass(frozen=True)
class Route:
    method: Method
    path: str
    max_body_bytes: int


ROUTES: dict[Function, Route] = {}


def operation(method: Method, path: str, *, max_body_bytes: int = MAX_BODY_BYTES) -> Callable[[F], F]:
    def declare(function: F) -> F:
        ROUTES[function] = Route(method, PREFIX + path, max_body_bytes)
        return function

    return declare
