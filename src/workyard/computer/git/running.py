"""Git in a sandbox of the helper's own, which lasts for one job and in which no agent's command runs."""

import os
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from shlex import quote
from tempfile import NamedTemporaryFile, mkdtemp

from workyard.computer.confining import Confined, confine
from workyard.computer.folders import remove_folder
from workyard.computer.protocol import Admit
from workyard.computer.survey import Site
from workyard.computer.threads import run_to_end
from workyard.errors import Conflict, InvalidInput
from workyard.values.terms import Access
from workyard.words import Backend

GIT_SECONDS = 600
"""For any one of Git's commands."""
MAX_ANSWER_BYTES = 200_000_000
_LONGEST_QUOTE = 600
_STALE_SECONDS = 24 * 3600
_INERT = (
    "core.hooksPath=/dev/null",
    "core.fsmonitor=",
    "gc.auto=0",
    "maintenance.auto=false",
    "advice.pushUpdateRejected=false",
)


class GitFailed(InvalidInput):
    def __init__(self, said: str) -> None:
        self.said = " ".join(said.split())[-_LONGEST_QUOTE:]
        super().__init__(f"Git said: {self.said}")


@dataclass(frozen=True)
class Installation:
    data: Path
    environ: Mapping[str, str] = field(repr=False)
    backend: Backend | None
    reach: tuple[str, ...] = ("/",)
    """On a paired computer: the folders beyond which Git looks for nothing."""

    def site(self, root: str | Path, folder: Path) -> Site:
        return Site.at(root, self.data, folder, self.environ.get("HOME") or Path.home(), reach=self.reach)


@dataclass
class Runner:
    confined: Confined
    scratch: Path
    settings: Sequence[str] = ()
    variables: Mapping[str, str] = field(default_factory=dict)
    """They are on the command line, and so hold no secret."""

    async def __call__(
        self,
        *arguments: str,
        feed: str | Path = "",
        into: Path | None = None,
        allow: int = 0,
        limit: int | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> str:
        """Git's output, cut with a mark at `limit`, unless it goes `into` a file.

        `feed` is its input or a file of it, and `allow` an exit code that is no failure.
        """
        if isinstance(feed, str):
            with NamedTemporaryFile(dir=self.scratch, delete=False) as file:
                file.write(os.fsencode(feed))
            feed = Path(file.name)
        given = {"LC_ALL": "C", "GIT_NO_REPLACE_OBJECTS": "1", **self.variables, **(variables or {})}
        options = [word for setting in (*_INERT, *self.settings) for word in ("-c", setting)]
        command = ["env", *(f"{name}={value}" for name, value in given.items()), "git", *options, *arguments]
        script = f'exec "$@" < {quote(str(feed))}' + (f" > {quote(str(into))}" if into else "")
        ran = await self.confined.processes.capture(
            ["sh", "-c", script, "sh", *command], limit=limit or MAX_ANSWER_BYTES, seconds=GIT_SECONDS
        )
        if limit and len(ran.stdout) == limit:
            return f"{os.fsdecode(ran.stdout)}\n[… cut at {limit:,} bytes …]"
        if not ran.complete:
            raise InvalidInput(f"Git took over the limit of {GIT_SECONDS} seconds.")
        if ran.exit_code not in (0, allow):
            said = f"{ran.stderr} {ran.stdout[-_LONGEST_QUOTE:].decode(errors='replace')}"
            raise GitFailed(said.strip() or f"nothing, and ended with the exit code {ran.exit_code}.")
        return os.fsdecode(ran.stdout).rstrip("\n")

    async def refs(self, prefix: str = "refs/") -> dict[str, str]:
        """The object that each names, by what follows the prefix."""
        listed = await self("for-each-ref", "--format=%(refname) %(objectname)", prefix)
        pairs = (line.removeprefix(prefix).split(" ") for line in listed.split("\n") if line)
        return {name: commit for name, commit in pairs if name != "HEAD"}


@asynccontextmanager
async def staging(installation: Installation) -> AsyncIterator[Path]:
    """A folder that goes when the block ends."""
    around = (installation.data / "work" / "git").resolve()
    await run_to_end(lambda: _clear_leftovers(around))
    folder = Path(mkdtemp(dir=around))
    try:
        yield folder
    finally:
        await run_to_end(lambda: remove_folder(folder))


@asynccontextmanager
async def running(
    installation: Installation, root: str | Path, access: Access, admit: Admit
) -> AsyncIterator[Runner]:
    async with staging(installation) as folder:
        site = installation.site(root, folder)
        confined = await confine(site, access, installation.environ, admit, installation.backend)
        try:
            if not confined.found.boundary.folders <= {str(root), *access.folders}:
                raise Conflict(f"{root} or its remote has become a link to somewhere else.")
            yield Runner(confined, site.scratch)
        finally:
            await confined.processes.close()


def _clear_leftovers(around: Path) -> None:
    """Of a crash."""
    around.mkdir(parents=True, exist_ok=True)
    for folder in around.iterdir():
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _STALE_SECONDS:
                remove_folder(folder)
