"""Writing a change to one file in the format of `git diff --binary`, byte for byte."""

import os
import re
import zlib
from base64 import b85encode
from collections.abc import Iterator
from hashlib import sha1
from string import ascii_lowercase, ascii_uppercase

from workyard.computer.diffs import NO_NEWLINE, edits_between, hunks_of, is_binary, lines_of
from workyard.computer.versions import Version, are_files, content_of

_ODD = re.compile(rb'[^ -~]|["\\]')
_LINE_LENGTHS = (ascii_uppercase + ascii_lowercase).encode()
"""A line of a binary patch begins with the letter for how many bytes it holds."""


def patch_of(path: str, old: Version | None, new: Version | None, *, as_text: bool = False) -> bytes:
    """`as_text` writes a binary file as lines too, since `patch` knows no other way."""
    if old and new and are_files(old) != are_files(new):
        return patch_of(path, old, None, as_text=as_text) + patch_of(path, None, new, as_text=as_text)
    a, b = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    header = b"".join(f"{line}\n".encode() for line in _header(old, new))
    parts = [b"diff --git %s %s\n" % (a, b), header] if header else []
    before, after = content_of(old), content_of(new)
    if before != after and not as_text and (is_binary(before) or is_binary(after)):
        parts += [b"GIT binary patch\n", *_literal(after), *_literal(before)]
    elif before != after:
        parts += [b"--- %s\n+++ %s\n" % (a if old else b"/dev/null", b if new else b"/dev/null")]
        parts += _hunks(before, after)
    return b"".join(parts)


def blob_id(version: Version | None) -> str:
    """As Git would name it."""
    if version is None:
        return "0" * 40
    return sha1(b"blob %d\0%s" % (len(version.content), version.content), usedforsecurity=False).hexdigest()


def _header(old: Version | None, new: Version | None) -> Iterator[str]:
    same_mode = ""
    if old and new and old.git_mode == new.git_mode:
        same_mode = f" {new.git_mode:o}"
    elif old and new:
        yield from (f"old mode {old.git_mode:o}", f"new mode {new.git_mode:o}")
    elif only := old or new:
        yield f"{'deleted' if old else 'new'} file mode {only.git_mode:o}"
    if (before := blob_id(old)) != (after := blob_id(new)):
        yield f"index {before}..{after}{same_mode}"


def _quoted(path: str) -> bytes:
    """Git itself leaves a name with a space bare, which `patch` cannot always read."""
    name = os.fsencode(path)
    escaped = _ODD.sub(lambda found: b"\\%03o" % found[0][0], name)
    return name if escaped == name and b" " not in name else b'"%s"' % escaped


def _hunks(before: bytes, after: bytes) -> Iterator[bytes]:
    for hunk in hunks_of(lines_of(before), lines_of(after), edits_between(before, after)):
        yield f"{hunk.header}\n".encode()
        for mark, line in hunk.lines:
            yield mark.encode() + line + (b"" if line.endswith(b"\n") else f"\n{NO_NEWLINE}\n".encode())


def _literal(content: bytes) -> Iterator[bytes]:
    yield b"literal %d\n" % len(content)
    packed = zlib.compress(content)
    for start in range(0, len(packed), len(_LINE_LENGTHS)):
        line = packed[start : start + len(_LINE_LENGTHS)]
        yield b"%c%s\n" % (_LINE_LENGTHS[len(line) - 1], b85encode(line, pad=True))
    yield b"\n"
