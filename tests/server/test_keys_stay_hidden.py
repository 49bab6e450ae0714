"""A provider's key goes to that provider and nowhere else, even if the provider says it back."""

from collections import Counter
from functools import partial

from tests.support.folders import bytes_under
from tests.support.scripted import Failure, call, chunks, cut, fail
from tests.support.server import Server
from tests.support.yard import eventually, of_type

STORED, EXPORTED = "stored-canary-0123456789", "exported-canary-0123456789"


def echo(tried, request):
    """It has the agent print its environment, fails in two ways that are retried, and then fails for good."""
    key = request.headers["authorization"].removeprefix("Bearer ")
    if not request.results and request.tools:
        return call("shell", command="env")
    tried[key] += 1
    return [
        Failure(401, {"error": {"message": f"Incorrect API key: {key}"}}),
        fail(500, f"No account has {key}", retry_after=0),
        cut(chunks({"choices": key}), cleanly=True),
    ][tried[key] % 3]


def test_no_log_event_export_trace_error_or_audit_entry_holds_a_key(yard, site):
    yard.model.then(*[partial(echo, tried := Counter())] * 50)
    yard.env["WORKYARD_API_KEY"] = EXPORTED
    with Server(yard) as server:
        owner, shown = server.owner, []
        project = f"/projects/{owner.project}"
        owner.event_hooks["response"].append(lambda response: shown.append(response.read().decode()))
        owner.ok("PUT", f"{project}/webhook", {"url": f"http://127.0.0.1:{site.server_port}/hook"})

        chat = owner.ok("POST", f"/agents/{server.assistant}/conversations", {"text": "Go"})["id"]
        assert owner.at_rest(chat)["status"] == "failed"
        provider = {"kind": "compatible", "url": yard.model.url, "key": STORED}
        stored = owner.ok("POST", "/providers", provider)["id"]
        run = owner.ok("POST", f"{project}/runs", {"task": {"title": "Go"}})["id"]
        eventually(lambda: owner.ok("GET", f"/runs/{run}")["status"] == "failed")
        eventually(lambda: site.posts)

        yard.model.key = "another"
        assert owner.post(f"/providers/{stored}/check").is_error
        assert owner.post("/providers", json=provider | {"kind": STORED}).is_error
        assert owner.post(f"/agents/{server.assistant}/polish", json={"text": "Go"}).is_error
        for conversation in (chat, run):
            assert of_type(owner.events(conversation), "model_retried")
            for form in ("markdown", "json"):
                owner.get(f"/conversations/{conversation}/export", params={"format": form}).raise_for_status()
        for path in (
            "/audit",
            f"{project}/audit",
            "/providers",
            "/models",
            f"{project}/webhook",
            "/platform",
        ):
            owner.ok("GET", path)

    assert tried.keys() == {STORED, EXPORTED}
    assert any("Incorrect API key: $" in text for text in shown)
    kept = bytes_under(yard.folder).decode("latin-1").splitlines()
    asked = [request.raw.decode() for request in yard.model.requests]
    assert [text[:200] for text in [*shown, *kept, *asked, *site.posts] if "canary" in text] == []
