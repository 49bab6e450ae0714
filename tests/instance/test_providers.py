import pytest

from workyard.errors import Conflict, InvalidInput, NotFound, WorkyardError
from workyard.instance.keys import model_environ
from workyard.instance.platform import PlatformChange, get_platform, update_platform
from workyard.instance.providers import (
    NewProvider,
    ProviderChange,
    create_provider,
    delete_provider,
    list_providers,
    update_provider,
)
from workyard.instance.setup import check_provider, list_models, list_provider_kinds
from workyard.instance.vault import KEY_FILE
from workyard.models.endpoints import find_endpoint
from workyard.values.terms import ModelChoice

GPT = ModelChoice(name="openai:gpt")
OPENAI = "https://api.openai.com/v1"


async def add(office, caller, kind="openai", **fields):
    return await create_provider(office, caller, NewProvider(kind=kind, **fields))


async def leads_to(office, caller, choice=GPT, own=None):
    """The address and key of a turn. Nothing is sent."""
    environ = await office.database.read(
        lambda db: model_environ(db, office, caller.person, caller.operator, choice, own)
    )
    endpoint = find_endpoint(choice, environ)
    return endpoint.url, endpoint.key


async def test_platform_settings_are_read_by_all_changed_by_owners_and_reset_by_null(office):
    with pytest.raises(NotFound):
        await update_platform(office, office.admin, PlatformChange(guard="auto"))
    await update_platform(office, office.owner, PlatformChange(guard="safe", model=GPT))
    await update_platform(office, office.owner, PlatformChange(guard=None))
    seen = await get_platform(office, office.viewer)
    assert (seen.guard, seen.model, seen.agents_per_project, seen.can) == ("balanced", GPT, 100, [])
    assert ("platform.changed", "guard: safe") in await office.trail()
    with pytest.raises(InvalidInput, match="no known provider"):
        await update_platform(office, office.owner, PlatformChange(model=ModelChoice(name="gpt")))
    with pytest.raises(InvalidInput, match="context size"):
        await leads_to(office, office.operator, ModelChoice(name="openai:gpt", context_window=10**400))


async def test_a_key_is_neither_returned_nor_stored_in_the_clear(office):
    created = await add(office, office.owner, key=" sk-very-secret\r\n")
    assert created.has_key
    assert "very-secret" not in repr([created, await list_providers(office, office.owner)])
    assert b"very-secret" not in office.stored_bytes()
    assert (office.settings.state / KEY_FILE).stat().st_mode & 0o777 == 0o600
    assert await leads_to(office, office.member) == (OPENAI, "sk-very-secret")


async def test_a_lost_key_file_is_explained_and_entering_the_key_again_mends_it(office):
    provider = await add(office, office.owner, key="old")
    (office.settings.state / KEY_FILE).unlink()
    with pytest.raises(WorkyardError, match="enter the key again"):
        await leads_to(office, office.member)
    await update_provider(office, office.owner, provider.id, ProviderChange(key="new"))
    assert await leads_to(office, office.member) == (OPENAI, "new")


async def test_a_turn_takes_its_key_and_its_url_from_the_nearest_source_that_has_either(office, model):
    office.environ |= {"OPENAI_API_KEY": "server", "OPENAI_BASE_URL": f"{model.url}/server"}
    assert await leads_to(office, office.operator) == (f"{model.url}/server", "server")
    with pytest.raises(InvalidInput, match="OpenAI is not set up"):
        await leads_to(office, office.owner)

    await add(office, office.owner, key="instance", url=model.url)
    await add(office, office.member, key="personal", personal=True)
    assert await leads_to(office, office.operator, own={"PATH": "/bin"}) == (model.url, "instance")
    assert await leads_to(office, office.colleague, own={"OPENAI_API_KEY": "own"}) == (model.url, "instance")
    assert await leads_to(office, office.member) == (OPENAI, "personal")
    assert await leads_to(office, office.operator, own={"OPENAI_API_KEY": "own"}) == (OPENAI, "own")
    with pytest.raises(InvalidInput, match="needs an API key"):
        await leads_to(office, office.operator, own={"OPENAI_BASE_URL": f"{model.url}/own"})


async def test_a_member_reaches_only_the_servers_that_the_instance_has(office, model):
    choice = ModelChoice(name="scripted", base_url=f"{model.url}/")
    for unknown in choice, ModelChoice(name="ollama:qwen3"):
        with pytest.raises(InvalidInput, match="Settings"):
            await leads_to(office, office.member, unknown)
    provider = await add(office, office.owner, "compatible", url=f"{model.url}/chat/completions")
    await add(office, office.member, "compatible", url=model.url, key="personal", personal=True)
    assert await leads_to(office, office.colleague, choice) == (model.url, None)
    assert await leads_to(office, office.member, choice) == (model.url, "personal")
    await delete_provider(office, office.owner, provider.id)
    with pytest.raises(InvalidInput, match="not one of this instance's providers"):
        await leads_to(office, office.member, choice)


async def test_the_servers_own_compatible_key_goes_only_to_the_servers_own_url(office, model):
    office.environ |= {"WORKYARD_API_KEY": "server", "WORKYARD_BASE_URL": model.url}
    office.settings = office.settings.model_copy(update={"base_url": model.url})
    for url, key in (model.url, "server"), (f"{model.url}/other", None):
        assert await leads_to(office, office.operator, ModelChoice(name="m", base_url=url)) == (url, key)


async def test_the_command_lines_key_goes_to_one_of_the_instances_servers_only_if_it_names_it(office, model):
    choice, own = ModelChoice(name="m", base_url=model.url), {"WORKYARD_API_KEY": "own"}
    assert await leads_to(office, office.operator, choice, own) == (model.url, "own")
    await add(office, office.owner, "compatible", url=model.url, key="instance")
    for url, key in ("", "instance"), (f"{model.url}/other", "instance"), (f"{model.url}/", "own"):
        named = own | {"WORKYARD_BASE_URL": url}
        assert await leads_to(office, office.operator, choice, named) == (model.url, key)


async def test_someone_in_no_project_learns_nothing_of_the_instance(office, model):
    await add(office, office.owner, "compatible", url=model.url)
    await update_platform(office, office.owner, PlatformChange(model=GPT))
    assert await list_providers(office, office.stranger) == []
    assert (await get_platform(office, office.stranger)).model is None
    assert (await list_models(office, office.stranger)).options == []
    with pytest.raises(NotFound):
        await add(office, office.stranger, "compatible", url=model.url, key="k", personal=True)


@pytest.mark.parametrize("kind", ["openai", "ollama", "compatible"])
async def test_a_member_cannot_store_a_url_of_their_own(office, model, kind):
    with pytest.raises(InvalidInput, match="can go only to"):
        await add(office, office.member, kind, url=model.url, key="k", personal=True)
    with pytest.raises(NotFound):
        await add(office, office.admin, kind, url=model.url, key="k")


async def test_a_personal_key_is_its_holders_alone_and_cannot_be_moved_to_another_url(office, model):
    mine = await add(office, office.member, key="k", personal=True)
    assert await list_providers(office, office.operator) == []
    with pytest.raises(NotFound):
        await delete_provider(office, office.operator, mine.id)
    with pytest.raises(InvalidInput, match="can go only to"):
        await update_provider(office, office.member, mine.id, ProviderChange(url=model.url, key="k"))
    with pytest.raises(InvalidInput, match="can go only to"):
        await add(office, office.member, "ollama", key="k", personal=True)
    with pytest.raises(Conflict, match="already set up"):
        await add(office, office.member, key="again", personal=True)


async def test_a_stored_key_is_never_sent_to_a_changed_url(office, model):
    provider = await add(office, office.operator, "compatible", url=f"{model.url}/old", key="secret")
    await update_provider(office, office.owner, provider.id, ProviderChange(url=f"{model.url}/old/"))
    with pytest.raises(InvalidInput, match="never sent to a new address"):
        await update_provider(office, office.owner, provider.id, ProviderChange(url=model.url))
    await update_provider(office, office.owner, provider.id, ProviderChange(url=model.url, key=None))
    await check_provider(office, office.owner, provider.id)
    assert "authorization" not in model.listings[0][1]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"key": " "}, "needs an API key"),
        ({"key": "sk-…cut"}, "character"),
        ({"key": "a\nb"}, "character"),
        ({"key": "k", "url": "localhost:8080"}, "must look like"),
        ({"key": "k", "url": "http://me:hunter2@localhost/v1"}, "cannot hold a user name"),
        ({"kind": "compatible"}, "Give the server's URL"),
    ],
)
async def test_what_cannot_work_is_refused_with_its_cause(office, fields, cause):
    with pytest.raises(InvalidInput, match=cause) as refusal:
        await add(office, office.owner, **fields)
    assert "hunter2" not in str(refusal.value)


async def test_the_operator_alone_sees_and_adopts_what_the_environment_holds(office, model):
    office.environ |= {"GEMINI_API_KEY": "found", "GOOGLE_GEMINI_BASE_URL": model.url, "OPENAI_API_KEY": ""}
    office.environ |= {"WORKYARD_API_KEY": "with no URL"}

    async def seen(caller):
        return {
            k.kind: (k.environment, k.adoptable)
            for k in await list_provider_kinds(office, caller)
            if k.environment
        }

    assert await seen(office.owner) == {}
    assert await seen(office.operator) == {
        "google": (["GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"], True),
        "compatible": (["WORKYARD_API_KEY"], False),
    }
    with pytest.raises(NotFound):
        await add(office, office.owner, "google", from_environment=True)
    with pytest.raises(InvalidInput, match="send neither"):
        await add(office, office.operator, "google", from_environment=True, url=f"{model.url}/other")
    await add(office, office.operator, "google", from_environment=True)
    assert await leads_to(office, office.member, ModelChoice(name="google:g")) == (model.url, "found")


async def test_the_picker_lists_what_tests_found_without_asking_again(office, model):
    async def picker(caller):
        found = await list_models(office, caller)
        return found.default and found.default.name, [option.choice.name for option in found.options]

    office.settings = office.settings.model_copy(update={"model": "anthropic:claude"})
    assert await picker(office.operator) == ("anthropic:claude", [])
    office.environ["ANTHROPIC_API_KEY"] = "found"
    assert await picker(office.operator) == ("anthropic:claude", ["anthropic:claude"])
    assert await picker(office.member) == (None, [])

    model.models = ["small", "large"]
    provider = await add(office, office.owner, "compatible", url=model.url)
    assert (await check_provider(office, office.owner, provider.id)).checked_at
    await update_platform(
        office, office.owner, PlatformChange(model=ModelChoice(name="large", base_url=model.url))
    )
    assert await picker(office.member) == ("large", ["small", "large"])
    assert await picker(office.operator) == ("large", ["small", "large", "anthropic:claude"])
    assert len(model.listings) == 1
    with pytest.raises(NotFound):
        await check_provider(office, office.member, provider.id)
