"""What people type about themselves and their projects, tidied and checked."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints

MIN_PASSWORD_CHARACTERS = 10

_DIRECTION_OVERRIDES = ("LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI")


def is_plain_line(text: str) -> bool:
    """Unlike `isprintable`, it allows every kind of space, and the joiners that scripts and emoji need."""
    return not any(
        unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")
        or unicodedata.bidirectional(character) in _DIRECTION_OVERRIDES
        for character in text
    )


def one_plain_line(text: str) -> str:
    if not is_plain_line(text):
        raise ValueError("must be one line, with no control characters")
    return text


def _address(email: str) -> str:
    if not (email.isprintable() and re.fullmatch(r"[^@\s]+@[^@\s]+", email)):
        raise ValueError("must be an address, such as name@example.com")
    return email


Line = Annotated[str, StringConstraints(strip_whitespace=True, max_length=80), AfterValidator(one_plain_line)]
Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=80),
    AfterValidator(one_plain_line),
]
Email = Annotated[
    str, StringConstraints(strip_whitespace=True, to_lower=True, max_length=254), AfterValidator(_address)
]
Secret = Annotated[str, Field(max_length=256, repr=False)]
NewPassword = Annotated[Secret, Field(min_length=MIN_PASSWORD_CHARACTERS)]
