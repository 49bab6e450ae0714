"""Git's patterns, from an ignore file or a model. None may take long to match: `re` holds up every thread."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from workyard.computer.descriptors import read_start
from workyard.errors import InvalidInput

MAX_IGNORE_BYTES = 100_000
MAX_ALTERNATIVES = 100
MAX_DOUBLE_STARS = 3
"""Each multiplies the time to match by a path's depth."""

_STAR, _ONE = re.escape("[^/]*"), re.escape("[^/]")
_BETWEEN_STARS = re.compile(rf"{_STAR}((?:{_ONE}|[^/])*?)(?={_STAR})")


class _Pattern(GitIgnoreSpecPattern):
    def __init__(self, text: str) -> None:
        if text.split("/").count("**") > MAX_DOUBLE_STARS:
            raise ValueError(f"it has `**` more than {MAX_DOUBLE_STARS} times.")
        regex, include = self.pattern_to_regex(text)
        # As in `fnmatch`, what lies between two stars is taken where it first occurs, and never tried again.
        super().__init__(re.compile(_BETWEEN_STARS.sub(r"(?>[^/]*?\1)", regex)) if regex else None, include)


def read_ignore_file(folder: int, name: str) -> bytes:
    """Whole lines, up to the limit. There are none if it cannot be read."""
    with suppress(OSError):
        content = read_start(folder, name, MAX_IGNORE_BYTES + 1)
        return content if len(content) <= MAX_IGNORE_BYTES else content.rpartition(b"\n")[0]
    return b""


def patterns_in(content: bytes, tidy: Callable[[str], str] = str) -> Iterator[GitIgnoreSpecPattern]:
    """Git, too, passes over a line that is no pattern."""
    for line in content.decode("utf-8-sig", "surrogateescape").splitlines():
        with suppress(ValueError, re.error):
            yield _Pattern(tidy(line))


def matcher(glob: str) -> GitIgnoreSpec:
    """With the `{a,b}` that models expect."""
    globs = [glob.removeprefix("./")]
    while len(globs) < MAX_ALTERNATIVES and (braces := re.search(r"\{([^{}]*)\}", globs[0])):
        before, after = braces.string[: braces.start()], braces.string[braces.end() :]
        globs = globs[1:] + [before + choice + after for choice in braces[1].split(",")]
    try:
        return GitIgnoreSpec([*map(_Pattern, globs)], backend="simple")
    except (ValueError, re.error) as error:
        raise InvalidInput(f"{glob!r} is not a valid glob: {error}") from None
