"""Argon2id, off the event loop."""

import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from argon2 import PasswordHasher

# A hash takes 64 MiB, so a crowd waits here and leaves the memory and the shared threads to others.
_threads = ThreadPoolExecutor(max_workers=2, thread_name_prefix="passwords")


async def hash_password(password: str) -> str:
    return await asyncio.wrap_future(_threads.submit(_hash, password))


async def is_password(password: str, hashed: str | None) -> bool:
    return await asyncio.wrap_future(_threads.submit(_verify, password, hashed))


@cache
def _hasher() -> "PasswordHasher":
    from argon2 import PasswordHasher

    return PasswordHasher()


def _hash(password: str) -> str:
    return _hasher().hash(_as_typed_anywhere(password))


def _verify(password: str, hashed: str | None) -> bool:
    from argon2.exceptions import VerifyMismatchError

    if hashed is None:
        _hash(password)  # so that the time taken does not tell who has an account
        return False
    try:
        return _hasher().verify(hashed, _as_typed_anywhere(password))
    except VerifyMismatchError:
        return False


def _as_typed_anywhere(password: str) -> str:
    """Keyboards differ on whether `é` is one code point or two."""
    return unicodedata.normalize("NFC", password)
