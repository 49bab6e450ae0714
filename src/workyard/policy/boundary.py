"""Which paths a conversation can read and write: one value for the gate and the sandbox alike."""

from dataclasses import dataclass
from typing import Literal

Mode = Literal["hidden", "read", "write"]
Purpose = Literal["workspace", "scratch", "extra", "outside", "system", "git", "credentials", "state"]


@dataclass(frozen=True)
class Zone:
    """A real absolute path, and with it everything below that no deeper zone claims."""

    path: str
    mode: Mode
    purpose: Purpose

    def holds(self, path: str) -> bool:
        """A zone that protects ignores case, because some disks do, and `~/.SSH` is then `~/.ssh`."""
        if self.mode == "hidden" or (self.purpose, self.mode) == ("git", "read"):
            return is_within(path.casefold(), self.path.casefold())
        return is_within(path, self.path)


@dataclass(frozen=True)
class Boundary:
    root: str
    """The workspace."""
    scratch: str
    """The conversation's own temporary folder, which its commands share."""
    zones: tuple[Zone, ...]

    @property
    def folders(self) -> set[str]:
        """The workspace and the extra ones."""
        return {zone.path for zone in self.zones if zone.purpose in ("workspace", "extra")}

    def zone_of(self, path: str) -> Zone | None:
        """The deepest zone around a real absolute path. A path in no zone is out of reach."""
        around = (zone for zone in self.zones if zone.holds(path))
        return max(around, key=lambda zone: len(zone.path), default=None)

    def is_under_private_tmp(self, path: str) -> bool:
        """bubblewrap lays a /tmp of its own over the zone `/`, so commands see this only by a deeper zone."""
        zone = self.zone_of(path)
        return zone is not None and zone.path == "/" and is_within(path, "/tmp")

    def can_read(self, path: str) -> bool:
        zone = self.zone_of(path)
        return zone is not None and zone.mode != "hidden"

    def shows(self, path: str) -> bool:
        """Whether commands are sure to see it."""
        return self.can_read(path) and not self.is_under_private_tmp(path)

    def can_write(self, path: str) -> bool:
        zone = self.zone_of(path)
        return zone is not None and zone.mode == "write"


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")
