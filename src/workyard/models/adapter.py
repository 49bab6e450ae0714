"""Our `Model`, on top of any model of Pydantic AI."""

from collections.abc import AsyncGenerator, Callable, Iterator
from contextlib import aclosing, contextmanager

import httpx2
from pydantic_ai import direct, models
from pydantic_ai import messages as ai
from pydantic_ai.exceptions import AgentRunError, UserError
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from workyard.models import failures, incoming, outgoing
from workyard.models.allowances import windows_in
from workyard.models.catalog import find_listing, usage_of, window_of
from workyard.models.endpoints import Endpoint
from workyard.models.protocol import Delta, ModelError, Reply, Request
from workyard.values.content import UsageWindow
from workyard.values.terms import ModelChoice

Composed = tuple[list[ai.ModelMessage], list[ToolDefinition], ModelSettings]

MAX_REPLY_CHARS = 2_000_000
"""A small model on a server with no limit of its own can repeat itself for ever."""
# Thinking counts against the output limit, and Anthropic takes no smaller budget for it.
_LEAST_THINKING_TOKENS = 1024


class Adapter:
    def __init__(
        self, choice: ModelChoice, endpoint: Endpoint, http: httpx2.AsyncClient, model: models.Model
    ) -> None:
        self._endpoint = endpoint
        self._http = http
        self._model = model
        self._listing = find_listing(endpoint)
        self._room_to_think = 0 if choice.effort in (None, "off") else _LEAST_THINKING_TOKENS
        self.name = choice.name
        self.priced = self._listing is not None and self._listing.price is not None
        self.context_window = window_of(choice, self._listing)
        self._windows: tuple[UsageWindow, ...] = ()
        http.event_hooks["response"].append(self._read_headers)

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        self._windows = ()
        with self._explaining():
            messages, tools, settings = await self._compose(request)
        if request.max_output_tokens:
            settings["max_tokens"] = request.max_output_tokens + self._room_to_think
        parameters = outgoing.parameters(request.system, tools)
        async with aclosing(self._stream(messages, parameters, settings)) as pieces:
            async for piece in pieces:
                if isinstance(piece, Delta):
                    on_delta(piece)
                else:
                    response = piece
        usage = usage_of(response, self.name, self._listing)
        return Reply(incoming.parts(response), usage, incoming.finish(response), self._windows)

    async def close(self) -> None:
        await self._http.aclose()

    async def _stream(
        self,
        messages: list[ai.ModelMessage],
        parameters: models.ModelRequestParameters,
        settings: ModelSettings,
    ) -> AsyncGenerator[Delta | ai.ModelResponse]:
        """The deltas, and then the whole. What its reader raises is not taken for the provider's failure."""
        with self._explaining(*failures.MISSHAPEN):
            async with direct.model_request_stream(
                self._model,
                messages,
                model_settings=settings,
                model_request_parameters=parameters,
                instrument=False,
            ) as stream:
                written = 0
                async for event in stream:
                    if (written := written + incoming.size(event)) > MAX_REPLY_CHARS:
                        raise ModelError(
                            "rejected", f"{self.name} wrote over {MAX_REPLY_CHARS:,} characters."
                        )
                    if delta := incoming.delta(event):
                        yield delta
                response = stream.get()
            incoming.check_whole(response)
        yield response

    @contextmanager
    def _explaining(self, *also: type[Exception]) -> Iterator[None]:
        kinds: tuple[type[Exception], ...] = (AgentRunError, UserError, *also)
        try:
            yield
        except kinds as error:
            explained = failures.explain(error, self._endpoint)
            explained.windows = self._windows
            raise explained from None  # since a server's own words can repeat the key

    async def _read_headers(self, response: httpx2.Response) -> None:
        self._windows = windows_in(response.headers, self._endpoint)

    async def _compose(self, request: Request) -> Composed:
        messages = [m for m in map(self._translate, outgoing.groups(request.messages)) if m.parts]
        return messages, outgoing.tools(request.functions), ModelSettings()

    def _translate(self, group: outgoing.Group) -> ai.ModelMessage:
        return outgoing.message(group, reader=self.name, provider=self._model.system)
