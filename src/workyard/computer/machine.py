"""The `Machine` protocol: all that a feature may do to the computer on which a workspace lies.

Like `Computer`, it is async and coarse and its values are plain data. Each path is one of that machine's.
No environment is passed: a machine uses its own. One that cannot be reached raises `Offline`.
"""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Protocol

from workyard.computer.engines.terms import EngineUser, Finding, SignIn
from workyard.computer.protocol import Admit, Computer, Files, Link
from workyard.computer.snapshotting import Snapshots
from workyard.computer.versions import Version
from workyard.policy.boundary import Boundary
from workyard.values.terms import Access, GitTerms

MAX_SENT_FILE_BYTES = 100_000_000
MAX_SUBFOLDERS = 1_000


@dataclass(frozen=True)
class Facts:
    data: str
    """The data folder."""
    system: str
    """As `platform.system` names it."""

    @property
    def workspaces(self) -> str:
        return f"{self.data}/work/workspaces"

    @property
    def runs(self) -> str:
        """Where the checkouts and scratch workspaces of runs lie."""
        return f"{self.data}/work/runs"


@dataclass(frozen=True)
class Committer:
    name: str
    email: str


@dataclass(frozen=True)
class Opening:
    conversation: str
    """It names the folder that holds the temporary files, the uploads and the private home."""
    root: str
    access: Access
    elders: tuple[str, ...] = ()
    """For a delegate: the conversations above it, whose folders it may read."""
    committer: Committer | None = None
    """Left out, commits are by whoever the machine's Git names."""


class Visited(Protocol):
    """A workspace's files and its write lock, with no sandbox. It holds nothing open, and is never closed."""

    @property
    def boundary(self) -> Boundary: ...

    @property
    def files(self) -> Files: ...

    @property
    def snapshots(self) -> Snapshots: ...


@dataclass(frozen=True)
class Subfolders:
    path: str
    parent: str | None
    names: tuple[str, ...]
    """The first `MAX_SUBFOLDERS`, hidden ones last."""
    total: int


class Folders(Protocol):
    """`make`, `empty` and `remove` refuse all but a folder right in `Facts.workspaces` or `Facts.runs`."""

    async def real(self, typed: str) -> str:
        """The folder to which a path leads that begins `/` or `~`. If there is none, it is `InvalidInput`."""

    async def below(self, typed: str) -> Subfolders: ...

    async def in_place(self, root: str) -> bool:
        """Whether it is still a folder, reached through no link."""

    async def make(self, root: str) -> bool:
        """False if it was there already."""

    async def empty(self, root: str) -> None: ...

    async def remove(self, root: str) -> None:
        """With its snapshots. It need not exist."""


@dataclass(frozen=True)
class Keepsake:
    name: str
    size: int


class ConversationFolders(Protocol):
    """Each conversation's own folder. A `family` is a conversation and then its delegates."""

    async def put(self, conversation: str, upload: str, name: str, content: bytes) -> str:
        """Durably store a file that came with a message, and return its path."""

    async def fetch(self, conversation: str, upload: str, name: str) -> bytes:
        """What `put` stored. If that is gone, it is `NotFound`."""

    async def keepsakes(self, family: Sequence[str]) -> list[Keepsake]:
        """What a person would miss: the files that were attached, and those that the agent saved."""

    async def keep(self, family: Sequence[str], root: str) -> None:
        """Move the keepsakes to a new folder in `Facts.workspaces`."""

    async def tidy(self, conversations: Sequence[str]) -> None:
        """Remove all but what people sent."""

    async def remove(self, conversation: str) -> None: ...


@dataclass(frozen=True)
class Checkout:
    branch: str | None
    default_branch: str | None
    origin: str | None
    """None too if it lies where an agent can write."""


class Repositories(Protocol):
    async def around(self, root: str) -> Checkout | None:
        """The repository that holds a folder."""

    async def clone(self, link: Link, root: str) -> None:
        """`root`, which `Folders.make` made, gets the whole clone or nothing."""

    async def check_out(self, link: Link, root: str, terms: GitTerms, name: str) -> str:
        """Like `clone`, on the terms' branch or else a new one called after `name`. It returns the base."""

    async def has_unpushed(self, root: str) -> bool:
        """Whether a clone has changes, commits or a stash that its remote lacks. True if Git cannot tell."""

    async def has_changed(
        self, root: str, commit: str, path: str, old: Version | None, new: Version | None
    ) -> bool:
        """Whether a commit holds the change to a file. False if Git cannot tell."""


class Engines(Protocol):
    async def find(self, user: EngineUser) -> list[Finding]:
        """Each that the machine has an entry for, installed or not. None is started."""

    async def sign_in(self, name: str, user: EngineUser, given: SignIn) -> None: ...

    async def sign_out(self, name: str, user: EngineUser) -> None:
        """Remove their own sign-in, and their home for that engine."""


class Machine(Protocol):
    """A whole computer, in the manual's sense. A `Computer` is the part that one conversation may touch."""

    @property
    def facts(self) -> Facts: ...

    @property
    def folders(self) -> Folders: ...

    @property
    def conversations(self) -> ConversationFolders: ...

    @property
    def repositories(self) -> Repositories: ...

    @property
    def engines(self) -> Engines: ...

    async def ping(self) -> None:
        """`Offline` after a few seconds of silence, where any other call would wait out the lease."""

    async def open(self, opening: Opening, admit: Admit) -> Computer:
        """Its sandbox starts when first needed."""

    async def visit(self, root: str) -> Visited:
        """It refuses the folders, and hides the paths, that a conversation would. Git's own are read-only."""

    def stored(self, root: str) -> AbstractAsyncContextManager[Snapshots]:
        """A workspace's snapshots. The folder itself need not exist any more."""
