"""From no model to one that works: what can be set up, testing it, and what can then be picked."""

from sqlalchemy import Connection, select, update

from workyard.errors import Conflict
from workyard.instance.accounts import LABELS, Account, Kind, needs_key, variables_set
from workyard.instance.keys import account_of
from workyard.instance.picking import ModelOptions, model_options
from workyard.instance.providers import (
    ModelOption,
    NewProvider,
    Provider,
    check_personal,
    find_provider,
    proposed_account,
)
from workyard.instance.tables import providers
from workyard.models.endpoints import PROVIDERS
from workyard.operations import Caller, Services, operation
from workyard.store.schema import now
from workyard.values import Value


class ProviderKind(Value):
    kind: Kind
    label: str
    needs_key: bool
    usual_url: str | None
    """Null where a URL must be given."""
    suggested_model: str | None
    """The `name` of a choice to offer first, if the provider turns out to have it."""
    environment: list[str]
    """The names of its variables that the server's environment holds. Empty for all but the operator."""
    adoptable: bool
    """Whether those are enough for `from_environment`."""


@operation("GET", "/provider-kinds")
async def list_provider_kinds(services: Services, caller: Caller) -> list[ProviderKind]:
    return [
        _describe(kind, variables_set(kind, services.environ if caller.operator else {})) for kind in LABELS
    ]


@operation("POST", "/providers/check")
async def try_provider(services: Services, caller: Caller, body: NewProvider) -> list[ModelOption]:
    """Connect and list the models. Nothing is stored."""
    return await _ask(await services.database.read(lambda db: proposed_account(db, services, caller, body)))


@operation("POST", "/providers/{provider}/check")
async def check_provider(services: Services, caller: Caller, provider: str) -> Provider:
    """Connect and list the models, which are stored for the picker."""

    def load(db: Connection) -> Account:
        personal = find_provider(db, caller, provider).personal
        account = account_of(services, db.execute(select(providers).filter_by(id=provider)).one())
        if personal:
            check_personal(db, account)
        return account

    account = await services.database.read(load)
    models = [option.model_dump(mode="json") for option in await _ask(account)]

    def keep(db: Connection) -> Provider:
        if load(db) != account:
            raise Conflict("The provider was changed during the test. Test it again.")
        db.execute(update(providers).filter_by(id=provider).values(models=models, checked_at=now()))
        return find_provider(db, caller, provider)

    tested = await services.database.write(keep)
    services.hub.changed("providers")
    return tested


@operation("GET", "/models")
async def list_models(services: Services, caller: Caller) -> ModelOptions:
    """What can run now for the caller. It comes from earlier tests, so no provider is asked."""
    return await services.database.read(lambda db: model_options(db, services, caller))


def _describe(kind: Kind, found: list[str]) -> ProviderKind:
    known = PROVIDERS.get(kind)
    required = known.key_variables if known and known.needs_key else found if known else ["WORKYARD_BASE_URL"]
    return ProviderKind(
        kind=kind,
        label=LABELS[kind],
        needs_key=needs_key(kind),
        usual_url=known.url if known else None,
        suggested_model=f"{kind}:{known.example}" if known else None,
        environment=found,
        adoptable=any(name in required for name in found),
    )


async def _ask(account: Account) -> list[ModelOption]:
    from workyard.models.discovery import offered_models

    return [
        ModelOption(
            label=model.label or model.id,
            provider=account.label,
            choice=account.choice(model.id, max(model.context_window or 0, 0) or None),
        )
        for model in await offered_models(account.endpoint())
    ]
