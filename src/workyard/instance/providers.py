"""Stored providers: the instance's, which everyone uses, and people's own keys. No key is ever returned."""

from datetime import datetime
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import Connection, Row, delete, insert, select, update

from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.instance.accounts import LABELS, Account, Kind, tidy_url
from workyard.instance.keys import stored
from workyard.instance.tables import providers
from workyard.instance.vault import seal
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.projects.roles import memberships, runs_platform
from workyard.store.schema import new_id, now
from workyard.values import Value
from workyard.values.terms import ModelChoice


class ModelOption(Value):
    label: str
    provider: str
    """In words, to group by."""
    choice: ModelChoice


class Provider(Value):
    id: str
    kind: Kind
    label: str
    url: str | None
    """Null for the provider's usual address."""
    personal: bool
    """Whether it is the caller's own, and not the instance's."""
    has_key: bool
    models: list[ModelOption]
    """As found by the last test that passed."""
    checked_at: datetime | None
    can: list[Literal["edit"]]
    """Editing covers testing and deleting."""


class NewProvider(Body):
    kind: Kind
    url: str | None = None
    key: str | None = Field(default=None, repr=False)
    from_environment: bool = False
    """Take the key and the URL from the server's environment. Only the operator can."""
    personal: bool = False
    """For the caller alone. Its URL must then be the usual one, or that of the instance's provider."""


class ProviderChange(Body):
    """What is left out stays, except that a new URL needs the key again, or a null for none."""

    url: str | None = None
    key: str | None = Field(default=None, repr=False)


@operation("GET", "/providers")
async def list_providers(services: Services, caller: Caller) -> list[Provider]:
    """The instance's and the caller's own."""
    return await services.database.read(lambda db: providers_of(db, caller))


@operation("POST", "/providers")
async def create_provider(services: Services, caller: Caller, body: NewProvider) -> Provider:
    """This asks no server. Test the provider next, which stores its models for the picker."""

    def create(db: Connection) -> Provider:
        account, provider = proposed_account(db, services, caller, body), new_id("m")
        holder = caller.person if body.personal else None
        _check_unique(db, holder, account, provider)
        row = {"id": provider, "person": holder, "kind": account.kind, "created_at": now()}
        db.execute(insert(providers).values(models=[], **row, **_columns(services, account)))
        _record(db, caller, "provider.added", created := find_provider(db, caller, provider))
        return created

    created = await services.database.write(create)
    services.hub.changed("providers")
    return created


@operation("PATCH", "/providers/{provider}")
async def update_provider(
    services: Services, caller: Caller, provider: str, body: ProviderChange
) -> Provider:
    def change(db: Connection) -> Provider:
        old = find_provider(db, caller, provider)
        url = tidy_url(old.kind, body.url) if "url" in body.model_fields_set else old.url
        if "key" not in body.model_fields_set:
            if url == old.url:
                return old
            if old.has_key:
                raise InvalidInput("A stored key is never sent to a new address. Enter the key again.")
        again = NewProvider(kind=old.kind, url=url, key=body.key, personal=old.personal)
        account = proposed_account(db, services, caller, again)
        _check_unique(db, caller.person if old.personal else None, account, provider)
        columns = _columns(services, account)
        if url != old.url:
            columns["models"] = []
        db.execute(update(providers).filter_by(id=provider).values(checked_at=None, **columns))
        _record(db, caller, "provider.changed", changed := find_provider(db, caller, provider))
        return changed

    changed = await services.database.write(change)
    services.hub.changed("providers")
    return changed


@operation("DELETE", "/providers/{provider}")
async def delete_provider(services: Services, caller: Caller, provider: str) -> None:
    def remove(db: Connection) -> None:
        _record(db, caller, "provider.removed", find_provider(db, caller, provider))
        db.execute(delete(providers).filter_by(id=provider))

    await services.database.write(remove)
    services.hub.changed("providers")


def providers_of(db: Connection, caller: Caller) -> list[Provider]:
    theirs = providers.c.person == caller.person
    usable = (theirs | providers.c.person.is_(None)) if memberships(db, caller.person) else theirs
    query, in_charge = select(providers).where(usable), runs_platform(db, caller)
    return [_provider(row, in_charge) for row in db.execute(query.order_by(providers.c.created_at))]


def find_provider(db: Connection, caller: Caller, provider_id: str) -> Provider:
    """One that the caller may edit."""
    for provider in providers_of(db, caller):
        if provider.id == provider_id and "edit" in provider.can:
            return provider
    raise NotFound("There is no such provider, or you may not change it.")


def proposed_account(db: Connection, services: Services, caller: Caller, new: NewProvider) -> Account:
    """What `new` describes, if the caller may have the server connect there."""
    if not memberships(db, caller.person):
        raise NotFound("Join a project before you set up a provider.")
    if not (new.personal or runs_platform(db, caller)):
        raise NotFound(
            "Only those who run the platform can set up its providers. You can store your own key."
        )
    if not new.from_environment:
        account = Account.entered(new.kind, new.url, new.key)
    elif not caller.operator:
        raise NotFound("Only the operator can use the server's environment.")
    elif new.url or new.key:
        raise InvalidInput("The environment gives both the key and the URL, so send neither.")
    else:
        account = Account.found_in(services.environ, new.kind)
    if new.personal:
        check_personal(db, account)
    return account


def check_personal(db: Connection, account: Account) -> None:
    if account.key is None:
        raise InvalidInput("Give your API key.")
    public = account.url is None and account.kind != "ollama"  # whose usual address is this machine
    shared = stored(db, None, account.kind, account.url)
    if not (public or (shared and shared.url == account.url)):
        raise InvalidInput(
            "Your own key can go only to a provider's public address, or to one of this instance's providers."
        )


def _check_unique(db: Connection, holder: str | None, account: Account, provider_id: str) -> None:
    if (twin := stored(db, holder, account.kind, account.url)) and twin.id != provider_id:
        raise Conflict(f"{account.label} is already set up. Change that one instead.")


def _columns(services: Services, account: Account) -> dict[str, Any]:
    return {"url": account.url, "sealed_key": account.key and seal(services.settings.state, account.key)}


def _provider(row: Row[Any], in_charge: bool) -> Provider:
    personal = row.person is not None
    return Provider(
        **row._asdict(),
        label=Account(row.kind, row.url).label,
        personal=personal,
        has_key=row.sealed_key is not None,
        can=["edit"] if personal or in_charge else [],
    )


def _record(db: Connection, caller: Caller, action: str, provider: Provider) -> None:
    where = f" at {provider.url}" if provider.url else ""
    whose = " (personal)" if provider.personal else ""
    record(db, caller, None, action, f"{LABELS[provider.kind]}{where}{whose}")
