"""Taking in what commands write, in flat memory and bounded disk."""

import asyncio
import codecs
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from workyard.words import counted

MAX_OUTPUT_BYTES = 30_000
MAX_SPILL_BYTES = 10_000_000
MAX_SPILL_FILES = 20

_END_BYTES = MAX_OUTPUT_BYTES // 2
_LARGEST_PIPE = 1 << 20


class Pipe:
    """Hands `sink` whatever is written to `inlet`, as it comes, until the last writer is gone."""

    def __init__(self, sink: Callable[[bytes], None]) -> None:
        self._sink = sink
        self._outlet, self.inlet = os.pipe()
        self.open = True
        os.set_blocking(self._outlet, False)
        asyncio.get_running_loop().add_reader(self._outlet, self.drain)

    def drain(self) -> None:
        """Take in all that has been written so far."""
        if self.open:
            with suppress(BlockingIOError):
                if data := os.read(self._outlet, _LARGEST_PIPE):
                    self._sink(data)
                else:
                    self.close()

    def close(self) -> None:
        if self.open:
            self.open = False
            asyncio.get_running_loop().remove_reader(self._outlet)
            os.close(self._outlet)


class Output:
    """The head and tail of what came since the last look. From the first cut on, it spills to a file."""

    def __init__(self, spills: Path) -> None:
        self._spills = spills
        self._spill: Path | None = None
        self._room = MAX_SPILL_BYTES
        self._kept = bytearray()
        self._cut = 0

    def add(self, data: bytes) -> None:
        self._kept += data
        excess = max(0, len(self._kept) - MAX_OUTPUT_BYTES)
        if self._room and (self._spill or excess):
            self._write_spill(data if self._spill else bytes(self._kept))
        del self._kept[_END_BYTES : _END_BYTES + excess]
        self._cut += excess

    def take(self, *, final: bool) -> tuple[str, str | None]:
        """The text and, if it was cut, the spill file. Unless `final`, a split character is held back."""
        head = ""
        spill = str(self._spill) if self._cut and self._spill else None
        if self._cut:
            head = self._kept[:_END_BYTES].decode(errors="replace")
            head += f"\n[... {counted(self._cut, 'byte')} cut ...]\n"
            del self._kept[:_END_BYTES]
            self._cut = 0
        text, used = codecs.utf_8_decode(self._kept, "replace", final)
        del self._kept[:used]
        return head + text, spill

    def _write_spill(self, data: bytes) -> None:
        data = data[: self._room]
        self._room -= len(data)
        if not self._room:
            data += f"\n[... this file keeps only the first {MAX_SPILL_BYTES:,} bytes ...]\n".encode()
        try:
            self._spill = self._spill or _new_spill(self._spills)
            with open(os.open(self._spill, os.O_WRONLY | os.O_APPEND | os.O_NOFOLLOW), "wb") as file:
                file.write(data)
        except OSError:  # a full disk, or a file that made way for newer ones, must not stop the command
            self._spill, self._room = None, 0


def _new_spill(folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    newest_first = sorted(folder.iterdir(), key=lambda file: file.lstat().st_mtime_ns, reverse=True)
    for old in newest_first[MAX_SPILL_FILES - 1 :]:
        old.unlink()
    descriptor, name = tempfile.mkstemp(prefix="", suffix=".log", dir=folder)
    os.close(descriptor)
    return Path(name)
