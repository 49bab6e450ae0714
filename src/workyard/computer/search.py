"""Search by name and content. It runs inside the sandbox, so it sees just what a command would."""

import os
import re
from collections.abc import Iterator

from workyard.computer.descriptors import printable
from workyard.computer.globs import matcher
from workyard.computer.processes import Captured, LocalProcesses
from workyard.computer.protocol import MAX_READ_BYTES, Found
from workyard.errors import InvalidInput, NotFound
from workyard.policy.boundary import Boundary, is_within

SECONDS = 30
MAX_LISTING_BYTES = 20_000_000
MAX_MATCH_BYTES = 2_000_000
MAX_MATCH_CHARS = 300

_RIPGREP = ("rg", "--no-config", "--null", "--hidden", "--no-require-git", "--sort=path")
_NOT_GIT = "--glob=!.git"
# Slower, but on every machine that Workyard runs on.
_GIT_GREP = ("-c", "core.fsmonitor=", "grep", "--no-index", "--exclude-standard", "--no-color", "--null")
_MATCH = re.compile(rb"^([^\0\n]+)\0(\d+)([-:\0])(.*?)\r?$", re.MULTILINE)


class LocalSearch:
    def __init__(self, boundary: Boundary, processes: LocalProcesses) -> None:
        self._boundary = boundary
        self._processes = processes

    async def glob(self, pattern: str, path: str, limit: int) -> Found:
        wanted = matcher(pattern)
        git = ("--files-without-match", "-E", "-e", "$.")  # nothing follows the end of a line
        folder, run = await self._run(path, ("--files", _NOT_GIT), git, MAX_LISTING_BYTES)
        paths = (os.path.join(folder, os.fsdecode(name)) for name in run.stdout.split(b"\0")[:-1])
        lines = (
            self._shown(found)
            for found in paths
            if wanted.match_file(found[len(folder) :].lstrip("/")) and self._boundary.can_read(found)
        )
        return _bounded(lines, limit, run.complete)

    async def grep(
        self, pattern: str, path: str, limit: int, *, glob: str | None, ignore_case: bool, context: int
    ) -> Found:
        both = ("--line-number", f"--context={context}", *["--ignore-case"] * ignore_case, "-e", pattern)
        only = [f"--glob={glob if glob.startswith(('!', '**')) else '**/' + glob}"] if glob else []
        ripgrep = ("--with-filename", "--no-heading", "--max-columns=1000", "--max-columns-preview", *only)
        folder, run = await self._run(path, (*ripgrep, _NOT_GIT, *both), ("-I", "-P", *both), MAX_MATCH_BYTES)
        wanted = matcher(glob) if glob and not glob.startswith("!") else None

        def lines() -> Iterator[str]:
            for name, number, mark, text in (match.groups() for match in _MATCH.finditer(run.stdout)):
                found = os.path.join(folder, os.fsdecode(name))
                names = (os.path.relpath(found, folder), self._shown(found))
                if self._boundary.can_read(found) and (wanted is None or any(map(wanted.match_file, names))):
                    line, separator = text.decode(errors="replace"), "-" if mark == b"-" else ":"
                    line = line[:MAX_MATCH_CHARS] + "…" * (len(line) > MAX_MATCH_CHARS)
                    yield separator.join([self._shown(found), number.decode(), line])

        return _bounded(lines(), limit, run.complete)

    async def _run(
        self, path: str, ripgrep: tuple[str, ...], git: tuple[str, ...], limit: int
    ) -> tuple[str, Captured]:
        """The output, and the folder that the paths in it are relative to."""
        folder, name = _split(path)
        try:
            run = await self._processes.capture(
                [*_RIPGREP, *ripgrep, "--", path], limit=limit, seconds=SECONDS
            )
        except NotFound:
            argv = ["git", "--literal-pathspecs", "-C", folder, *_GIT_GREP, *git, "--", name]
            run = await self._processes.capture(argv, limit=limit, seconds=SECONDS)
        if run.exit_code not in (0, 1, None) and not run.stdout:
            raise InvalidInput(f"The search failed: {run.stderr.strip()[:1_000]}")
        return folder, run

    def _shown(self, path: str) -> str:
        root = self._boundary.root
        return printable(os.path.relpath(path, root) if is_within(path, root) else path)


def _split(path: str) -> tuple[str, str]:
    if not os.path.exists(path):
        raise NotFound(f"There is no file or folder {path}.")
    if not (os.path.isdir(path) or os.path.isfile(path)):
        raise InvalidInput(f"{path} is a pipe, socket or device, and cannot be searched.")
    return (path, ".") if os.path.isdir(path) else os.path.split(path)


def _bounded(lines: Iterator[str], limit: int, complete: bool) -> Found:
    kept: list[str] = []
    size = 0
    for line in lines:
        size += len(line)
        if len(kept) == limit or size > MAX_READ_BYTES:
            return Found(tuple(kept), complete=False)
        kept.append(line)
    return Found(tuple(kept), complete)
