"""Failures that a person or a model is meant to read. Each names its cause and, if it can, the fix."""

from errno import EDQUOT, ENOSPC


class WorkyardError(Exception):
    """Something could not be done, for a reason that its message gives in full."""

    def __init__(self, message: str, *, tip: str = "") -> None:
        """`tip` is a next move on the command line, and so is left out in a browser."""
        super().__init__(f"{message} {tip}".rstrip())
        self.without_tip = message


class InvalidInput(WorkyardError):
    """The request is wrong as it stands, so repeating it cannot help."""


class NotFound(WorkyardError):
    """The thing does not exist, or the caller may not know that it does."""


class Conflict(WorkyardError):
    """The request was sound, but something else happened first."""


class LeaseLost(Conflict):
    """Another process now advances this conversation, so this one may no longer write to it."""


class Overtaken(Conflict):
    """The log moved on first, as when a message is taken back just as the loop is about to read it."""


class LimitReached(Conflict):
    """A spending limit allows no more for now."""


class FolderGone(WorkyardError):
    """A run cannot go on for now. Unlike other failures, this one does not end it."""

    def __init__(self, folder: str | None) -> None:
        super().__init__(
            f"Its folder {folder} is missing or has moved. Put it back and resume the run, or stop it."
        )


class Offline(WorkyardError):
    """A computer cannot be reached for now. Whatever was asked of it may or may not have been done."""

    def __init__(self, computer: str) -> None:
        """`computer` is its name."""
        super().__init__(f"The computer {computer} is offline.")
        self.computer = computer


class DatabaseAway(WorkyardError):
    """The database cannot be reached for now. A write that fails so may have been committed."""


class DiskFull(WorkyardError):
    """What it would have written is not saved."""

    def __init__(self, disk: str = "The disk") -> None:
        super().__init__(f"{disk} is full. Make room on it, and try again.")


class TooLarge(InvalidInput):
    """It is past a stated limit of size."""


class NotSignedIn(WorkyardError):
    """The caller has not shown who they are."""


class TooOften(WorkyardError):
    """The same request may succeed after a wait."""

    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        """In seconds."""


def in_words(error: Exception) -> Exception:
    """A write to a full disk can fail anywhere, so it is explained where failures are reported."""
    return DiskFull() if isinstance(error, OSError) and error.errno in (ENOSPC, EDQUOT) else error


STATUSES: dict[type[WorkyardError], int] = {
    TooLarge: 413,
    InvalidInput: 400,
    NotSignedIn: 401,
    NotFound: 404,
    Conflict: 409,
    TooOften: 429,
    WorkyardError: 424,
}
"""How each kind crosses HTTP, the most particular first. The last is a failure of what it relies on."""
