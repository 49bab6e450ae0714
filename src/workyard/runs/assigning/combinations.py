"""Which settings can go together, and where.

What was asked for by name must hold, or the run is refused. A run profile's Git level is only a ceiling, so
that Quick also serves a folder that is no repository. So are `commit` and `full`, which promise nothing.
"""

from collections.abc import Collection
from dataclasses import dataclass

from workyard.errors import InvalidInput
from workyard.runs.settings import RunSettings
from workyard.words import Backend


@dataclass(frozen=True)
class Place:
    is_repository: bool
    remote: str | None
    backend: Backend


def settle(settings: RunSettings, asked: Collection[str], place: Place) -> RunSettings:
    level, unattended = settings.git, settings.mode == "unattended"
    pushes = "git" in asked and level in ("push", "pull-request")
    nowhere = "the folder has no remote" if place.is_repository else "this run has no repository"
    on_a_host = not (place.remote or "/").startswith("/")
    chose_merge = "merge" in asked
    refusals = {
        f"Git level `{level}` needs somewhere to push to, and {nowhere}.": pushes and not place.remote,
        "A pull request needs a repository on a Git host, and this one is a folder of this machine.": (
            pushes and level == "pull-request" and not on_a_host
        ),
        f"A read-only run has nothing to commit or push. Use Git level `local`, not `{level}`.": (
            "git" in asked and level != "local" and settings.access_profile == "read-only"
        ),
        "A branch needs a repository, and this run has none.": (
            bool(settings.branch or settings.base) and not place.is_repository
        ),
        f"A pull request cannot go from {settings.branch} into itself. Choose another branch.": (
            level == "pull-request" and settings.branch is not None and settings.branch == settings.base
        ),
        "What becomes of a pull request can be chosen only at Git level `pull-request`.": (
            chose_merge and level != "pull-request"
        ),
        "An unattended run has nobody to ask before merging. Have it merge on passing checks, or leave it.": (
            chose_merge and unattended and settings.merge == "ask"
        ),
        "An unattended run has nobody to approve its commits.": settings.approve_commits and unattended,
        "There are no commits to approve: this run makes none.": (
            settings.approve_commits
            and (level == "local" or settings.access_profile == "read-only" or not place.is_repository)
        ),
        "Without the full sandbox a command could commit unasked, so commits cannot be held for approval.": (
            settings.approve_commits
            and (settings.access_profile == "unconfined" or place.backend in ("none", "landlock"))
        ),
        "A pull request needs your Git sign-in.": pushes and level == "pull-request" and not settings.sign_in,
        "This machine has no sandbox, so each command needs approval, and Unattended asks nobody.": (
            unattended and place.backend == "none" and settings.access_profile != "unconfined"
        ),
        "A read-only run cannot write outside its folder.": (
            settings.access_profile == "read-only" and settings.outside == "read-write"
        ),
        "Hosts cannot be allowed while the network is `none`.": bool(settings.hosts)
        and settings.network == "none",
    }
    if refusal := next((words for words, applies in refusals.items() if applies), None):
        raise InvalidInput(refusal)
    if settings.access_profile == "read-only":
        level = "local"
    elif not place.remote and level != "local":
        level = "commit"
    elif level == "pull-request" and not (on_a_host and settings.sign_in):
        level = "push"
    merge = "leave" if unattended and settings.merge == "ask" else settings.merge
    return settings.model_copy(update={"git": level, "merge": merge})
