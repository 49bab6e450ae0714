"""Providers' usage windows. Each belongs to a key, and is shown only to those whose turns would use it."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache, partial

from sqlalchemy import Connection, delete, insert, select

from workyard.conversations.metering.window_tables import usage_windows
from workyard.errors import WorkyardError
from workyard.instance.accounts import LABELS, Account
from workyard.instance.keys import model_environ
from workyard.models.endpoints import Endpoint, find_endpoint
from workyard.models.protocol import Delta, Model, ModelError, Reply, Request
from workyard.operations import Caller, Services, operation
from workyard.projects.roles import memberships
from workyard.store.schema import new_id, now
from workyard.values import Value
from workyard.values.content import UsageWindow
from workyard.values.terms import ModelChoice

THRESHOLDS = (80, 90, 95, 99)
CALM_BELOW = 0.7
"""A window that hovers around a threshold warns once. It warns anew after falling this far, or resetting."""
SHOWN_FOR = timedelta(days=30)


class WindowCrossing(Value):
    percent: int
    at: datetime


class WindowReading(UsageWindow):
    id: str
    provider: str
    read_at: datetime
    crossed: WindowCrossing | None
    """The highest threshold that it has reached. A client warns once of each."""

    @property
    def is_over(self) -> bool:
        ends = self.resets_at or (self.read_at + timedelta(minutes=self.minutes) if self.minutes else None)
        return ends is not None and ends <= now()


@operation("GET", "/usage-windows")
async def list_usage_windows(services: Services, caller: Caller) -> list[WindowReading]:
    """As providers last reported them, for the keys that the caller uses. No provider is asked."""
    return await services.database.read(lambda db: windows_for(db, services, caller))


def windows_for(db: Connection, services: Services, caller: Caller) -> list[WindowReading]:
    @cache
    def account_for(choice: ModelChoice) -> str | None:
        with suppress(WorkyardError):
            environ = model_environ(db, services, caller.person, caller.operator, choice, caller.environ)
            return _account(find_endpoint(choice, environ))
        return None

    rows = db.execute(select(usage_windows)).all()
    if not (rows and any(member.has("chat") for member in memberships(db, caller.person).values())):
        return []
    theirs = (row.reading for row in rows if row.account == account_for(ModelChoice(**row.model)))
    shown = [
        reading.model_copy(update={"crossed": None}) if reading.is_over else reading
        for reading in map(WindowReading.model_validate, theirs)
        if now() - reading.read_at < SHOWN_FOR
    ]
    return sorted(shown, key=lambda reading: (reading.provider, reading.name, reading.minutes or 0))


async def note_windows(
    services: Services, choice: ModelChoice, environ: Mapping[str, str], windows: Sequence[UsageWindow]
) -> None:
    endpoint = find_endpoint(choice, environ)
    account = _account(endpoint)
    provider = Account(next(kind for kind in LABELS if kind == endpoint.provider), endpoint.url).label
    model = choice.model_dump(include={"name", "base_url"})

    def keep(db: Connection) -> None:
        for window in windows:
            key = _digest(account, window.name, window.minutes)
            stored = db.scalar(delete(usage_windows).filter_by(id=key).returning(usage_windows.c.reading))
            last = WindowReading.model_validate(stored) if stored else None
            reading = WindowReading(
                **dict(window),
                id=last.id if last else new_id("uw"),  # so that nothing made from the key is shown
                provider=provider,
                read_at=now(),
                crossed=_crossed(window, last),
            )
            row = {"id": key, "account": account, "model": model, "reading": reading.model_dump(mode="json")}
            db.execute(insert(usage_windows).values(row))

    await services.database.write(keep)
    services.hub.windows_read()


class Metered:
    """A `Model` whose provider's usage windows are noted, those that come with a refusal too."""

    def __init__(
        self, services: Services, model: Model, choice: ModelChoice, environ: Mapping[str, str]
    ) -> None:
        self._model = model
        self._note = partial(note_windows, services, choice, environ)
        self.name, self.context_window, self.priced = model.name, model.context_window, model.priced

    async def reply(self, request: Request, on_delta: Callable[[Delta], None]) -> Reply:
        try:
            reply = await self._model.reply(request, on_delta)
        except ModelError as error:
            if error.windows:
                await self._note(error.windows)
            raise
        if reply.windows:
            await self._note(reply.windows)
        return reply

    async def close(self) -> None:
        await self._model.close()


def _crossed(window: UsageWindow, last: WindowReading | None) -> WindowCrossing | None:
    standing = last.crossed if last and not last.is_over and window.used >= CALM_BELOW else None
    reached = max((percent for percent in THRESHOLDS if window.used >= percent / 100), default=0)
    return (
        WindowCrossing(percent=reached, at=now())
        if reached > (standing.percent if standing else 0)
        else standing
    )


def _account(endpoint: Endpoint) -> str:
    return _digest(endpoint.url, endpoint.key, dict(endpoint.headers))


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
