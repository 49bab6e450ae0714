"""Questions for the person's own Git, asked in ways that run no hook, filter, monitor or transport."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

_GIT_SECONDS = 20


class Setting(NamedTuple):
    scope: str
    origin: str
    key: str
    value: str


@dataclass(frozen=True)
class HostGit:
    environ: Mapping[str, str]
    path: str

    def settings(self, folder: Path) -> list[Setting]:
        fields = iter(self._ask(folder, "config", "-z", "--list", "--show-scope", "--show-origin") or ())
        return [
            Setting(scope, origin, *entry.partition("\n")[::2])
            for scope, origin, entry in zip(fields, fields, fields, strict=False)
        ]

    def untracked(self, top: Path, but: Path) -> list[str] | None:
        """Ignored paths included. `None` if Git cannot tell."""
        elsewhere = f":(exclude,literal){but.relative_to(top)}"
        return self._ask(top, "ls-files", "-z", "--others", "--directory", "--", elsewhere)

    def entry(self, top: Path, commit: str, name: str) -> list[str] | None:
        """A commit's line for one path, if it has one. `None` if Git cannot tell."""
        return self._ask(top, "--literal-pathspecs", "ls-tree", "-z", commit, "--", name)

    def _ask(self, folder: Path, *arguments: str) -> list[str] | None:
        names = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM")
        environment = {name: self.environ[name] for name in names if name in self.environ}
        with suppress(OSError, subprocess.SubprocessError):
            if git := shutil.which("git", path=self.path):
                answer = subprocess.run(
                    [git, "-c", "core.fsmonitor=", f"--work-tree={folder}", *arguments],
                    cwd=folder,
                    env=environment | {"GIT_ALLOW_PROTOCOL": ""},
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_GIT_SECONDS,
                    check=True,
                )
                return os.fsdecode(answer.stdout).split("\0")[:-1]
        return None
