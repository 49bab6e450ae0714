"""Whose key a turn uses, and where a choice of model may lead."""

import re
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from workyard.computer.engines.terms import NAME as ENGINE_NAME
from workyard.errors import InvalidInput
from workyard.instance.accounts import LABELS, Account, Kind, tidy_url, variables_set
from workyard.instance.tables import providers
from workyard.instance.vault import unseal
from workyard.models.endpoints import COMPATIBLE, COMPATIBLE_KEY, VARIABLES, find_endpoint, locate
from workyard.models.facts import check_modes
from workyard.operations import Services
from workyard.values.terms import ModelChoice

MAX_MODEL_CHARS = 200
MAX_WINDOW_TOKENS = 1_000_000_000

_OF_KIND = select(providers).where(
    providers.c.person.is_not_distinct_from(bindparam("person")), providers.c.kind == bindparam("kind")
)
_SET_BY_AN_ENGINE = {
    "base_url": "server",
    "context_window": "context size",
    "effort": "effort",
    "long_context": "context size",
    "fast": "speed",
}


def model_environ(
    db: Connection,
    services: Services,
    person: str,
    operator: bool,
    choice: ModelChoice,
    own: Mapping[str, str] | None,
) -> dict[str, str]:
    """The variables for `open_model` in a turn by `person`. They all come from one source.

    That is the first to have this provider: the operator's command line (`own`), the person's stored keys,
    the instance's, and for the operator alone the server's environment.
    """
    if choice.engine is not None:  # it has a sign-in of its own, and is given no key
        check_model(db, operator, choice)
        return {}
    kind, url = provider_of(db, operator, choice)
    if operator and own:
        found = _model_variables(own)
        if stored(db, None, kind, url) and not _names(own.get("WORKYARD_BASE_URL"), url):
            found.pop(COMPATIBLE_KEY, None)  # it is the key of some other server
        if _provides(found, kind, choice):
            return found
    for holder in (person, None):
        if row := stored(db, holder, kind, url):
            return account_of(services, row).environ()
    if not operator:
        raise not_set_up(kind)
    found = _model_variables(services.environ)
    if not _names(services.settings.base_url, url):
        found.pop(COMPATIBLE_KEY, None)  # someone else may have chosen this server, as an agent's model
    return found


def check_model(db: Connection, operator: bool, choice: ModelChoice) -> None:
    """Check a choice before it is stored. Only its computer can say whether an engine runs."""
    if choice.engine is None:
        provider_of(db, operator, choice)
        return
    _check_length(choice)
    if not re.fullmatch(ENGINE_NAME, choice.engine):
        raise InvalidInput(f"{choice.engine[:80]!r} is not an engine's name.", tip="See `workyard engines`.")
    if not (choice.name.strip() and choice.name.isprintable()):
        raise InvalidInput(f"{choice.name!r} is not a model name.")
    if unfit := [name for name, value in choice if value and name not in ("name", "engine")]:
        raise InvalidInput(f"An engine sets its own {_SET_BY_AN_ENGINE[unfit[0]]}. Leave that out.")


def provider_of(db: Connection, operator: bool, choice: ModelChoice) -> tuple[Kind, str | None]:
    """Check a choice for Workyard's own loop. Returns its provider and, if it names one, its server."""
    _check_length(choice)
    if (choice.context_window or 0) > MAX_WINDOW_TOKENS:
        raise InvalidInput(f"The model's context size is over the limit of {MAX_WINDOW_TOKENS:,} tokens.")
    provider = locate(choice).provider
    kind = next(kind for kind in LABELS if kind == provider)
    url = tidy_url(kind, choice.base_url) if kind == COMPATIBLE else None
    if url and not operator and not stored(db, None, kind, url):
        raise InvalidInput(f"{url} is not one of this instance's providers. An owner can add it in Settings.")
    check_modes(choice)
    return kind, url


def _check_length(choice: ModelChoice) -> None:
    if len(choice.name) > MAX_MODEL_CHARS:
        raise InvalidInput(f"The model's name is over the limit of {MAX_MODEL_CHARS} characters.")


def not_set_up(kind: Kind) -> InvalidInput:
    return InvalidInput(f"{LABELS[kind]} is not set up. Add a key in Settings, or pick another model.")


def stored(db: Connection, person: str | None, kind: Kind, url: str | None) -> Row[Any] | None:
    """Each holder has one provider of a kind, except that compatible servers are told apart by URL."""
    rows = db.execute(_OF_KIND, {"person": person, "kind": kind}).all()
    return next((row for row in rows if kind != COMPATIBLE or row.url == url), None)


def account_of(services: Services, row: Row[Any]) -> Account:
    return Account(row.kind, row.url, row.sealed_key and unseal(services.settings.state, row.sealed_key))


def _names(base_url: str | None, url: str | None) -> bool:
    try:
        return tidy_url("compatible", base_url) == url
    except InvalidInput:
        return False


def _provides(environ: Mapping[str, str], kind: Kind, choice: ModelChoice) -> bool:
    if kind == COMPATIBLE:
        return find_endpoint(choice, environ).key is not None
    return bool(variables_set(kind, environ))


def _model_variables(environ: Mapping[str, str]) -> dict[str, str]:
    return {name: environ[name] for name in VARIABLES if name in environ}
