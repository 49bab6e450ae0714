"""Search by name and content. It runs inside the sandbox, so it sees just what a command would."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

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

_RIPGREP = ("rg", "--no-config", "--null", "--hidden", "--glob=!.git", "--sort=path")
_ENDING = re.compile(r"\.(\w+|\{\w+(,\w+)*\})\Z")
# Slower, but on every machine that Workyard runs on.
_GIT_GREP = ("-c", "core.fsmonitor=", "grep", "--no-index", "--exclude-standard", "--no-color", "--null")
# A name may hold line breaks, so the lines with no NUL must be known: separators, and notes on binary files.
_MATCH = re.compile(
    rb"--\n|[^\0]*?: (?:binary file matches|WARNING: stopped searching) .*\n"
    rb"|([^\0]+)\0(\d+)([-:\0])(.*?)\r?\n"
)


class LocalSearch:
    def __init__(self, boundary: Boundary, processes: LocalProcesses) -> None:
        self._boundary = boundary
        self._processes = processes

    async def glob(self, pattern: str, path: str, limit: int) -> Found:
        wanted = matcher(pattern)
        git = ("--files-without-match", "-E", "-e", "$.")  # nothing follows the end of a line
        folder, run = await self._run(path, ("--files",), git, MAX_LISTING_BYTES)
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
        negated, glob = bool(glob and glob.startswith("!")), (glob or "*").removeprefix("!")
        root = self._boundary.root  # its name may hold brackets
        wanted = matcher(glob[len(root) :] if glob.startswith(f"{root}/") else glob)
        both = ("--line-number", f"--context={context}", *["--ignore-case"] * ignore_case, "-e")
        ripgrep = ["--with-filename", "--no-heading", "--max-columns=1000", "--max-columns-preview"]
        # Its `--glob` would bring back what Git ignores. A type only spares it the other files.
        if not negated and (ending := _ENDING.search(glob)):
            ripgrep += [f"--type-add=wanted:*{ending[0]}", "--type=wanted"]
        crlf = "$" in pattern and "\\r" not in pattern  # no model is shown a carriage return
        folder, run = await self._run(
            path,
            (*ripgrep, *["--crlf"] * crlf, *both, pattern),
            ("-I", "-P", *both, "(*ANYCRLF)" * crlf + pattern),
            MAX_MATCH_BYTES,
        )

        def lines() -> Iterator[str]:
            for name, number, mark, text in _matches(run.stdout):
                found = os.path.join(folder, os.fsdecode(name))
                names = (os.path.relpath(found, folder), self._shown(found), found)
                if self._boundary.can_read(found) and any(map(wanted.match_file, names)) != negated:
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
            # With this flag, ripgrep also obeys the ignore files above a repository's top.
            anywhere = () if self._is_in_repository(folder) else ("--no-require-git",)
            argv = [*_RIPGREP, *anywhere, *ripgrep, "--", path]
            run = await self._processes.capture(argv, limit=limit, seconds=SECONDS)
        except NotFound:
            argv = ["git", "--literal-pathspecs", "-C", folder, *_GIT_GREP, *git, "--", name]
            run = await self._processes.capture(argv, limit=limit, seconds=SECONDS)
        if run.exit_code not in (0, 1, None) and not run.stdout:
            raise InvalidInput(f"The search failed: {run.stderr.strip()[:1_000]}")
        return folder, run

    def _is_in_repository(self, folder: str) -> bool:
        markers = (str(top / ".git") for top in (Path(folder), *Path(folder).parents))
        return any(map(os.path.exists, filter(self._boundary.shows, markers)))

    def _shown(self, path: str) -> str:
        root = self._boundary.root
        return printable(os.path.relpath(path, root) if is_within(path, root) else path).replace("\n", r"\n")


def _matches(output: bytes) -> Iterator[tuple[bytes, ...]]:
    """A line that was cut short ends them."""
    at = 0
    while match := _MATCH.match(output, at):
        at = match.end()
        if match[1]:
            yield match.groups()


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
