"""Setting up a project's webhook. Its URL is often a secret, so only its origin is ever returned."""

from typing import Any

import httpx2
from pydantic import Field
from sqlalchemy import Connection, Row, delete, func, insert, select

from workyard.errors import InvalidInput
from workyard.instance.accounts import MAX_URL_CHARS
from workyard.instance.vault import seal
from workyard.operations import Body, Caller, Services, operation
from workyard.policy.hosts import is_plainly_private
from workyard.projects.audit import record
from workyard.projects.roles import member_of
from workyard.runs.announcing.messages import WebhookTried
from workyard.runs.announcing.posting import ONLY_OPERATOR, WebhookAttempt, new_secret, post
from workyard.runs.announcing.sending import note_attempt
from workyard.runs.announcing.tables import outbox, webhooks
from workyard.store.schema import new_id
from workyard.values import Value

MAX_PORT = 65_535


class Webhook(Value):
    origin: str
    """Such as `https://hooks.example.com`."""
    gone: bool
    """The receiver answered 410, so nothing is sent until it accepts a test."""
    last: WebhookAttempt | None
    unsent: int
    """Messages that are still to be tried."""


class ProjectWebhook(Value):
    webhook: Webhook | None


class NewWebhook(Body):
    url: str = Field(repr=False)


class CreatedWebhook(Webhook):
    secret: str = Field(repr=False)
    """It signs each message, and is not shown again."""


@operation("GET", "/projects/{project}/webhook")
async def get_webhook(services: Services, caller: Caller, project: str) -> ProjectWebhook:
    def read(db: Connection) -> ProjectWebhook:
        row = _stored(db, caller, project)
        return ProjectWebhook(webhook=_shown(db, row) if row else None)

    return await services.database.read(read)


@operation("PUT", "/projects/{project}/webhook")
async def set_webhook(services: Services, caller: Caller, project: str, body: NewWebhook) -> CreatedWebhook:
    """It takes the place of any other, whose secret and unsent messages go with it."""
    url, secret, state = body.url.strip(), new_secret(), services.settings.state

    def keep(db: Connection) -> CreatedWebhook:
        member_of(db, caller, project, "manage_webhook")
        origin = _origin_of(url, caller)
        row = {"id": new_id("h"), "project": project, "origin": origin, "by_operator": caller.operator}
        row |= {"sealed_url": seal(state, url), "sealed_secret": seal(state, secret), "gone": False}
        db.execute(delete(webhooks).filter_by(project=project))
        db.execute(insert(webhooks).values(row))
        record(db, caller, project, "webhook.set", origin)
        return CreatedWebhook(origin=origin, gone=False, last=None, unsent=0, secret=secret)

    kept = await services.database.write(keep)
    services.hub.changed("runs", project)
    return kept


@operation("POST", "/projects/{project}/webhook/check")
async def check_webhook(services: Services, caller: Caller, project: str) -> WebhookAttempt:
    """It sends one `webhook.test` message, which is not tried again."""
    row = await services.database.read(lambda db: _stored(db, caller, project))
    if row is None:
        raise InvalidInput("This project has no webhook.")
    message = WebhookTried(project=project).told("This is a test from Workyard.")
    attempt = await post(services.settings, row, new_id("msg"), message)
    await services.database.write(lambda db: note_attempt(db, row.id, attempt))
    services.hub.changed("runs", project)
    return attempt


@operation("DELETE", "/projects/{project}/webhook")
async def delete_webhook(services: Services, caller: Caller, project: str) -> None:
    def remove(db: Connection) -> None:
        if row := _stored(db, caller, project):
            db.execute(delete(webhooks).filter_by(id=row.id))
            record(db, caller, project, "webhook.removed", row.origin)

    await services.database.write(remove)
    services.hub.changed("runs", project)


def _stored(db: Connection, caller: Caller, project: str) -> Row[Any] | None:
    member_of(db, caller, project, "manage_webhook")
    return db.execute(select(webhooks).filter_by(project=project)).first()


def _shown(db: Connection, row: Row[Any]) -> Webhook:
    unsent = db.scalars(select(func.count()).select_from(outbox).filter_by(webhook=row.id)).one()
    return Webhook(origin=row.origin, gone=row.gone, last=row.last, unsent=unsent)


def _origin_of(typed: str, caller: Caller) -> str:
    """No refusal repeats what was typed."""
    if len(typed) > MAX_URL_CHARS:
        raise InvalidInput(f"The URL is over the limit of {MAX_URL_CHARS:,} characters.")
    unfit = InvalidInput("Give a whole URL, such as https://hooks.example.com/workyard.")
    try:
        url = httpx2.URL(typed)
        private = is_plainly_private(url.raw_host.decode())
    except (httpx2.InvalidURL, ValueError, InvalidInput):
        raise unfit from None
    if (
        url.scheme not in ("http", "https")
        or " " in typed
        or not (url.port is None or 0 < url.port <= MAX_PORT)
    ):
        raise unfit
    if private and not caller.operator:
        raise InvalidInput(ONLY_OPERATOR)
    return f"{url.scheme}://{url.netloc.decode()}"
