"""What Bash makes of one word, worked out without the parser so that each checks the other."""

import re
from dataclasses import dataclass

_VARIABLE = r"\$[A-Za-z0-9_?]|\$\{[A-Za-z_][A-Za-z0-9_]*\}"
_PIECE = re.compile(
    rf"""
      (?P<bare>[^\s|&;()<>'"`$\\]+)
    | \\(?P<escaped>[^\n])
    | '(?P<single>[^']*)'
    | "(?P<double>(?:[^"`$\\]|\\[^\n]|{_VARIABLE}|\$(?=["|)/ ]))*+)"
    | (?P<variable>{_VARIABLE})
    """,
    re.VERBOSE,
)
_ESCAPE_IN_QUOTES = re.compile(r'\\(["`$\\])')
_EXPANDS_TO_PATHS = re.compile(r"[*?\[{]|(?:^|[=:])~")
_RANGE_OF_LETTERS = re.compile(r"\{\D\.\.")
"""`{Z..a}` yields a backslash and a backtick, which Bash then obeys."""


@dataclass(frozen=True)
class Word:
    source: str
    text: str | None
    """What the program is given. `None` where that depends on files, variables or another command."""
    computed: bool = False
    """Whether a variable or another command has a say in it."""

    @property
    def may_be_flag(self) -> bool:
        if self.text is not None:
            return self.text.startswith("-")
        return self.computed or not re.match(r"[\w./~]", self.source)

    def same_as(self, other: "Word") -> bool:
        return self.source == other.source or (self.text is not None and self.text == other.text)


def read_word(source: str, outline: str) -> Word | None:
    """`outline` is the source with `$_` for each nested command. `None` if it is not one ordinary word."""
    text, position, computed, expands = "", 0, False, False
    while piece := _PIECE.match(outline, position):
        kind = str(piece.lastgroup)
        body, position = piece[kind], piece.end()
        if kind == "bare":
            expands |= bool(_EXPANDS_TO_PATHS.search(body))
        elif kind == "double":
            computed |= bool(re.search(_VARIABLE, _ESCAPE_IN_QUOTES.sub(" ", body)))
            body = _ESCAPE_IN_QUOTES.sub(r"\1", body)
        computed |= kind == "variable"
        text += body
    if not outline or position < len(outline) or outline[0] == "#" or _RANGE_OF_LETTERS.search(outline):
        return None
    return Word(source, None if computed or expands else text, computed)
