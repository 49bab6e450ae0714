"""The `Computer` protocol: all that a tool may do to a computer.

It is async and coarse, and its values are plain data, so that it can be served over a connection.
A method that cannot do its job raises `WorkyardError` with a message meant for the model.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, Protocol

from workyard.computer.engines.terms import EngineUser, Manner
from workyard.computer.snapshotting import Snapshots
from workyard.policy.boundary import Boundary
from workyard.policy.remotes import Remote
from workyard.values.changes import FileChange
from workyard.values.content import Image
from workyard.values.terms import Enforcement

MAX_READ_LINES = 2_000
MAX_READ_BYTES = 50_000
MAX_LINE_CHARS = 2_000
MAX_UNREAD_INPUT_BYTES = 256_000
INTERRUPT = b"\x03"


@dataclass(frozen=True)
class Lines:
    first: int
    """The number of `lines[0]`, counting from 1."""
    lines: tuple[str, ...]
    """Without their line ends. A clipped line says so at its end."""
    total: int
    digest: str


@dataclass(frozen=True)
class Picture:
    image: Image
    size: int


@dataclass(frozen=True)
class Binary:
    size: int


@dataclass(frozen=True)
class Listing:
    names: tuple[str, ...]
    """Sorted. A folder's name ends in a slash."""
    total: int


EntryKind = Literal["folder", "file", "link", "other"]


@dataclass(frozen=True)
class Entry:
    name: str
    kind: EntryKind
    size: int
    modified_at: datetime


@dataclass(frozen=True)
class Overwrite:
    content: str


@dataclass(frozen=True)
class Replace:
    old: str
    new: str
    every: bool = False


@dataclass(frozen=True)
class Rewrite:
    """An edit's result. Digests are of the whole file; `None` stands for no file."""

    before: str | None
    after: str
    change: FileChange
    matches: int


class Files(Protocol):
    """Each `path` but that of `locate` is one that `locate` returned. No link in it is followed."""

    async def locate(self, path: str) -> str:
        """Where a path really leads, whether or not anything is there. It may be relative or begin `~/`."""

    async def read(self, path: str, offset: int, limit: int) -> Lines | Picture | Binary | Listing: ...

    async def preview(self, path: str, edit: Overwrite | Replace) -> Rewrite:
        """What `write` would do now."""

    async def write(self, path: str, edit: Overwrite | Replace, expected: str | None) -> Rewrite:
        """Apply an edit atomically, provided that the file's digest is still `expected`."""

    async def instructions(self, path: str) -> dict[str, str]:
        """The text of each `AGENTS.md` from the workspace root down to `path`, by relative path."""

    async def entries(self, path: str, limit: int) -> tuple[list[Entry], int]:
        """The first of a folder's entries, folders first and then by name, and how many it has."""

    async def paths(self, under: str) -> "Found":
        """Those that begin so and that no ignore file leaves out, from the root. A folder's ends in `/`."""

    async def fetch(self, path: str, limit: int) -> tuple[bytes, int]:
        """A file's first `limit` bytes, and its size."""

    async def store(self, path: str, content: bytes, *, overwrite: bool, executable: bool = False) -> None:
        """Put a whole file in place atomically. Without `overwrite`, one that exists is a `Conflict`."""

    async def birth(self) -> str | None:
        """What tells the workspace's folder from an earlier one at its path, where that is known."""

    async def stamps(self, paths: Sequence[str]) -> dict[str, str | None]:
        """For each, what changes with a file's content or a folder's names. `None` where there is nothing."""

    async def changes(self, known: Mapping[str, str | None], seconds: float) -> set[str]:
        """Wait for some of these stamps to change, and name their paths. After `seconds`, it names none."""


@dataclass(frozen=True)
class Found:
    lines: tuple[str, ...]
    complete: bool


class Search(Protocol):
    async def glob(self, pattern: str, path: str, limit: int) -> Found: ...

    async def grep(
        self, pattern: str, path: str, limit: int, *, glob: str | None, ignore_case: bool, context: int
    ) -> Found: ...


@dataclass(frozen=True)
class Progress:
    """A process, as of one look at it."""

    output: str
    """What it wrote to stdout and stderr since the last look: the head and the tail, with a marked cut."""
    exit_code: int | None
    """`None` while it runs; 128 plus the signal's number if a signal ended it."""
    spill: str | None
    """Where `output` was cut: the file that holds more of it."""


class Duplex(Protocol):
    """A program that is spoken to. It ends with all that it started."""

    async def read(self) -> bytes:
        """From its stdout. It is empty at the end."""

    async def write(self, data: bytes) -> None:
        """To its stdin. It waits for the program to keep up, and a break is an `OSError`."""

    async def stderr(self) -> str:
        """The end of it."""

    async def close(self) -> int | None:
        """Close its stdin, and kill it if it does not soon exit. The answer is its exit code."""


class Processes(Protocol):
    """Commands share one sandbox, which starts with the first and ends with the computer."""

    async def start(self, process: str, command: str) -> None:
        """Start Bash on `command` in the workspace, under an id of the caller's choosing."""

    async def wait(self, process: str, seconds: float) -> bool:
        """Whether its shell ended in time. What it left in the background is not waited for."""

    async def look(self, process: str) -> Progress: ...

    async def converse(self, argv: Sequence[str], variables: Mapping[str, str]) -> Duplex:
        """Start a program in the workspace, with these variables beside a command's own."""

    async def kill(self, process: str) -> None:
        """End it with all its descendants, and return once they are gone. Its output is kept."""

    async def close(self) -> None:
        """End them all, and the sandbox. None can be started afterwards."""


class EngineStarter(Protocol):
    async def manner(self, name: str) -> Manner: ...

    async def start(self, name: str, user: EngineUser, *, safe: bool) -> Duplex:
        """It is confined as commands are and shares their temporary folder, but has its own hosts and home.

        If `safe`, it gets its entry's `safe_variables`. If it cannot run, the error says what to do.
        """


@dataclass(frozen=True)
class Size:
    columns: int
    rows: int


class Terminals(Protocol):
    """Interactive shells in the commands' sandbox. A program that writes waits for `read` to keep up."""

    async def open(self, terminal: str, size: Size) -> None:
        """Start Bash on a pseudo-terminal in the workspace, under an id of the caller's choosing."""

    async def read(self, terminal: str) -> bytes:
        """Wait for output. It is empty once the shell has ended, and with it all that it started."""

    async def write(self, terminal: str, data: bytes) -> None:
        """Queue input, up to `MAX_UNREAD_INPUT_BYTES`. `INTERRUPT` by itself discards any that is stuck."""

    async def drain(self, terminal: str) -> None:
        """Wait until no input is queued."""

    async def resize(self, terminal: str, size: Size) -> None: ...

    async def close(self, terminal: str) -> None:
        """End its shell with all its descendants, and return once they are gone."""


class Stream(Protocol):
    """Bytes both ways. A writer waits for the other end to keep up, and a break is an `OSError`."""

    async def read(self) -> bytes:
        """It is empty at the end."""

    async def write(self, data: bytes) -> None: ...

    def close(self) -> None: ...


class Ports(Protocol):
    """The TCP ports on which this computer's commands, and nothing else, listen at a loopback address."""

    async def listening(self) -> list[int]: ...

    async def connect(self, port: int) -> Stream:
        """Any other port is `NotFound`."""


@dataclass(frozen=True)
class Login:
    user: str
    secret: str = field(repr=False)


@dataclass(frozen=True)
class Link:
    """The way to a remote, for one person."""

    remote: Remote
    operator: bool
    """Whether the remote may be on this machine or at a private address."""
    login: Login | None = None
    machine: bool = False
    """Whether this machine's SSH keys may be used."""
    remedy: str = ""
    """What the person is to do if the remote wants a login."""


@dataclass(frozen=True)
class Draft:
    """What a commit would hold."""

    branch: str
    parent: str | None
    tree: str
    files: str
    """A line for each, and their totals."""
    diff: str
    """Cut where it is long."""


@dataclass(frozen=True)
class Outgoing:
    """What a push of one branch would send."""

    commit: str
    commits: str
    """A line for each of the newest that the remote is not known to have."""
    count: int
    last_seen: str | None
    """Where the remote's branch was, as far as the checkout knows."""


@dataclass(frozen=True)
class Branches:
    default: str
    """Empty if the remote names none."""
    names: tuple[str, ...]


@dataclass(frozen=True)
class Push:
    branch: str
    commit: str
    replacing: str | None = None
    """The one commit that may be overwritten, or "" if the branch must be new. With `None`, it only adds."""


Pushed = Literal["created", "advanced", "rewritten", "unchanged"]


class Git(Protocol):
    """The trusted helper. It runs nothing that the checkout configures, and no command ever has a login.

    `paths` are relative to the workspace, and none stands for all of it.
    """

    async def branch(self) -> str | None:
        """The one that is checked out."""

    async def draft(self, paths: Sequence[str]) -> Draft: ...

    async def commit(self, message: str, paths: Sequence[str], shown: Draft | None) -> tuple[str, Draft]:
        """The new commit, and what it holds. If that would differ from `shown`, it is a `Conflict`."""

    async def outgoing(self, branch: str) -> Outgoing: ...

    async def own_login(self, remote: Remote) -> Login | None:
        """This machine's sign-in to the remote's host."""

    async def branches(self, link: Link) -> Branches: ...

    async def fetch(self, link: Link) -> dict[str, str]:
        """The commit of each `origin/` branch that is new or has moved."""

    async def push(self, link: Link, push: Push) -> Pushed: ...


@dataclass(frozen=True)
class Admission:
    allowed: bool
    reason: str
    private: bool = False
    """Whether the name may lead to a loopback or private address."""


Admit = Callable[[str, int], Awaitable[Admission]]
"""Asked about a host and port before each connection. It may wait on a person, and may be cancelled."""


class Computer(Protocol):
    """A computer as one conversation sees it: one workspace, under its access. `Machine.open` gives it."""

    @property
    def boundary(self) -> Boundary: ...

    @property
    def enforcement(self) -> Enforcement: ...

    @property
    def files(self) -> Files: ...

    @property
    def search(self) -> Search: ...

    @property
    def processes(self) -> Processes: ...

    @property
    def terminals(self) -> Terminals: ...

    @property
    def ports(self) -> Ports: ...

    @property
    def snapshots(self) -> Snapshots: ...

    @property
    def git(self) -> Git: ...

    @property
    def engines(self) -> EngineStarter: ...

    async def close(self) -> None:
        """End every process that its commands started."""
