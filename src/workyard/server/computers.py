"""The routes that a computer calls for itself: those that pair it, and its socket."""

import asyncio
from contextlib import suppress

from fastapi import APIRouter, Request, WebSocket, WebSocketDisconnect, status

from workyard.computer.remote.channel import REVOKED, SOCKET, TRY_AGAIN
from workyard.computers import codes, listing, presence
from workyard.computers.codes import NewPairing, Pairing, PairingSecret, PairingState
from workyard.errors import NotSignedIn, WorkyardError
from workyard.operations import PREFIX, Services
from workyard.server.attempts import network_of
from workyard.server.signin import bearer_token
from workyard.server.tethers import Dismissal

CLOSE_SECONDS = 1
MAX_REASON_BYTES = 123
"""What a WebSocket's closing frame has room for."""

router = APIRouter(tags=["pairings"], generate_unique_id_function=lambda route: route.name)


@router.post(f"{PREFIX}/pairings")
async def start_pairing(request: Request, body: NewPairing) -> Pairing:
    """It needs no sign-in, and grants nothing until a person confirms the code."""
    services: Services = request.app.state.services
    address = request.client.host if request.client else ""
    url = services.settings.public_url or str(request.base_url)
    return await codes.start(services, body, address, network_of(address), url.rstrip("/"))


@router.post(f"{PREFIX}/pairings/poll")
async def poll_pairing(request: Request, body: PairingSecret) -> PairingState:
    services: Services = request.app.state.services
    return await services.database.read(lambda db: codes.poll(db, body.secret))


@router.post(f"{PREFIX}/pairings/end", status_code=204)
async def end_pairing(request: Request, body: PairingSecret) -> None:
    """The computer whose secret it is revokes itself."""
    await listing.unpair(request.app.state.services, body.secret)


@router.websocket(SOCKET)
async def computer_socket(socket: WebSocket) -> None:
    """A refusal comes after the handshake, so that a computer cannot mistake a proxy's for it."""
    services: Services = socket.app.state.services
    secret = bearer_token(socket) or ""
    await socket.accept()
    try:
        computer = await services.database.read(lambda db: presence.admit(db, secret))
        parting = await socket.app.state.tethers.carry(computer, _Frames(socket))
    except NotSignedIn as error:
        parting = Dismissal(REVOKED, str(error))
    except WorkyardError as error:
        parting = Dismissal(TRY_AGAIN, str(error))
    parting = parting or Dismissal(status.WS_1000_NORMAL_CLOSURE, "")
    with suppress(WebSocketDisconnect, RuntimeError, TimeoutError):
        async with asyncio.timeout(CLOSE_SECONDS):
            await socket.close(
                parting.code, parting.reason.encode()[:MAX_REASON_BYTES].decode(errors="ignore")
            )


class _Frames:
    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket

    async def send(self, frame: bytes) -> None:
        try:
            await self._socket.send_bytes(frame)
        except (WebSocketDisconnect, RuntimeError) as error:  # the latter once it has been closed
            raise ConnectionError from error

    async def receive(self) -> bytes:
        frame: bytes | None = (await self._socket.receive()).get("bytes")
        if frame is None:
            raise ConnectionError
        return frame
