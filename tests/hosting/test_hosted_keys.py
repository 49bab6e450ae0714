import asyncio
from datetime import timedelta

import httpx2
import pytest

from tests.hosting import conformance
from tests.support.outside import text_of
from workyard.agents.studio import NewAgent, NewAgents, create_agents
from workyard.errors import NotFound, TooOften
from workyard.hosting import admission, keys
from workyard.hosting.keys import list_hosted_keys, revoke_hosted_key
from workyard.hosting.selection import HostedToolsChange, update_hosted_tools
from workyard.operations import MAX_BODY_BYTES
from workyard.projects.members import MemberChange, remove_member, update_member
from workyard.projects.tokens import NewToken, create_token
from workyard.store.schema import now

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture
async def post():
    async with httpx2.AsyncClient(
        trust_env=False, headers={"Accept": "application/json, text/event-stream"}
    ) as http:

        async def post(url, secret, body=PING, method="POST", **headers):
            return await http.request(
                method, url, json=body, headers={"Authorization": f"Bearer {secret}"} | headers
            )

        yield post


async def test_a_key_is_stored_hashed_and_opens_only_its_own_endpoint(host, works, post, monkeypatch):
    key, token = await host.key(allow_changes=True), await works(create_token, NewToken(name="ci"))
    [other] = await works(create_agents, works.project, NewAgents(agents=[NewAgent(name="other")]))
    assert (await post(key.url, key.key)).status_code == 200
    assert (await post(key.url.replace(host.agent, other.id), key.key)).status_code == 401
    assert (await post(f"{works.runtime.url}/api/v1/me", key.key, None, "GET")).status_code == 401
    refused = await post(key.url, token.token)
    assert (refused.status_code, refused.headers["www-authenticate"]) == (401, "Bearer")
    for file in works.runtime.settings.state.glob("workyard.db*"):
        assert key.key.encode() not in file.read_bytes()

    monkeypatch.setattr(keys, "now", lambda: now() + timedelta(days=91))
    assert (await post(key.url, key.key)).status_code == 401


async def test_a_key_and_its_calls_follow_its_members_role(host, works, post, monkeypatch):
    ann, bob = await works.person("member", "ann"), await works.person("member", "bob")
    key = await host.key(by=ann, allow_changes=True, guard="safe")
    assert await works(list_hosted_keys, host.agent, by=bob) == []
    assert [each.person.name for each in await works(list_hosted_keys, host.agent)] == ["ann"]
    with pytest.raises(NotFound):
        await works(revoke_hosted_key, key.id, by=bob)
    with pytest.raises(NotFound):
        await works(update_hosted_tools, host.agent, HostedToolsChange(switches={"shell": True}), by=ann)

    monkeypatch.setattr("workyard.conversations.direct.RENEW_EVERY", timedelta(seconds=0.05))
    await host.serve("fs_write")
    async with host.client(key) as client:
        writing = asyncio.create_task(client.call_tool("fs_write", {"path": "a", "content": "a"}))
        await host.asked(by=ann)
        await works(update_member, works.project, "ann", MemberChange(role="viewer"))
        assert "may no longer use this agent" in text_of(await writing)
    assert (await post(key.url, key.key)).status_code == 401
    await works(update_member, works.project, "ann", MemberChange(role="member"))
    await host.nothing_waits(by=ann)
    assert (await post(key.url, key.key)).status_code == 200
    await works(remove_member, works.project, "ann")
    assert (await post(key.url, key.key)).status_code == 401
    assert await works(list_hosted_keys, host.agent) == []


async def test_it_conforms_and_refuses_other_sites_large_bodies_and_floods(host, post, monkeypatch):
    key = await host.key()
    passed, report = await conformance.run(key.url, key.key, "tools-list")
    assert passed, report
    assert (await post(key.url, key.key, Origin="https://elsewhere.example")).status_code == 403
    assert (await post(key.url, key.key, Host="elsewhere.example")).status_code == 400
    assert (await post(key.url, key.key, PING | {"params": {"x": "x" * MAX_BODY_BYTES}})).status_code == 413
    assert (await post(key.url, key.key, ["not", "a", "message"])).status_code == 400
    assert (await post(key.url, key.key, None, "GET")).status_code == 405
    monkeypatch.setattr(admission, "REQUESTS_PER_MINUTE", 0)
    flooded = await post(key.url, key.key)
    assert (flooded.status_code, "retry-after" in flooded.headers) == (429, True)


def test_each_key_has_its_own_allowance_for_a_minute():
    times = [0]
    pace = admission.Pace(lambda: times[-1])
    for _ in range(admission.REQUESTS_PER_MINUTE):
        pace.count("one")
    times.append(45)
    pace.count("another")
    with pytest.raises(TooOften) as refused:
        pace.count("one")
    assert refused.value.retry_after == 15
    times.append(60)
    pace.count("one")
