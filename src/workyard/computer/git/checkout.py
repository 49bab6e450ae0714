"""The side that reads and writes a checkout. Its sandbox has no login and no network."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from workyard.computer.git.running import Installation, Runner, running
from workyard.computer.protocol import Admission
from workyard.computer.repository import Repository, find_repository
from workyard.errors import InvalidInput, WorkyardError
from workyard.values.terms import Access

_DATA = ("objects", "refs", "reftable", "packed-refs", "logs", "shallow", "info/exclude", "info/attributes")
# These say how the files are stored and who commits. None of them can name a program or a place.
_FACTS = (
    r"^(user\.(name|email)|extensions\.(objectformat|refstorage)"
    r"|core\.(filemode|symlinks|ignorecase|precomposeunicode|autocrlf|sparsecheckout))$"
)


@asynccontextmanager
async def in_checkout(
    installation: Installation, root: Path, repository: Repository, access: Access
) -> AsyncIterator[Runner]:
    """Git that can read no more than the agent can, so no link or pointer in `.git` leads it further.

    It takes hooks and configuration from its common folder, which here is a stand-in that holds only links
    to the data.
    """
    unconfined = access.profile == "unconfined"
    outside = "read" if unconfined or access.outside != "none" else "none"
    async with running(installation, root, Access(network="none", outside=outside), _admit_nobody) as git:
        borrows = (repository.common / "objects/info/alternates").exists()
        if borrows and git.confined.enforcement.backend == "none" and not unconfined:
            raise InvalidInput("The repository borrows another's objects, and no sandbox limits which.")
        stand_in = git.scratch / "common"
        (stand_in / "info").mkdir(parents=True)
        for name in _DATA:
            (stand_in / name).symlink_to(repository.common / name)
        (stand_in / "config").write_text("[core]\nrepositoryformatversion = 1\n")
        git.variables = {
            "GIT_DIR": str(repository.own),
            "GIT_COMMON_DIR": str(stand_in),
            "GIT_WORK_TREE": str(repository.top),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_ALLOW_PROTOCOL": "",
        }
        theirs = ("--file", str(repository.common / "config"), "--no-includes")
        facts = await git("config", *theirs, "-z", "--get-regexp", _FACTS, allow=1)
        for key, _, value in (fact.partition("\n") for fact in facts.split("\0")[:-1]):
            if key.startswith("extensions."):  # Git takes these from the file alone
                await git("config", "--file", str(stand_in / "config"), key, value)
            else:
                git.settings = [*git.settings, f"{key}={value}"]
        yield git


async def commit_of(git: Runner, ref: str) -> str | None:
    return await git("rev-parse", "--quiet", "--verify", f"{ref}^{{commit}}", allow=1) or None


async def has_unpushed(installation: Installation, root: Path) -> bool:
    """Whether a clone has changes, commits or a stash that its remote lacks. True if Git cannot tell."""
    if (repository := find_repository(root, root.parent)) is None:
        return await asyncio.to_thread(root.exists)
    changes = ("--no-optional-locks", "status", "--porcelain", "--ignore-submodules=dirty")
    commits = ("--ignore-missing", "HEAD", "refs/stash", "--branches", "--not", "--remotes=origin", "--")
    try:
        async with in_checkout(installation, root, repository, Access()) as git:
            return bool(await git(*changes, limit=100) or await git("rev-list", "--max-count=1", *commits))
    except (WorkyardError, OSError):
        return True


async def _admit_nobody(host: str, port: int) -> Admission:
    return Admission(False, "Work in a checkout needs no network.")
