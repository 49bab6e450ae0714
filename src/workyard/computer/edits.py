"""Replacing text in a file's bytes, so that whatever was not matched stays exactly as it was."""

import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice

from workyard.computer.diffs import is_binary
from workyard.computer.protocol import Overwrite, Replace
from workyard.errors import InvalidInput

MAX_EDIT_BYTES = 10_000_000
MAX_MATCHES = 100_000
LISTED_MATCHES = 20
HINT_CHARS = 200
HINT_LINES = 100_000
HINT_CANDIDATES = 5_000
_UNREADABLE = "\ufffd".encode()


def apply_edit(name: str, content: bytes, edit: Overwrite | Replace) -> tuple[bytes, int]:
    """The new content, and how many places were replaced."""
    if isinstance(edit, Overwrite):
        return _in_place_of(name, content, _encode(edit.content, "content")), 1
    old, new = _encode(edit.old, "old"), _encode(edit.new, "new")
    if not old:
        raise InvalidInput("`old` is empty. Give the text to replace, or write the whole file.")
    if old == new:
        raise InvalidInput("`old` and `new` are the same, so there is nothing to change.")
    if is_binary(content):
        raise InvalidInput(f"{name} is not UTF-8 text, so it cannot be edited. Use a command.")

    body = content.removeprefix(BOM_UTF8)
    pattern = _exactly(old) if old in body or not old.strip() else _loosely(old)
    matches = list(islice(pattern.finditer(body), MAX_MATCHES + 1))
    if not matches:
        raise InvalidInput(f"`old` was not found in {name}. {_hint(body, edit)}")
    if not edit.every and len(lines := list(islice(_lines_of(pattern, body), LISTED_MATCHES + 1))) > 1:
        listed = ", ".join(map(str, lines[:LISTED_MATCHES])) + " and more" * (len(lines) > LISTED_MATCHES)
        raise InvalidInput(
            f"`old` matches more than once in {name}, at lines {listed}. "
            "Add the lines around the one you mean, or set `all` to replace each."
        )
    if len(matches) > MAX_MATCHES:
        raise InvalidInput(f"`old` matches over {MAX_MATCHES:,} times in {name}. Use a command.")
    _check_size(len(content) + sum(len(new) - len(match[0]) for match in matches), "The edited file")

    usual_end = _line_end(body)

    def replacement(match: re.Match[bytes]) -> bytes:
        if b"\r" in old + new and match[0] == old:
            return new  # Whoever spells out line ends means them.
        return re.sub(rb"\r?\n", _line_end(match[0]) if b"\n" in match[0] else usual_end, new)

    return content[: len(content) - len(body)] + pattern.sub(replacement, body), len(matches)


def _in_place_of(name: str, old: bytes, new: bytes) -> bytes:
    """Reading shows no byte order mark and no carriage return, so a writer cannot have meant to drop them."""
    if is_binary(old):
        return new
    if _UNREADABLE in new and _UNREADABLE not in old and "\ufffd" in old.decode(errors="replace"):
        raise InvalidInput(
            f"{name} has bytes that are not UTF-8, and `content` has \ufffd in their place, which would lose "
            "them. Use fs_edit, which keeps them."
        )
    kept = new if b"\r" in new else new.replace(b"\n", _line_end(old))
    if kept and old.startswith(BOM_UTF8):
        kept = BOM_UTF8 + kept.removeprefix(BOM_UTF8)
    return new if kept == old else kept  # Writing the same text again can only be meant to drop them.


def _encode(text: str, argument: str) -> bytes:
    try:
        encoded = text.encode()
    except UnicodeEncodeError as error:
        raise InvalidInput(
            f"`{argument}` holds half of a surrogate pair, U+{ord(text[error.start]):04X}, which is not text."
        ) from None
    _check_size(len(encoded), f"`{argument}`")
    return encoded


def _check_size(size: int, what: str) -> None:
    if size > MAX_EDIT_BYTES:
        raise InvalidInput(f"{what} would be over the limit of {MAX_EDIT_BYTES // 10**6} MB. Use a command.")


def _line_end(text: bytes) -> bytes:
    return b"\r\n" if 2 * text.count(b"\r\n") > text.count(b"\n") else b"\n"


def _exactly(old: bytes) -> re.Pattern[bytes]:
    # A match that begins with a line end takes all of it, or half of a CRLF would stay behind.
    return re.compile(rb"\r?" * old.startswith(b"\n") + re.escape(old))


def _loosely(old: bytes) -> re.Pattern[bytes]:
    """Matches whatever the line ends, and whatever space comes before them."""
    lines = [re.escape(line.rstrip(b" \t\r")) for line in old.split(b"\n")]
    if not lines[0]:
        lines[0] = rb"(?<![ \t])"  # Or the search would start again at each space of a run.
    if not lines[-1]:
        lines[-1] = re.escape(old.rpartition(b"\n")[2])  # Space here is the next line's indentation.
    elif old[-1:].isspace():
        lines[-1] += rb"[ \t]*+(?=\r?\n|\Z)"
    return re.compile(rb"[ \t]*+\r?\n".join(lines))


def _lines_of(pattern: re.Pattern[bytes], body: bytes) -> Iterator[int]:
    """Where each match begins. Matches that overlap are as ambiguous as any others."""
    position = 0
    while match := pattern.search(body, position):
        yield body.count(b"\n", 0, match.start()) + 1
        position = match.start() + (2 if match[0].startswith(b"\r\n") else 1)


def _hint(body: bytes, edit: Replace) -> str:
    if "\ufffd" in edit.old:
        return "It holds \ufffd, which stands for bytes that are not UTF-8: match the text beside them."
    if re.match(r" *\d+\t", edit.old):
        return "Leave out the line numbers: they are not part of the file."
    lines = body.decode(errors="replace").replace("\r\n", "\n").split("\n", HINT_LINES)
    wanted = edit.old.replace("\r\n", "\n").strip("\n").split("\n")
    if edit.old.endswith("\n") and lines[-1] and lines[-len(wanted) :] == wanted:
        return "The file's last line has no line end, so leave that out."
    if (start := _likeliest_start(lines, wanted)) is not None:
        for number, (has, wants) in enumerate(zip(lines[start:], wanted, strict=False), start + 1):
            if has.rstrip() != wants.rstrip():
                how = "differs only in spaces or tabs" if has.split() == wants.split() else "differs"
                return (
                    f"The nearest text is at line {start + 1}, but line {number} {how}: "
                    f"the file has {has[:HINT_CHARS]!r} where `old` has {wants[:HINT_CHARS]!r}."
                )
    return "Read the file again and copy the text exactly."


def _likeliest_start(lines: list[str], wanted: list[str]) -> int | None:
    """The index at which most of the wanted lines agree, or failing that, of one like the first."""
    bare = [line.strip()[:HINT_CHARS] for line in lines]
    offsets = {line.strip()[:HINT_CHARS]: offset for offset, line in enumerate(wanted) if line.strip()}
    votes = Counter(at - offsets[line] for at, line in enumerate(bare) if offsets.get(line, at + 1) <= at)
    if votes:
        return votes.most_common(1)[0][0]
    alike = get_close_matches(wanted[0].strip()[:HINT_CHARS], set(bare[:HINT_CANDIDATES]), n=1, cutoff=0.7)
    return bare.index(alike[0]) if alike else None
