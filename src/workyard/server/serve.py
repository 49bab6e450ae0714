"""Runs the server: its lock, its sockets, its deliveries and its chores."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial

import uvicorn
from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send

from workyard.app import make_data_folder, open_app
from workyard.cluster.folders import enrol_server
from workyard.cluster.sharing import sharing_work
from workyard.conversations.recovery import recover
from workyard.conversations.runtime import Runtime
from workyard.conversations.stations import OpenModel
from workyard.errors import InvalidInput
from workyard.instance.vault import derived_key
from workyard.models.providers import open_model
from workyard.operations import Caller
from workyard.ports.keeping import keeping_forwards
from workyard.queue.durable import through_dbos
from workyard.runs.announcing.sending import keep_sending
from workyard.runs.late_changes import keep_recording
from workyard.runs.queueing.dispatch import keep_dispatching
from workyard.server.api import create_api
from workyard.server.chores import doing
from workyard.server.listening import open_sockets
from workyard.server.terminal import MAX_MESSAGE_BYTES
from workyard.server.tethers import Tethers
from workyard.settings import Settings
from workyard.store.database import in_request
from workyard.surfaces.passes import share_key
from workyard.workflows.ticking import keep_ticking


@dataclass(frozen=True)
class Serving:
    runtime: Runtime
    operator: Caller
    api: FastAPI
    url: str


async def serve(
    settings: Settings,
    environ: Mapping[str, str],
    host: str,
    port: int,
    on_ready: Callable[[Serving], Awaitable[None]],
    models: OpenModel = open_model,
    *,
    takes_runs: bool = True,
) -> None:
    """It returns at SIGINT or SIGTERM. Turns in progress are cut off, and the next start recovers them."""
    if not (takes_runs or settings.database_url):
        raise InvalidInput(
            "--no-runs leaves runs to workers, which need PostgreSQL. Set WORKYARD_DATABASE_URL."
        )
    make_data_folder(settings)
    with open_sockets(settings, host, port) as sockets:
        public, private, enrol = sockets.public, sockets.private, partial(enrol_server, settings=settings)
        named = "localhost" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        url = (settings.public_url or f"http://{named}:{public.getsockname()[1]}").rstrip("/")
        async with open_app(settings, environ, models, enrol) as (runtime, operator):
            runtime.serving = runtime.attended = True
            runtime.url = url
            api = create_api(runtime, hosts=[named])
            api.state.tethers = tethers = Tethers(runtime)
            config = uvicorn.Config(
                _marking(api, private.getsockname()),
                lifespan="off",
                ws="websockets-sansio",
                ws_max_size=MAX_MESSAGE_BYTES,
                ws_per_message_deflate=False,
                log_level="warning",
                server_header=False,
                timeout_keep_alive=75,  # longer than a proxy's or a client's, so that they close first
                timeout_graceful_shutdown=3,
            )
            async with _delivering(runtime, takes_runs=takes_runs), keeping_forwards(runtime, public):
                await on_ready(Serving(runtime, operator, api, url))
                runtime.database.waits_for_room = True
                own = (lambda _: tethers.keep(), lambda _: sockets.stand_by())
                async with doing(runtime, keep_dispatching, keep_recording, keep_sending, keep_ticking, *own):
                    await _Server(config, runtime).serve([public, private])


@asynccontextmanager
async def _delivering(runtime: Runtime, *, takes_runs: bool) -> AsyncIterator[None]:
    if runtime.database.url:
        share_key(derived_key(runtime.settings.state, "passes"))
        async with sharing_work(runtime, "server", takes_runs=takes_runs):
            yield
    else:
        async with through_dbos(runtime.deliveries, runtime.database.path):
            await recover(runtime)
            yield


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, runtime: Runtime) -> None:
        super().__init__(config)
        self._runtime = runtime

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Direct calls end first, so that those who wait for them get an answer."""
        self._runtime.database.waits_for_room = False
        await self._runtime.withdraw_direct_calls()
        await super().shutdown(sockets)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn's own raises the signal again at its end, which would skip the rest of the shutdown."""
        loop = asyncio.get_running_loop()
        for number in uvicorn.server.HANDLED_SIGNALS:
            loop.add_signal_handler(number, self.handle_exit, number, None)
        yield


def _marking(api: ASGIApp, private_address: str) -> ASGIApp:
    async def mark(scope: Scope, receive: Receive, send: Send) -> None:
        scope["workyard.local"] = scope.get("server") == (private_address, None)
        in_request.set(True)
        await api(scope, receive, send)

    return mark
