"""Turns a provider's failure into a kind that the loop can act on and words that a person can."""

import re

from pydantic_ai import exceptions as ai

from workyard.models.endpoints import COMPATIBLE, Endpoint
from workyard.models.incoming import wellformed
from workyard.models.protocol import Failure, ModelError

MISSHAPEN = (AttributeError, LookupError, TypeError, ValueError)
"""The SDKs trust an event to have its protocol's shape, and fail so on one that has not."""
_LONGEST_QUOTE = 400
_TOO_LARGE = 413
_WINDOW = re.compile(
    r"maximum context length (?:is|of) (\d+)"  # OpenAI, OpenRouter, vLLM
    r"|prompt is too long: \d+ tokens > (\d+)"  # Anthropic
    r"|maximum number of tokens allowed \(?(\d+)"  # Google
    r"|available context size \((\d+)"  # llama.cpp
)
_OVERFLOW = re.compile(
    r"(exceed|greater than|longer than).{0,40}context (size|length|window|limit)", re.IGNORECASE
)
# llama.cpp and Ollama answer with a 500 when a model cannot see.
_BLIND = re.compile(r"image input is not supported|data required for image input")
_TOO_MANY_TOOLS = re.compile(r"'tools'.{0,60}(array too long|maximum number of items)")


def explain(error: Exception, endpoint: Endpoint) -> ModelError:
    said = _said(error)
    window = _window(said)
    kind, message = _diagnose(error, endpoint, overflowed=bool(window or _OVERFLOW.search(said)))
    if endpoint.key:
        said = said.replace(endpoint.key, f"${endpoint.key_variable}")
    quote = wellformed(" ".join(said.split()))[:_LONGEST_QUOTE]
    if isinstance(error, ai.ModelHTTPError):
        quote = f"HTTP {error.status_code}: {quote}".removesuffix(": ")
    return ModelError(
        kind,
        f"{message} ({quote})",
        retry_after=error.retry_after if isinstance(error, ai.ModelAPIError) else None,
        window=window if kind == "overflow" else None,
    )


def _diagnose(error: Exception, endpoint: Endpoint, *, overflowed: bool) -> tuple[Failure, str]:
    server, model = endpoint.url, endpoint.model
    status = error.status_code if isinstance(error, ai.ModelHTTPError) else None
    match error:
        case ai.ModelAuthenticationError() if endpoint.key:
            return (
                "auth",
                f"{server} refused the key in {endpoint.key_variable}. Set a key that may use {model}.",
            )
        case ai.ModelAuthenticationError():
            return "auth", f"{server} wants an API key. Set {endpoint.key_variable}."
        case ai.ModelQuotaExceededError():
            return (
                "rejected",
                f"The account at {server} is out of credit or quota. Add some, or change model.",
            )
        case ai.ModelRateLimitError():
            return "rate_limit", f"{server} is limiting the rate of requests."
        case _ if overflowed or status == _TOO_LARGE or isinstance(error, ai.ModelContextWindowExceededError):
            return "overflow", f"The conversation is too long for {model}."
        case _ if _BLIND.search(_said(error)):
            return "rejected", f"{model} cannot take pictures."
        case _ if _TOO_MANY_TOOLS.search(_said(error)):
            return "rejected", (
                f"The agent has more tools than {model} takes. Switch some off in its Capabilities, "
                "or with `workyard grants set`."
            )
        case ai.ModelNotFoundError():
            return "rejected", f"{server} does not know the model {model}. {_how_to_find(endpoint)}"
        case ai.ModelConnectionError(phase="connect"):
            return "connection", f"Cannot reach {server}. Check the address, and that the server is running."
        case ai.ModelTimeoutError():
            return "connection", f"{server} took too long to answer."
        case ai.ModelConnectionError():
            return "connection", f"The connection to {server} broke before the reply was complete."
        case ai.ModelRequestRejectedError() | ai.UserError() | ai.ContentFilterError():
            return "rejected", f"{model} cannot take this request."
        case _ if isinstance(error, (ai.UnexpectedModelBehavior, *MISSHAPEN)):
            return (
                "unavailable",
                f"{server} sent no usable reply. Check that it is the address of a model API.",
            )
        case _ if status and status < 500:
            return "rejected", f"{server} refused the request."
    return "unavailable", f"{server} failed to answer."


def _how_to_find(endpoint: Endpoint) -> str:
    if endpoint.provider == "ollama":
        return f"Fetch it with: ollama pull {endpoint.model}"
    if endpoint.provider == COMPATIBLE:
        return "Check the name, and the base URL, which usually ends in /v1."
    return "Check the name against the provider's list."


def _window(said: str) -> int | None:
    found = _WINDOW.search(said)
    return int(next(filter(None, found.groups()))) if found else None


def _said(error: BaseException) -> str:
    """The server's own message, out of whichever envelope it came in, or else the first cause."""
    if isinstance(error, ai.ModelAPIError) and (error.body or isinstance(error, ai.ModelHTTPError)):
        body = error.body
        while isinstance(body, dict) and (inner := body.get("error") or body.get("message")):
            body = body.get("message") or inner
        return str(body or "")
    return (error.__cause__ and _said(error.__cause__)) or str(error)
