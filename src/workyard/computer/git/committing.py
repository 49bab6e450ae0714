"""Making a commit from Git's plumbing, so that what was shown is exactly what is committed."""

from collections.abc import Sequence

from workyard.computer.git.checkout import commit_of
from workyard.computer.git.running import Runner
from workyard.computer.protocol import Draft
from workyard.computer.repository import Repository
from workyard.errors import Conflict, InvalidInput

MAX_DIFF_BYTES = 200_000
MAX_LISTED_FILES = 200
NOBODY = {"user.name": "Workyard", "user.email": "workyard@localhost"}
"""Who commits for a person who has told Git no name."""

_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


async def draft(git: Runner, repository: Repository, paths: Sequence[str]) -> Draft:
    """New objects go to the scratch folder, so a commit that is denied leaves no trace."""
    (objects := git.scratch / "objects").mkdir()
    (objects / "info").mkdir()
    (objects / "info/alternates").write_bytes(bytes(repository.common / "objects"))
    git.variables = {**git.variables, "GIT_OBJECT_DIRECTORY": str(objects)}
    return await _stage(git, repository, paths)


async def commit(
    git: Runner, repository: Repository, message: str, paths: Sequence[str], shown: Draft | None
) -> tuple[str, Draft]:
    staged = await _stage(git, repository, paths)
    if shown and staged != shown:
        raise Conflict("The files have changed since the commit was approved, so nothing was committed.")
    if not await has_identity(git):
        git.settings = [*git.settings, *(f"{key}={value}" for key, value in NOBODY.items())]
    parents = ("-p", staged.parent) if staged.parent else ()
    made = await git("commit-tree", *parents, staged.tree, feed=message.strip() + "\n")
    await git(
        "update-ref", "-m", "commit: git_commit", f"refs/heads/{staged.branch}", made, staged.parent or ""
    )
    await git("reset", "--quiet", "--", *_literal(paths))
    return made, staged


async def has_identity(git: Runner) -> bool:
    return bool(await git("-c", "user.useConfigOnly=true", "var", "GIT_AUTHOR_IDENT", allow=128))


async def _stage(git: Runner, repository: Repository, paths: Sequence[str]) -> Draft:
    """In an index of its own, so whatever else is staged stays staged and uncommitted."""
    if any((repository.own / name).exists() for name in _UNFINISHED):
        raise InvalidInput("The repository is in the middle of a merge or a rebase. Finish that first.")
    if (branch := repository.branch()) is None:
        raise InvalidInput("No branch is checked out, so there is none to commit on.")
    parent = await commit_of(git, f"refs/heads/{branch}")
    before = await git("rev-parse", f"{parent}^{{tree}}") if parent else await git("mktree")
    index = {"GIT_INDEX_FILE": str(git.scratch / "index")}
    # A copy spares reading every file again, and knows which of them a sparse checkout leaves out.
    copy = ["cp", "-p", str(repository.own / "index"), index["GIT_INDEX_FILE"]]
    await git.confined.processes.capture(copy, limit=1, seconds=60)
    await git("read-tree", "--reset", "-i", before, variables=index)
    # To see whether a submodule has changed, `git add` would run Git in it, under its configuration.
    entries = (await git("ls-files", "-z", "--stage", "--", *_literal(paths), variables=index)).split("\0")
    submodules = [entry.partition("\t")[2] for entry in entries if entry.startswith("160000 ")]
    but = (f":(exclude,literal){path}" for path in submodules)
    await git("add", "--all", "--", *_literal(paths), *but, variables=index)
    if submodules:
        await git("update-index", "--remove", "--", *submodules, variables=index)
    if (tree := await git("write-tree", variables=index)) == before:
        raise InvalidInput("There is nothing to commit.")
    between = (
        "-c",
        "core.quotePath=false",
        "diff-tree",
        "-r",
        "--no-ext-diff",
        "--no-textconv",
        before,
        tree,
    )
    files = await git(*between, "--stat=100,70,10", f"--stat-count={MAX_LISTED_FILES}")
    diff = await git(*between, "--patch", limit=MAX_DIFF_BYTES)
    return Draft(branch, parent, tree, readable(files), readable(diff))


def readable(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="replace")


def _literal(paths: Sequence[str]) -> list[str]:
    return [f":(literal){path}" for path in paths or ["."]]
