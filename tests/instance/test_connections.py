import socket

import pytest

from workyard.errors import InvalidInput
from workyard.instance.providers import NewProvider, list_providers
from workyard.instance.setup import try_provider

KINDS = ["anthropic", "openai", "google", "openrouter", "ollama", "compatible"]


async def attempt(office, url, kind="compatible", key=None):
    url = url.removesuffix("/v1") if kind == "google" else url
    return await try_provider(office, office.owner, NewProvider(kind=kind, url=url, key=key))


@pytest.mark.parametrize("kind", KINDS)
async def test_each_provider_lists_its_models_for_the_right_key_only(office, model, kind):
    model.key = "right"
    (option,) = await attempt(office, model.url, kind, "right")
    assert option.choice.name == ("scripted" if kind == "compatible" else f"{kind}:scripted")
    assert option.choice.base_url == (model.url if kind == "compatible" else None)
    assert option.choice.context_window == (200_000 if kind in ("anthropic", "google") else None)
    with pytest.raises(InvalidInput, match="refused the key") as refusal:
        await attempt(office, model.url, kind, "sk-wrong")
    assert "sk-wrong" not in str(refusal.value)
    assert await list_providers(office, office.owner) == []


@pytest.mark.parametrize("kind", ["openai", "google"])
async def test_models_that_cannot_converse_are_left_out(office, model, kind):
    model.models = ["chat", "text-embedding-3"]
    assert [option.choice.name for option in await attempt(office, model.url, kind, "k")] == [f"{kind}:chat"]


async def test_openrouters_key_is_tried_although_its_list_is_public(office, site):
    site.pages = {"/models": '{"data": []}', "/key": (401, {}, b"")}
    with pytest.raises(InvalidInput, match="refused the key"):
        await attempt(office, site.url, "openrouter", "k")


@pytest.mark.parametrize(
    ("page", "labels"),
    [
        ('{"object": "list", "data": null}', []),
        ('[{"id": "a/b", "display_name": "B", "context_length": 8192}]', ["B"]),
        ('{"models": [{"name": "x"}], "data": [{"id": "model.gguf", "meta": {}}]}', ["model.gguf"]),
        ('{"data": [{"id": "a/b", "name": "A: B", "context_length": 0}]}', ["A: B"]),
    ],
)
async def test_the_lists_of_different_servers_are_understood(office, site, page, labels):
    site.pages["/models"] = page
    assert [option.label for option in await attempt(office, site.url)] == labels


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((404, {}, b""), "usually ends in /v1"),
        ("<html>A home page</html>", "has no list of models"),
        ('{"status": "ok"}', "has no list of models"),
        ((401, {}, b""), "wants an API key"),
        ((503, {}, b'{"error": {"message": "Loading model"}}'), "HTTP 503: Loading model"),
        ((307, {"Location": "/elsewhere"}, b""), "redirects to /elsewhere"),
        ((200, {}, bytes(10_000_001)), "over 10 MB"),
    ],
    ids=range(7),
)
async def test_a_failed_test_names_its_cause(office, site, page, cause):
    site.pages["/models"] = page
    with pytest.raises(InvalidInput, match=cause):
        await attempt(office, site.url)
    assert len(site.visits) == 1


async def test_a_server_that_is_down_or_silent_is_reported(office, monkeypatch):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{server.getsockname()[1]}/v1"
        with pytest.raises(InvalidInput, match="Cannot reach"):
            await attempt(office, url)
        server.listen()
        monkeypatch.setattr("workyard.models.discovery.TIMEOUT_SECONDS", 0.1)
        with pytest.raises(InvalidInput, match="did not answer"):
            await attempt(office, url)
