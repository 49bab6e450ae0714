"""Secrets that stand for a person. Only their digests are stored, and each expires."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta
from typing import Any, Literal

from sqlalchemy import Connection, Row, delete, insert, select, update

from workyard.errors import DiskFull, NotSignedIn
from workyard.operations import Caller, Services, Via
from workyard.projects.tables import credentials, people
from workyard.store.schema import new_id, now

Kind = Literal["session", "token", "welcome", "reset"]

_NOTE_USE_EVERY = timedelta(minutes=10)


def new_secret() -> str:
    """The prefix lets secret scanners know one."""
    return "wy_" + secrets.token_hex(32)


def digest(secret: str) -> str:
    """A secret is 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def issue(db: Connection, person: str, kind: Kind, lasting: timedelta, name: str = "") -> str:
    secret, at = new_secret(), now()
    db.execute(delete(credentials).where(credentials.c.expires_at <= at))
    db.execute(
        insert(credentials).values(
            id=new_id("k"),
            person=person,
            kind=kind,
            name=name,
            digest=digest(secret),
            created_at=at,
            expires_at=at + lasting,
        )
    )
    return secret


def find_credential(db: Connection, kind: Kind, secret: str) -> Row[Any] | None:
    query = select(credentials, people.c.operator).filter_by(kind=kind, digest=digest(secret)).join(people)
    return db.execute(query.where(credentials.c.expires_at > now())).first()


def is_live(db: Connection, credential: str) -> bool:
    query = select(credentials.c.id).filter_by(id=credential).where(credentials.c.expires_at > now())
    return db.scalar(query) is not None


def revoke_all(db: Connection, person: str, *kinds: Kind) -> None:
    db.execute(delete(credentials).filter_by(person=person).where(credentials.c.kind.in_(kinds)))


async def caller_with(services: Services, kind: Kind, secret: str, via: Via) -> Caller:
    found = await services.database.read(lambda db: find_credential(db, kind, secret))
    if found is None:
        raise NotSignedIn(
            "That token is unknown, expired or revoked."
            if kind == "token"
            else "Your session has ended. Sign in again."
        )
    if kind == "token" and (found.used_at is None or now() - found.used_at > _NOTE_USE_EVERY):
        used = update(credentials).filter_by(id=found.id).values(used_at=now())
        with suppress(DiskFull):  # reading needs no room
            await services.database.write(lambda db: db.execute(used))
    return Caller(found.person, found.operator, via, credential=found.id)
