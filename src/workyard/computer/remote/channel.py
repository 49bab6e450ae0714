"""What the wire protocol needs of a transport."""

from typing import Protocol

MAX_FRAME_BYTES = 60_000

SOCKET = "/api/v1/computers/socket"
"""Where a paired computer dials, with its secret as a bearer token. Each binary message is a frame."""
REVOKED = 4401
REPLACED = 4409
"""The codes that the socket is closed with when there is no point in dialling again."""
TRY_AGAIN = 1011


class Channel(Protocol):
    """Whole frames, in order, until it breaks. Whoever opened it closes it, once `attach` has returned.

    A break is a `ConnectionError`. Frames that were on their way may be lost with it.
    """

    async def send(self, frame: bytes) -> None:
        """It is never called twice at once, nor with more than `MAX_FRAME_BYTES`."""

    async def receive(self) -> bytes: ...
