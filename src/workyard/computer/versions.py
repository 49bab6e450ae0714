"""A file or a link as it was at one time: what reviews, patches and `runs apply` are made of."""

import stat
from typing import NamedTuple

LINK = stat.S_IFLNK


class Version(NamedTuple):
    mode: int
    """A file's permissions, or else `LINK`."""
    content: bytes
    """For a link, where it points."""

    @property
    def git_mode(self) -> int:
        return LINK if self.mode == LINK else 0o100755 if self.mode & stat.S_IXUSR else 0o100644


def content_of(version: Version | None) -> bytes:
    return version.content if version else b""


def are_files(*versions: Version | None) -> bool:
    return all(version and version.mode != LINK for version in versions)
