"""Pairing: a computer shows a code, and a person who is signed in confirms it.

The computer is given its secret at the start, which is worth nothing until then. Only its digest is stored.
"""

import secrets
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field
from sqlalchemy import Connection, Row, delete, func, insert, select, update

from workyard.computers.listing import ComputerDetails, view_of
from workyard.computers.records import check_name, computer_of, may_pair, paired_by
from workyard.computers.tables import computers, pairings
from workyard.errors import Conflict, NotFound, TooOften
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.projects.credentials import digest, new_secret
from workyard.projects.fields import Line, Name, Secret
from workyard.projects.people import person_of
from workyard.projects.tables import audit
from workyard.store.schema import new_id, now
from workyard.values import Value

T = TypeVar("T")

CODE_MINUTES = 10
POLL_SECONDS = 1
MAX_WAITING = 500
MAX_WAITING_PER_ADDRESS = 10
MAX_WRONG_CODES = 10
"""For one person, in `CODE_MINUTES`."""
MAX_COMPUTERS = 20
"""For one person."""

_LASTS = timedelta(minutes=CODE_MINUTES)
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # RFC 8628's: they spell no word, and none looks like another
_WRONG_CODE = "computer.wrong_code"


class NewPairing(Body):
    """What the computer says of itself. None of it is proven."""

    name: Name
    system: Line = ""
    account: Line = ""


class Pairing(Value):
    code: str
    secret: str = Field(repr=False)
    """It is given only now."""
    url: str
    """The page where the code is typed. A link that held it could be sent to anyone to click."""
    expires_at: datetime
    poll_s: float = POLL_SECONDS


class PairingSecret(Body):
    secret: Secret


class PairingState(Value):
    state: Literal["waiting", "confirmed", "declined", "expired"]
    computer: str | None = None
    name: str | None = None
    owner: str | None = None
    """The name and email address of the person who confirmed it."""


class PairingCode(Body):
    code: Annotated[str, Field(max_length=40)]


class PairingConfirmation(PairingCode):
    name: Name | None = None
    """By default, the one that the computer gave."""


class PairingPreview(Value):
    name: str
    system: str
    account: str
    address: str
    """Where the request came from, which is all that the server saw for itself."""
    asked_at: datetime
    expires_at: datetime


async def start(services: Services, body: NewPairing, address: str, network: str, url: str) -> Pairing:
    def add(db: Connection) -> Pairing:
        db.execute(delete(pairings).where(pairings.c.expires_at <= now()))
        networks = db.scalars(select(pairings.c.network).filter_by(state="waiting")).all()
        if len(networks) >= MAX_WAITING or networks.count(network) >= MAX_WAITING_PER_ADDRESS:
            raise _wait("Too many codes are waiting to be confirmed.")
        taken = set(db.scalars(select(pairings.c.code)))
        code = next(code for code in iter(_new_code, None) if code not in taken)
        secret, expires_at = new_secret(), now() + _LASTS
        db.execute(
            insert(pairings).values(
                secret_hash=digest(secret),
                code=code,
                state="waiting",
                claims=body.model_dump(),
                address=address,
                network=network,
                expires_at=expires_at,
            )
        )
        return Pairing(code=f"{code[:4]}-{code[4:]}", secret=secret, url=f"{url}/pair", expires_at=expires_at)

    return await services.database.write(add)


def poll(db: Connection, secret: str) -> PairingState:
    if found := db.execute(select(computers).filter_by(secret_hash=digest(secret))).first():
        owner = person_of(db, found.owner).label
        return PairingState(state="confirmed", computer=found.id, name=found.name, owner=owner)
    live = select(pairings.c.state).filter_by(secret_hash=digest(secret)).where(pairings.c.expires_at > now())
    return PairingState(state=db.scalar(live) or "expired")


@operation("POST", "/pairings/preview")
async def preview_pairing(services: Services, caller: Caller, body: PairingCode) -> PairingPreview:
    """What asks to be paired under this code."""

    def preview(db: Connection, row: Row[Any]) -> PairingPreview:
        times = {"asked_at": row.expires_at - _LASTS, "expires_at": row.expires_at}
        return PairingPreview(**row.claims, **times, address=row.address)

    return await _with_code(services, caller, body.code, preview)


@operation("POST", "/pairings/confirm")
async def confirm_pairing(services: Services, caller: Caller, body: PairingConfirmation) -> ComputerDetails:
    """Makes the computer the caller's own. Confirm only a code that you read off that computer yourself."""

    def confirm(db: Connection, row: Row[Any]) -> ComputerDetails:
        if len(paired_by(db, caller.person)) >= MAX_COMPUTERS:
            raise Conflict(f"A person can pair at most {MAX_COMPUTERS} computers. Revoke one first.")
        computer, name = new_id("m"), body.name or row.claims["name"]
        check_name(db, caller.person, name)
        db.execute(delete(pairings).filter_by(code=row.code))
        db.execute(
            insert(computers).values(
                id=computer, kind="paired", name=name, owner=caller.person, secret_hash=row.secret_hash
            )
        )
        record(db, caller, None, "computer.paired", f"{name}, from {row.address}")
        return view_of(db, caller, computer_of(db, computer))

    confirmed = await _with_code(services, caller, body.code, confirm)
    services.hub.changed("computers")
    return confirmed


@operation("POST", "/pairings/decline")
async def decline_pairing(services: Services, caller: Caller, body: PairingCode) -> None:
    def decline(db: Connection, row: Row[Any]) -> None:
        db.execute(update(pairings).filter_by(code=row.code).values(state="declined"))
        record(db, caller, None, "computer.declined", f"{row.claims['name']}, from {row.address}")

    await _with_code(services, caller, body.code, decline)


async def _with_code(
    services: Services, caller: Caller, typed: str, act: Callable[[Connection, Row[Any]], T]
) -> T:
    """A wrong code goes in the audit trail, which is also where they are counted."""
    code = "".join(letter for letter in typed.upper() if letter.isalnum())

    def attempt(db: Connection) -> tuple[T] | None:
        if not may_pair(db, caller.person):
            raise NotFound("Your role does not allow pairing a computer.")
        wrong = select(func.count()).select_from(audit).where(audit.c.at > now() - _LASTS)
        wrong = wrong.filter_by(project=None, person=caller.person, action=_WRONG_CODE)
        if db.scalars(wrong).one() >= MAX_WRONG_CODES:
            raise _wait("Too many wrong codes.")
        waiting = select(pairings).filter_by(code=code, state="waiting").where(pairings.c.expires_at > now())
        if row := db.execute(waiting).first():
            return (act(db, row),)
        record(db, caller, None, _WRONG_CODE, "A code that no computer is waiting with")
        return None

    if done := await services.database.write(attempt):
        return done[0]
    raise NotFound(
        f"No computer is waiting with that code. A code works once, for {CODE_MINUTES} minutes.",
        tip="Check it, or run `workyard pair` again.",
    )


def _new_code() -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(8))


def _wait(why: str) -> TooOften:
    return TooOften(f"{why} Try again in {CODE_MINUTES} minutes.", CODE_MINUTES * 60)
