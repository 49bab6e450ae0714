"""Making a commit from Git's plumbing, so that what was shown is exactly what is committed."""

import re
from collections.abc import Collection, Mapping, Sequence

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
_REQUIRED = re.compile(r"filter\..+\.required")
_FALSE = ("false", "no", "off", "0")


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
    tracked = await _tracked_though_ignored(git, paths, index)
    await git("read-tree", "--reset", "-i", before, variables=index)
    # `git add --force` and `git rm --cached` leave no trace but in the index, which has just been reset.
    committed = await _tracked_though_ignored(git, paths, index)
    await _update(git, tracked - committed, index, "--add", "--remove")
    # To see whether a submodule has changed, `git add` would run Git in it, under its configuration.
    entries = (await git("ls-files", "-z", "--stage", "--", *_literal(paths), variables=index)).split("\0")
    submodules = [entry.partition("\t")[2] for entry in entries if entry.startswith("160000 ")]
    but = (f":(exclude,literal){path}" for path in submodules)
    await git("add", "--all", "--", *_literal(paths), *but, variables=index)
    await _update(git, submodules, index, "--remove")
    await _update(git, committed - tracked, index, "--force-remove")
    await _refuse_unfiltered(git, before, index)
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


async def _tracked_though_ignored(git: Runner, paths: Sequence[str], index: Mapping[str, str]) -> set[str]:
    ignored = ("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
    return set((await git(*ignored, "--", *_literal(paths), variables=index)).split("\0")[:-1])


async def _update(git: Runner, paths: Collection[str], index: Mapping[str, str], *how: str) -> None:
    if paths:
        feed = "".join(f"{path}\0" for path in paths)
        await git("update-index", *how, "-z", "--stdin", feed=feed, variables=index)


async def _refuse_unfiltered(git: Runner, before: str, index: Mapping[str, str]) -> None:
    """Without its filter, a file of git-crypt's would be stored in the clear."""
    settings = {each.key: each.value.lower() for each in git.confined.found.git_settings}
    required = {key for key, value in settings.items() if _REQUIRED.fullmatch(key) and value not in _FALSE}
    if not required:
        return
    changed = ("diff-index", "--cached", "--relative", "-z", "--name-only", "--diff-filter=d", before)
    paths = await git(*changed, variables=index)
    found = await git("check-attr", "-z", "--stdin", "filter", feed=paths, variables=index)
    fields = found.split("\0")
    for path, name in zip(fields[::3], fields[2::3], strict=False):
        if f"filter.{name}.required" in required:
            raise InvalidInput(
                f"Nothing was committed: {readable(path)} needs Git's filter {name}, which git_commit cannot "
                "apply. Leave such files out of `paths`, for a `git commit` in a shell."
            )


def readable(text: str) -> str:
    return text.encode(errors="surrogateescape").decode(errors="replace")


def _literal(paths: Sequence[str]) -> list[str]:
    return [f":(literal){path}" for path in paths or ["."]]
