"""Chat completions, for Ollama and any compatible server, at a cost that does not grow with the history.

Pydantic AI and the SDK each walk every message and tool for every request. Here each passes through
them once, and its wire form is kept and spliced into the requests that follow.
"""

from collections.abc import AsyncIterator, Sequence
from typing import Any, cast

import httpx2
from openai._models import FinalRequestOptions
from openai.types.chat import ChatCompletionChunk, ChatCompletionToolParam
from pydantic_ai import messages as ai
from pydantic_ai._special_tokens import break_special_tokens_in_messages
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIChatModelSettings, OpenAIStreamedResponse
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.ollama import OllamaProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_core import to_json

from workyard.models import outgoing
from workyard.models.adapter import Adapter, Composed
from workyard.models.call_fragments import CallFragments
from workyard.models.endpoints import COMPATIBLE, Endpoint
from workyard.models.openai_client import MergingClient
from workyard.models.protocol import Function, Message, Request, ResultMessage
from workyard.values.terms import ModelChoice

_HISTORY = "encoded_history"
_PROFILE = OpenAIModelProfile(
    # Otherwise a stream that was closed early would pass for a whole reply.
    openai_chat_streaming_requires_finish_reason=True,
    # Some servers put the running total in every chunk, and the rest send it once.
    openai_chat_streaming_repeats_usage_totals=True,
    # `max_tokens` is the name that they all know.
    openai_chat_supports_max_completion_tokens=False,
)


class ChatAdapter(Adapter):
    _model: "_ChatModel"

    def __init__(self, choice: ModelChoice, endpoint: Endpoint, http: httpx2.AsyncClient) -> None:
        client = _ChatClient(endpoint, http)
        provider = (
            OpenAICompatibleProvider(COMPATIBLE, openai_client=client)
            if endpoint.provider == COMPATIBLE
            else OllamaProvider(openai_client=client)
        )
        settings = OpenAIChatModelSettings()
        if choice.effort:
            # The `thinking` setting would be dropped for a model that Pydantic AI has not heard of.
            settings["openai_reasoning_effort"] = "none" if choice.effort == "off" else choice.effort
        model = _ChatModel(endpoint.model, provider=provider, profile=_PROFILE, settings=settings)
        super().__init__(choice, endpoint, http, model)
        self._history: tuple[list[Message], list[bytes]] = [], []
        self._functions: list[Function] = []
        self._tools: list[ChatCompletionToolParam] = []

    async def _compose(self, request: Request) -> Composed:
        body: dict[str, object] = {_HISTORY: await self._encode(request.messages)}
        if (functions := list(request.functions)) != self._functions:
            self._functions, self._tools = functions, self._model.declare(outgoing.tools(functions))
        if functions:
            body["tools"] = self._tools
        return [], [], ModelSettings(extra_body=body)

    async def _encode(self, messages: Sequence[Message]) -> list[bytes]:
        """A history that does not begin with the last one, up to the end of a group, is encoded afresh."""
        known, encoded = self._history
        new = list(messages[len(known) :])
        if list(messages[: len(known)]) != known or (new and isinstance(new[0], ResultMessage)):
            new, encoded = list(messages), []
        more = [await self._model.encode(self._translate(group)) for group in outgoing.groups(new)]
        self._history = list(messages), [*encoded, *filter(None, more)]
        return self._history[1]


class _ChatModel(OpenAIChatModel):
    async def encode(self, message: ai.ModelMessage) -> bytes:
        """What stands for the message in a request's list, which can be several items or none."""
        # On an open model, a literal `<|im_start|>` in a file could otherwise open a turn of its own.
        safe = break_special_tokens_in_messages([message], self.profile, self.accepts_stateless_artifacts)
        return b",".join(map(to_json, await self._map_messages(safe, ModelRequestParameters())))

    def declare(self, tools: list[ToolDefinition]) -> list[ChatCompletionToolParam]:
        fitted = self.customize_request_parameters(ModelRequestParameters(function_tools=tools))
        return [self._map_tool_definition(tool, ModelSettings()) for tool in fitted.function_tools]

    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _MendedStream


class _MendedStream(OpenAIStreamedResponse):
    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        fragments = CallFragments()
        async for chunk in super().validate_chunks():
            if chunk.choices and (delta := chunk.choices[0].delta):
                for fragment in delta.tool_calls or ():
                    fragments.mend(fragment)
            yield chunk


class _ChatClient(MergingClient):
    async def _prepare_options(self, options: FinalRequestOptions) -> FinalRequestOptions:
        body: dict[str, Any] = {**cast(dict[str, Any], options.json_data), **(options.extra_json or {})}
        messages = b",".join([*map(to_json, body.pop("messages")), *body.pop(_HISTORY)])
        content = b'{"messages":[%b],%b' % (messages, to_json(body).removeprefix(b"{"))
        spliced = options.model_copy(update={"content": content, "json_data": None, "extra_json": None})
        return await super()._prepare_options(spliced)
