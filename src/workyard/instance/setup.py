"""From no model to one that works: what can be set up, testing it, and what can then be picked."""

from sqlalchemy import Connection, select, update

from workyard.errors import Conflict
from workyard.instance.accounts import LABELS, Account, Kind, needs_key, variables_set
from workyard.instance.keys import account_of
from workyard.instance.platform import platform_for
from workyard.instance.providers import (
    ModelOption,
    NewProvider,
    Provider,
    check_personal,
    find_provider,
    proposed_account,
    providers_of,
)
from workyard.instance.tables import providers
from workyard.models.endpoints import COMPATIBLE, PROVIDERS
from workyard.operations import Caller, Services, operation
from workyard.store.schema import now
from workyard.values import ModelChoice, Value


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


class ModelOptions(Value):
    default: ModelChoice | None
    """What the caller gets where neither they nor the agent choose. Null means that set-up is needed."""
    options: list[ModelOption]


@operation("GET", "/provider-kinds")
async def list_provider_kinds(services: Services, caller: Caller) -> list[ProviderKind]:
    return [
        _describe(kind, variables_set(kind, services.environ if caller.operator else {})) for kind in LABELS
    ]


@operation("POST", "/providers/test")
async def try_provider(services: Services, caller: Caller, body: NewProvider) -> list[ModelOption]:
    """Connect and list the models. Nothing is stored."""
    return await _ask(await services.database.read(lambda db: proposed_account(db, services, caller, body)))


@operation("POST", "/providers/{provider}/test")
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
        db.execute(update(providers).filter_by(id=provider).values(models=models, tested_at=now()))
        return find_provider(db, caller, provider)

    tested = await services.database.write(keep)
    services.hub.changed("providers")
    return tested


@operation("GET", "/models")
async def list_models(services: Services, caller: Caller) -> ModelOptions:
    """What the caller can pick. It comes from earlier tests, so no provider is asked."""
    settings = services.settings

    def read(db: Connection) -> ModelOptions:
        defaults = [model] if (model := platform_for(db, caller).model) else []
        if caller.operator and settings.model:
            window = settings.context_window
            defaults.append(
                ModelChoice(name=settings.model, base_url=settings.base_url, context_window=window)
            )
        listed = [option for provider in _usable(providers_of(db, caller)) for option in provider.models]
        options: dict[tuple[str, str | None], ModelOption] = {}
        for option in (*listed, *map(_unlisted, defaults)):
            options.setdefault((option.choice.name, option.choice.base_url), option)
        return ModelOptions(default=next(iter(defaults), None), options=list(options.values()))

    return await services.database.read(read)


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


def _usable(found: list[Provider]) -> list[Provider]:
    """A person's key for a server is of no use once the instance has let that server go."""
    servers = {provider.url for provider in found if not provider.personal}
    return [provider for provider in found if provider.kind != COMPATIBLE or provider.url in servers]


def _unlisted(choice: ModelChoice) -> ModelOption:
    if choice.base_url:
        return ModelOption(
            label=choice.name, provider=Account("compatible", choice.base_url).label, choice=choice
        )
    prefix, _, name = choice.name.partition(":")
    provider = next((label for kind, label in LABELS.items() if kind == prefix), "Unknown provider")
    return ModelOption(label=name or prefix, provider=provider, choice=choice)
