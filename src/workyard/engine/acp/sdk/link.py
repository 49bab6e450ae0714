"""One engine's process, and the one session that is open in it."""

import asyncio
import time
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from acp import PROTOCOL_VERSION, RequestError, schema
from acp.connection import Connection
from pydantic import ValidationError

from workyard.computer.engines.terms import Manner, Offering
from workyard.computer.protocol import Duplex
from workyard.engine.acp.news import Answer, Asking, News
from workyard.engine.acp.sdk import reading
from workyard.engine.acp.sdk.lines import MAX_MESSAGE_BYTES, Lines
from workyard.engine.lending.serving import StdioServer
from workyard.errors import WorkyardError
from workyard.tools.tool import clip
from workyard.values.content import Attached
from workyard.values.terms import ENGINES_OWN_MODEL

OPENING_SECONDS = 120
"""For each answer before the prompt."""
MAX_UNREAD = 1_000
MAX_QUOTED_CHARS = 4_000
SIGN_IN_WANTED = RequestError.auth_required().code


class Declined(WorkyardError):
    """The engine lives, and answered with an error."""


class Link:
    def __init__(self, duplex: Duplex, manner: Manner) -> None:
        self.session = ""
        self.listening = False
        """Otherwise updates are dropped, as those with which a loaded session replays its history."""
        self.forgets_cancelled = False
        """Whether a prompt that is cancelled may be dropped from the session, with all that followed it."""
        self.news: deque[News] = deque()
        self.stirred = asyncio.Event()
        self.heard_at = time.monotonic()
        self._duplex, self._manner = duplex, manner
        self._can = schema.AgentCapabilities()
        self._opened: Any = None
        self._lines = Lines(duplex, lambda: self.listening and len(self.news) > MAX_UNREAD)
        self._connection = Connection(self._handle, self._lines)

    @property
    def takes_pictures(self) -> bool:
        return bool(self._can.prompt_capabilities and self._can.prompt_capabilities.image)

    async def greet(self) -> None:
        """It is offered neither files nor terminals, so all that it does happens in its sandbox."""
        hello = await self._request(
            "initialize",
            protocolVersion=PROTOCOL_VERSION,
            clientInfo={"name": "workyard", "title": "Workyard", "version": version("workyard")},
            clientCapabilities={
                "fs": {"readTextFile": False, "writeTextFile": False},
                "terminal": False,
                "_meta": {"terminal_output": True},  # with this, engines give a command's exit code
            },
        )
        greeting = await self._understood(schema.InitializeResponse, hello)
        if greeting.protocol_version != PROTOCOL_VERSION:
            raise await self.failure(
                f"speaks version {greeting.protocol_version} of ACP, and Workyard {PROTOCOL_VERSION}."
            )
        self._can = greeting.agent_capabilities or self._can
        self.forgets_cancelled = bool(greeting.agent_info and greeting.agent_info.name == "gemini-cli")

    async def open(self, folder: str, server: StdioServer | None = None, earlier: str | None = None) -> bool:
        """Whether the `earlier` session was taken up again. If not, a new one is open."""
        servers = [_listed(server)] if server else []
        where = {"cwd": folder, "mcpServers": servers, "_meta": self._manner.session}
        resumes = self._can.session_capabilities and self._can.session_capabilities.resume
        if earlier and (resumes or self._can.load_session):
            with suppress(Declined):
                method = "session/resume" if resumes else "session/load"
                self._opened = await self._twice(method, sessionId=earlier, **where) or {}
                await self._understood(schema.LoadSessionResponse, self._opened)
                self.session = earlier
                return True
        self._opened = await self._twice("session/new", **where)
        self.session = (await self._understood(schema.NewSessionResponse, self._opened)).session_id
        return False

    async def adjust(self, model: str, *, safe: bool) -> None:
        """The mode comes last, since a change of model can change it."""
        models, session = reading.models_in(self._opened), self.session
        if model != ENGINES_OWN_MODEL:
            try:
                if option := reading.option_in(self._opened, "model"):
                    setting = {"configId": option.id, "value": model}
                    await self._request("session/set_config_option", sessionId=session, **setting)
                else:
                    await self._request("session/set_model", sessionId=session, modelId=model)
            except Declined as error:
                known = clip(", ".join([ENGINES_OWN_MODEL, *(each.id for each in models)]), 1_000)
                raise WorkyardError(f"The model {model} could not be chosen from {known}. {error}") from None
        if mode := (safe and self._manner.safe_mode) or self._manner.mode:
            await self._request("session/set_mode", sessionId=session, modeId=mode)

    async def offering(self, *, with_usage: bool) -> Offering:
        usage = None
        if with_usage and self._can.quota:
            with suppress(Declined):
                usage = reading.windows_in(await self._request("quota/status"))
        return Offering(models=reading.models_in(self._opened), usage=usage)

    async def prompt(self, text: str, pictures: Sequence[Attached], model: str) -> Answer:
        shown = ({"type": "image", "mimeType": each.media_type, "data": each.base64} for each in pictures)
        blocks = [{"type": "text", "text": text}, *shown]
        answer = await self._request("session/prompt", sessionId=self.session, prompt=blocks)
        reason = (await self._understood(schema.PromptResponse, answer)).stop_reason
        return Answer(reason, reading.usage_in(answer, model))

    async def cancel(self, patience: float) -> None:
        with suppress(ConnectionError, TimeoutError):
            async with asyncio.timeout(patience):
                await self._connection.send_notification("session/cancel", {"sessionId": self.session})

    def post(self, news: News) -> None:
        self.news.append(news)
        self.stirred.set()

    async def failure(self, what: str, kind: type[WorkyardError] = WorkyardError) -> WorkyardError:
        printed = f"{self._lines.stray.decode(errors='replace')}{await self._duplex.stderr()}".strip()
        last = f"\n\nIts last output:\n{printed[-MAX_QUOTED_CHARS:]}" if printed else ""
        return kind(f"{self._manner.title} {what}{last}")

    async def close(self) -> None:
        try:
            await self._connection.close()
        finally:
            await self._duplex.close()

    async def _twice(self, method: str, /, **params: Any) -> Any:
        """An engine that is still starting can fail once, and opening a session again does no harm."""
        with suppress(Declined):
            return await self._request(method, **params)
        return await self._request(method, **params)

    async def _request(self, method: str, /, **params: Any) -> Any:
        try:
            async with asyncio.timeout(None if method == "session/prompt" else OPENING_SECONDS):
                return await self._connection.send_request(method, params)
        except TimeoutError:
            raise await self.failure(f"did not answer within {OPENING_SECONDS:g} seconds.") from None
        except RequestError as error:
            said = clip(
                " ".join(str(each) for each in (error, _detail(error.data)) if each), MAX_QUOTED_CHARS
            )
            if error.code == SIGN_IN_WANTED:
                raise await self.failure(
                    f"is not signed in, or no longer. See `workyard engines sign-in --help`. It said: {said}"
                ) from None
            raise await self.failure(f"failed: {said}", Declined) from None
        except ConnectionError:
            if self._lines.too_large:
                raise await self.failure(f"sent a message of over {MAX_MESSAGE_BYTES // 10**6} MB.") from None
            code = await self._duplex.close()
            how = "" if code is None else f", with exit code {code}"
            raise await self.failure(f"ended before it had answered{how}.") from None

    async def _understood(self, shape: type[reading.M], answer: Any) -> reading.M:
        try:
            return reading.parsed(shape, answer)
        except ValidationError:
            raise await self.failure(f"gave an answer that is not ACP: {clip(str(answer), 500)}") from None

    async def _handle(self, method: str, params: Any, notification: bool) -> Any:
        self.heard_at = time.monotonic()
        if method == "session/request_permission":
            return {"outcome": await self._permit(reading.parsed(schema.RequestPermissionRequest, params))}
        if not notification:
            raise RequestError.method_not_found(method)
        if method == "quota/status_update" and self.listening:
            self.post(Offering(usage=reading.windows_in(params)))
        elif method == "session/update" and self.listening and (news := reading.news_in(params)):
            self.post(news)
        return None

    async def _permit(self, request: schema.RequestPermissionRequest) -> dict[str, str]:
        """Never "always", since the engine would then stop asking. Workyard keeps such rules itself."""
        if self.listening:
            asking = Asking(reading.told(request.tool_call), asyncio.get_running_loop().create_future())
            self.post(asking)
            kind = {True: "allow_once", False: "reject_once", None: None}[await asking.allowed]
            if option := next((each for each in request.options if each.kind == kind), None):
                return {"outcome": "selected", "optionId": option.option_id}
        return {"outcome": "cancelled"}


def _listed(server: StdioServer) -> dict[str, Any]:
    variables = [{"name": name, "value": value} for name, value in server.env.items()]
    return {"name": server.name, "command": server.command, "args": server.args, "env": variables}


def _detail(data: Any) -> Any:
    return data.get("details") or data.get("message") if isinstance(data, dict) else data
