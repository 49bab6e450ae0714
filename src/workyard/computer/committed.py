"""Whether a commit holds a change to a file."""

from dataclasses import dataclass
from pathlib import Path

from workyard.computer.hostgit import HostGit
from workyard.computer.patches import blob_id
from workyard.computer.repository import find_repository
from workyard.computer.versions import Version


@dataclass(frozen=True)
class History(HostGit):
    def has_changed(
        self, root: Path, commit: str, path: str, old: Version | None, new: Version | None
    ) -> bool:
        """True unless the commit has the file as it was, or does not track it. False if Git cannot tell."""
        if (repository := find_repository(root, Path(root.anchor))) is None:
            return False
        name = str(root.relative_to(repository.top) / path)
        found = self._ask(repository.top, "--literal-pathspecs", "ls-tree", "-z", commit, "--", name)
        if not found:
            return found is not None and new is None
        mode, _, blob, _ = found[0].split(maxsplit=3)
        return old is None or (int(mode, 8), blob) != (old.git_mode, blob_id(old))
