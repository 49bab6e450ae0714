"""This computer's side of pairing, and what `workyard pair` prints."""

import asyncio
import getpass
import os
import platform
import signal
from contextlib import suppress
from typing import Any, TypeVar

import httpx2
from pydantic import BaseModel, ValidationError

from workyard.cli.output import complain, report
from workyard.cli.printed.pairing import CodeConfirmed, CodeShown, ConnectionChanged, ListRead, Standing
from workyard.client.wire import raise_for, remote_headers
from workyard.computer.paired.allowed import Allowed
from workyard.computer.paired.dialling import State
from workyard.computer.paired.records import Paired, Records
from workyard.computer.paired.serving import serve_paired
from workyard.computer.remote.line import LEASE_SECONDS
from workyard.computers.codes import NewPairing, Pairing, PairingState
from workyard.errors import Conflict, InvalidInput, NotSignedIn, WorkyardError
from workyard.operations import PREFIX
from workyard.proxies import AsyncHttp, client_for, is_on_loopback
from workyard.racing import first_of

M = TypeVar("M", bound=BaseModel)

TIMEOUT_SECONDS = 15
GLANCE_SECONDS = 5


class _Unreachable(WorkyardError):
    pass


async def enrol(records: Records, url: str, name: str | None, json: bool) -> None:
    """Unless this computer is paired with that server already."""
    server = _address(url)
    if known := records.pairing():
        if known.server != server:
            raise Conflict(
                f"This computer is paired with {known.server}.",
                tip="Run `workyard paired forget`, or give the second pairing a WORKYARD_HOME of its own.",
            )
        if (state := await _state(server, known.secret)) is None or state.state == "confirmed":
            return
    asked = NewPairing(
        name=name or platform.node().partition(".")[0], system=platform.system(), account=_account()
    )
    begun = _read(Pairing, await _post(server, "/pairings", asked.model_dump()))
    words = f"Open {begun.url} and enter this code:\n\n  {begun.code}\n\nWaiting for you to confirm it there."
    report(CodeShown(code=begun.code, url=begun.url), words, json)
    state = None
    while state is None or state.state == "waiting":
        await asyncio.sleep(begun.poll_s)
        state = await _state(server, begun.secret)
    if state.state != "confirmed":
        raise WorkyardError(f"The code {'was declined' if state.state == 'declined' else 'has expired'}.")
    records.begin(Paired(server=server, secret=begun.secret))
    words = f"Paired as {state.name}, by {state.owner}. If that is not you, run `workyard paired forget`."
    report(CodeConfirmed(id=state.computer, name=state.name, owner=state.owner), words, json)


async def standing(paired: Paired, allowed: Allowed) -> tuple[Standing, str]:
    """What the server now says of this computer, as JSON and in words."""
    server, said = paired.server, None
    with suppress(WorkyardError, TimeoutError):
        said = await asyncio.wait_for(_state(server, paired.secret), GLANCE_SECONDS)
    if said is None:
        state, words = "unreachable", f"Paired with {server}, which does not answer now."
    elif said.state == "confirmed":
        state, words = "paired", f"Paired with {server} as {said.name}, by {said.owner}."
    else:
        state, words = "revoked", f"The pairing with {server} was revoked."
    name, owner = (said.name, said.owner) if said else (None, None)
    return Standing(server=server, state=state, name=name, owner=owner, **dict(allowed)), words


async def stay_connected(records: Records, json: bool) -> None:
    server, stopped = records.required().server, asyncio.Event()

    def on_state(state: State, cause: str) -> None:
        words = {
            "connected": f"Connected to {server}. Ctrl-C ends this, and the commands that are running here.",
            "reattached": "Connected again. The work goes on.",
            "disconnected": f"{cause} Trying again. Work is held for {LEASE_SECONDS:.0f} s.",
        }
        report(ConnectionChanged(state=state, cause=cause or None), words[state], json)

    def on_list(allowed: Allowed) -> None:
        report(ListRead(**dict(allowed)), in_words(allowed), json)

    for each in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(each, stopped.set)
    try:
        await first_of(serve_paired(records, os.environ, on_state, on_list), stopped.wait())
    except NotSignedIn as error:
        if records.pairing():
            raise NotSignedIn(str(error), tip=f"To pair it anew, run `workyard pair {server}`.") from None


async def unpair(paired: Paired) -> None:
    await _post(paired.server, "/pairings/end", {"secret": paired.secret})


def in_words(allowed: Allowed) -> str:
    rows = [(", ".join(["read", *["write"] * f.write, *["run"] * f.run]), f.path) for f in allowed.folders]
    rows += [("read, write, run", "its own checkouts and scratch workspaces")] * allowed.checkouts
    rows += [("reach", host) for host in allowed.hosts]
    rows += [("sign in to Git", place) for place in allowed.git]
    if not rows:
        return "The server may do nothing here yet. Try: workyard paired allow DIR --write --run"
    return "\n".join(["The server may:", *(f"  {rights:<16}  {what}" for rights, what in rows)])


def _address(typed: str) -> str:
    """The address of any of the server's pages will do."""
    remote_headers(typed.strip(), "-")
    url = httpx2.URL(typed.strip())
    if url.userinfo:
        raise InvalidInput("The server's address cannot hold a name or a password.")
    if url.scheme == "http" and not is_on_loopback(url):
        complain(
            "Without https, anyone on the network between can read files and act as the server.", "warning"
        )
    return f"{url.scheme}://{url.netloc.decode()}"


def _account() -> str:
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return ""


async def _state(server: str, secret: str) -> PairingState | None:
    """`None` if the server cannot say for now."""
    with suppress(_Unreachable):
        return _read(PairingState, await _post(server, "/pairings/poll", {"secret": secret}))
    return None


async def _post(server: str, path: str, body: dict[str, Any]) -> httpx2.Response:
    client = client_for(AsyncHttp, server, TIMEOUT_SECONDS, {"X-Workyard": "1"})
    try:
        async with client:
            response = await client.post(f"{PREFIX}{path}", json=body)
    except httpx2.HTTPError as error:
        raise _Unreachable(f"{server} could not be reached: {str(error) or 'it took too long'}.") from None
    if response.is_server_error:
        raise _Unreachable(f"{server} answered {response.status_code} {response.reason_phrase}.")
    if response.is_redirect:
        raise InvalidInput(f"{server} leads on to {response.headers.get('location')}. Give that address.")
    if response.status_code in (404, 405):
        raise _stranger(response)
    raise_for(response)
    return response


def _read(kind: type[M], response: httpx2.Response) -> M:
    try:
        return kind.model_validate_json(response.content)
    except ValidationError:
        raise _stranger(response) from None


def _stranger(response: httpx2.Response) -> WorkyardError:
    return WorkyardError(
        f"{response.url} does not answer as Workyard does (status {response.status_code}).",
        tip="Check the address, and that both sides have the same version.",
    )
