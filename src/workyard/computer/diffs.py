"""What changed in one file, worked out in bounded time and told in bounded space."""

from collections.abc import Iterable, Iterator
from difflib import Match, SequenceMatcher
from io import BytesIO
from itertools import accumulate
from typing import Literal

from workyard.values import FileChange

MAX_DIFF_CHARS = 20_000
MAX_DIFF_LINE_CHARS = 2_000
MAX_COMPARED_LINES = 100_000
MAX_COMPARISONS = 2_000_000
CONTEXT_LINES = 3
SNIFFED_BYTES = 8_000


def is_binary(content: bytes) -> bool:
    return b"\0" in content[:SNIFFED_BYTES]


def kind_of_change(existed: bool, exists: bool) -> Literal["added", "modified", "deleted"]:
    return "deleted" if not exists else "modified" if existed else "added"


def compare(
    path: str, before: bytes | None, after: bytes | None, *, diff: bool = True, whole: bool = False
) -> FileChange:
    """`None` stands for no file. A diff that a person is asked to approve is `whole`, with nothing cut."""
    change = kind_of_change(before is not None, after is not None)
    before, after = before or b"", after or b""
    if is_binary(before) or is_binary(after):
        return FileChange(path=path, change=change)

    skipped, before, after = _trim(before, after)
    removed, added = _count_lines(before), _count_lines(after)
    hunks: Iterable[str]
    if max(removed, added) > MAX_COMPARED_LINES:
        hunks = [f"\\ Too large to compare: the change spans over {MAX_COMPARED_LINES:,} lines"]
    else:
        matcher = _BoundedMatcher(BytesIO(before).readlines(), BytesIO(after).readlines())
        kept = sum(block.size for block in matcher.get_matching_blocks())
        removed, added = removed - kept, added - kept
        hunks = matcher.hunks(skipped)
    text = "".join(f"{line}\n" for line in (hunks if whole else _cut(hunks))) if diff else None
    return FileChange(path=path, change=change, lines_added=added, lines_removed=removed, diff=text)


def _count_lines(content: bytes) -> int:
    return content.count(b"\n") + (content[-1:] not in (b"", b"\n"))


def _trim(before: bytes, after: bytes) -> tuple[int, bytes, bytes]:
    """Drop the lines that both begin and end with, bar the context, and count those that began them."""
    start = _shared_length(before, after, from_end=False)
    tail = min(_shared_length(before, after, from_end=True), len(before) - start, len(after) - start)
    end = len(before) - tail
    for _ in range(CONTEXT_LINES + 1):
        start = before.rfind(b"\n", 0, max(start, 0))
        end = before.find(b"\n", end) + 1 or len(before)
    start += 1
    return before.count(b"\n", 0, start), before[start:end], after[start : end + len(after) - len(before)]


def _shared_length(one: bytes, other: bytes, *, from_end: bool) -> int:
    view = memoryview(other)
    low, high = 0, min(len(one), len(other))
    while low < high:
        length = (low + high + 1) // 2
        shared = one.endswith(view[-length:]) if from_end else one.startswith(view[:length])
        low, high = (length, high) if shared else (low, length - 1)
    return low


class _BoundedMatcher(SequenceMatcher[bytes]):
    """difflib can take cubic time. Past its budget this finds no more matches: a longer diff, still true."""

    b2j: dict[bytes, list[int]]

    def __init__(self, before: list[bytes], after: list[bytes]) -> None:
        super().__init__(None, before, after, autojunk=False)
        self._before, self._after = before, after
        self._budget = MAX_COMPARISONS
        if self._costs_of_lines()[-1] > MAX_COMPARISONS // 10:
            super().__init__(None, before, after, autojunk=True)  # Leaves the commonest lines for last.
        self._costs = self._costs_of_lines()

    def _costs_of_lines(self) -> list[int]:
        return [0, *accumulate(1 + len(self.b2j.get(line, ())) for line in self._before)]

    def find_longest_match(
        self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None
    ) -> Match:
        cost = self._costs[-1 if ahi is None else ahi] - self._costs[alo]
        if cost > self._budget:
            return Match(alo, blo, 0)
        self._budget -= cost
        return super().find_longest_match(alo, ahi, blo, bhi)

    def hunks(self, skipped: int) -> Iterator[str]:
        for group in self.get_grouped_opcodes(CONTEXT_LINES):
            (_, old_start, _, new_start, _), (_, _, old_end, _, new_end) = group[0], group[-1]
            yield f"@@ -{_range(old_start, old_end, skipped)} +{_range(new_start, new_end, skipped)} @@"
            for tag, old_start, old_end, new_start, new_end in group:
                yield from _marked(" " if tag == "equal" else "-", self._before[old_start:old_end])
                if tag != "equal":
                    yield from _marked("+", self._after[new_start:new_end])


def _range(start: int, end: int, skipped: int) -> str:
    return f"{skipped + start + (end > start)},{end - start}"


def _marked(mark: str, lines: list[bytes]) -> Iterator[str]:
    for line in lines:
        yield mark + line.removesuffix(b"\n").removesuffix(b"\r").decode("utf-8-sig", "replace")
        if not line.endswith(b"\n"):
            yield "\\ No newline at end of file"


def _cut(lines: Iterable[str]) -> Iterator[str]:
    size = 0
    for line in lines:
        if len(line) > 1 + MAX_DIFF_LINE_CHARS:
            line = f"{line[: 1 + MAX_DIFF_LINE_CHARS]} [line clipped]"
        size += len(line) + 1
        if size > MAX_DIFF_CHARS:
            yield f"\\ Cut at {MAX_DIFF_CHARS:,} characters"
            return
        yield line
