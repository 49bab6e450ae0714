"""Carrying a file's changes over to someone's own copy of it, which may have edits of its own."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from workyard.computer.diffs import edits_between, is_binary
from workyard.computer.versions import Version, are_files
from workyard.errors import Conflict


def carried_over(local: Version | None, history: Sequence[Version | None]) -> Version | None:
    """`history` ends with what is wanted, and the copy may have been given any version in it already."""
    first, final = history[0], history[-1]
    if any(_same_content(local, known) for known in history):
        return final and final._replace(mode=_mode(local, history, final))
    if local is None:
        raise Conflict("It is not here.")
    files = [version.content for version in history if version and are_files(version)]
    is_text = are_files(local) and not any(map(is_binary, [local.content, *files]))
    texts = [_ended_like(local.content, text) for text in files] if is_text else []
    if final is None:
        if local.content in texts:
            return None
        raise Conflict("The run deleted it, but it has changes here.")
    if not (is_text and are_files(final)):
        raise Conflict("It differs here from what the run began with, and is not text.")
    # A version that adds nothing to the copy is one that it has. The merge starts from the nearest.
    had = [text for text in texts[1:] if _merge(local.content, texts[0], text) == local.content]
    base = min([texts[0], *had], key=lambda text: _distance(text, local.content))
    if first is None and 2 * _distance(base, local.content) > base.count(b"\n") + local.content.count(b"\n"):
        raise Conflict("The run added it, but another file is here.")
    if (merged := _merge(local.content, base, texts[-1])) is None:
        raise Conflict("It has changes here at or next to the lines that the run changed.")
    return Version(_mode(local, history, final), merged)


def _same_content(one: Version | None, other: Version | None) -> bool:
    if one and other:
        return one.content == other.content and are_files(one) == are_files(other)
    return one is other


def _mode(local: Version | None, history: Sequence[Version | None], final: Version) -> int:
    """The copy keeps its own unless the work changed it. Set-ID bits are never carried over."""
    outdated = {known.mode for known in history if known} - {final.mode}
    changed = history[0] is not None and history[0].mode in outdated
    if local and are_files(local, final) and not changed and local.mode not in outdated:
        return local.mode
    return final.mode & ~0o7000


def _ended_like(local: bytes, text: bytes) -> bytes:
    """A checkout may have its own line ends throughout, as with `core.autocrlf`."""
    if b"\r" not in text and local.count(b"\r\n") == local.count(b"\n") > 0:
        return text.replace(b"\n", b"\r\n")
    if b"\r" not in local and b"\n" in local and text.count(b"\r\n") == text.count(b"\n"):
        return text.replace(b"\r\n", b"\n")
    return text


def _distance(one: bytes, other: bytes) -> int:
    return sum(len(edit.old) + len(edit.new) for edit in edits_between(one, other))


def _merge(local: bytes, base: bytes, theirs: bytes) -> bytes | None:
    """Git does it on copies, where it sees no repository and no configuration. `None` is a conflict."""
    with TemporaryDirectory() as folder:
        for name, content in {"local": local, "base": base, "theirs": theirs}.items():
            Path(folder, name).write_bytes(content)
        alone = {
            "PATH": os.environ.get("PATH", os.defpath),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_DIR": os.devnull,
        }
        try:
            command = ["git", "merge-file", "--stdout", "local", "base", "theirs"]
            done = subprocess.run(command, cwd=folder, env=alone, capture_output=True, check=False)
        except FileNotFoundError:
            raise Conflict(
                "It has changes here, and merging them needs Git, which is not installed."
            ) from None
    return None if done.returncode else done.stdout
