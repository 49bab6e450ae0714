"""One attempt to post a message, signed as the Standard Webhooks specification has it."""

import asyncio
import hmac
import json
import secrets
import time
from base64 import b64decode, b64encode
from datetime import datetime
from typing import Any

import httpx2
from sqlalchemy import Row

from workyard.computer.network import Refused, resolve
from workyard.computer.protocol import Admission
from workyard.computer.requesting import endpoint, request
from workyard.errors import WorkyardError
from workyard.instance.vault import unseal
from workyard.runs.announcing.messages import Message, MessageType
from workyard.settings import Settings
from workyard.store.schema import now
from workyard.values import Value

TIMEOUT_S = 15
ONLY_OPERATOR = "Only the operator can set a webhook that leads to a private address."

_SECRET_PREFIX = "whsec_"


class WebhookAttempt(Value):
    at: datetime
    type: MessageType
    ok: bool
    status: int | None
    """The receiver's, if it answered."""
    detail: str


def new_secret() -> str:
    return _SECRET_PREFIX + b64encode(secrets.token_bytes(32)).decode()


def signature(secret: str, message_id: str, timestamp: int, body: bytes) -> str:
    key, signed = b64decode(secret.removeprefix(_SECRET_PREFIX)), f"{message_id}.{timestamp}.".encode() + body
    return "v1," + b64encode(hmac.digest(key, signed, "sha256")).decode()


async def post(
    settings: Settings, webhook: Row[Any], message_id: str, message: Message, seconds: float = TIMEOUT_S
) -> WebhookAttempt:
    """What comes back is shown to people, so it holds neither the URL nor any of the receiver's words."""
    status = None
    try:
        url, secret = (unseal(settings.state, each) for each in (webhook.sealed_url, webhook.sealed_secret))
    except WorkyardError:
        words = "Its stored URL cannot be decrypted. Set it again."
        return WebhookAttempt(at=now(), type=message.type, ok=False, status=None, detail=words)
    body, timestamp = _body(message, settings.public_url), int(time.time())
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Workyard",
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": signature(secret, message_id, timestamp, body),
    }
    try:
        async with asyncio.timeout(seconds):
            status = await _send(httpx2.URL(url), headers, body, private=webhook.by_operator)
        words = f"It answered {status} {httpx2.codes.get_reason_phrase(status)}".strip() + "."
        words += " Redirects are not followed." * httpx2.codes.is_redirect(status)
    except Refused:
        words = ONLY_OPERATOR
    except WorkyardError as error:
        words = str(error)
    except (TimeoutError, httpx2.TimeoutException):
        words = "It did not answer in time."
    except httpx2.ConnectError as error:
        words = f"Could not connect: {error}"
    except httpx2.HTTPError:
        words = "It gave no valid answer."
    ok = status is not None and httpx2.codes.is_success(status)
    return WebhookAttempt(at=now(), type=message.type, ok=ok, status=status, detail=words)


def _body(message: Message, public_url: str | None) -> bytes:
    payload, run = message.model_dump(mode="json"), message.data.get("run")
    if run:
        payload["data"]["url"] = link = public_url and f"{public_url.rstrip('/')}/runs/{run}"
        payload["text"] += f" {link}" if link else ""
    return json.dumps(payload, separators=(",", ":")).encode()


async def _send(url: httpx2.URL, headers: dict[str, str], body: bytes, *, private: bool) -> int:
    async def admit(host: str, port: int) -> Admission:
        return Admission(allowed=True, reason="", private=private)

    addresses, waits = await resolve(*endpoint(url), admit), httpx2.Timeout(None, connect=TIMEOUT_S / 3)
    async with request("POST", url, addresses, headers, waits, body) as response:
        return response.status_code
