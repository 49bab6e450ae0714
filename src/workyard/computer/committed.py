"""Whether a commit holds a change to a file."""

from pathlib import Path

from workyard.computer.hostgit import HostGit
from workyard.computer.patches import blob_id
from workyard.computer.repository import find_repository
from workyard.computer.versions import Version


def has_changed(
    git: HostGit, root: Path, commit: str, path: str, old: Version | None, new: Version | None
) -> bool:
    """True unless the commit has the file as it was, or does not track it. False if Git cannot tell."""
    if (repository := find_repository(root, Path(root.anchor))) is None:
        return False
    found = git.entry(repository.top, commit, str(root.relative_to(repository.top) / path))
    if not found:
        return found is not None and new is None
    mode, _, blob, _ = found[0].split(maxsplit=3)
    return old is None or (int(mode, 8), blob) != (old.git_mode, blob_id(old))
