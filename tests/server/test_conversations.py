import json
import signal
import socket
from pathlib import Path
from uuid import uuid4

import httpx2
import pytest

from tests.support.scripted import call, fail, hang, say
from tests.support.yard import eventually, is_running, of_type


@pytest.fixture
def team(server):
    """The scripted model as the instance's provider and default, so that members can use it."""
    url = server.yard.model.url
    server.owner.ok("POST", "/providers", {"kind": "compatible", "url": url, "key": "instance-key"})
    server.owner.ok("PATCH", "/platform", {"model": {"name": "scripted", "base_url": url}})
    return server


def start(server, person, *script, **body):
    server.yard.model.then(*script)
    return person.ok("POST", f"/agents/{server.assistant}/conversations", {"text": "Go"} | body)["id"]


def notices(response):
    for event in httpx2.EventSource(response, max_event_size=None):
        yield json.loads(event.data) | {"id": event.id}


def next_of(stream, **fields):
    return next(n for n in stream if fields.items() <= (n | n.get("event", {})).items())


def test_a_conversation_is_private_to_its_starter_those_invited_and_admins(team):
    starter, other, viewer, admin = (team.invite(role) for role in ("member", "member", "viewer", "admin"))
    path = f"/conversations/{start(team, starter)}"
    missing = other.get("/conversations/c_missing")
    assert (other.get(path).status_code, other.get(path).json()) == (404, missing.json())
    assert other.ok("GET", f"/projects/{other.project}/conversations")["conversations"] == []
    assert (
        len(admin.ok("GET", f"/projects/{admin.project}/conversations", everyone=True)["conversations"]) == 1
    )

    for person in (other, viewer):
        starter.ok("PUT", f"{path}/people/{person.id}")
    assert [person.ok("GET", path)["can"] for person in (other, viewer)] == [["send", "answer", "stop"], []]
    assert viewer.post(f"{path}/messages", json={"text": "Hi"}).status_code == 404

    with other.stream("GET", "/stream", params={"follow": f"{path.split('/')[-1]}:0"}) as response:
        stream = notices(response)
        next_of(stream, type="turn_ended")
        starter.ok("DELETE", f"{path}/people/{other.id}")
        next_of(stream, kind="gone")


def test_members_get_a_managed_sandboxed_workspace_and_none_of_the_operators_powers(team):
    member, path = team.invite(), f"/agents/{team.assistant}/conversations"
    powers = [{"access_profile": "unconfined"}, {"outside": "read"}, {"folders": ["/srv"]}, {"env": ["PATH"]}]
    powers += [{"hosts": ["localhost"]}, {"model": "m", "base_url": "http://127.0.0.1:1/v1"}]
    assert {member.post(path, json={"text": "Go", "options": power}).status_code for power in powers} == {400}
    assert member.post(path, json={"text": "Go", "folder": str(team.yard.root)}).status_code == 404

    theirs = team.owner.at_rest(start(team, team.owner, call("fs_write", path="secret", content="CANARY")))
    look = f"cat {theirs['root']}/secret; ls {team.yard.home}/state"
    look += "; git init -q; git commit --allow-empty -m x; git log"
    mine = member.at_rest(start(team, member, call("shell", command=look)))
    seen = team.yard.model.requests[-1].results[0]
    assert Path(mine["root"]).is_relative_to(team.yard.home / "work")
    assert ("CANARY" in seen, "workyard.db" in seen, member.email in seen) == (False, False, True)


def test_only_someone_who_could_have_started_it_may_act_in_it(team):
    admin = team.invite("admin")
    host = {"folder": str(team.yard.root), "options": {"guard": "safe"}}
    conversation = team.owner.at_rest(start(team, team.owner, call("shell", command="touch x"), **host))
    (decision,) = team.owner.ok("GET", "/decisions")
    path = f"/conversations/{conversation['id']}"

    assert admin.ok("GET", path)["can"] == ["stop", "delete"]
    assert admin.post(f"/decisions/{decision['id']}/answer", json={"answer": "approved"}).status_code == 404
    assert admin.patch(path, json={"options": {"guard": "auto"}}).status_code == 404
    assert admin.post(f"{path}/messages", json={"text": "Hi"}).status_code == 404

    assert [team.owner.post(f"{path}/undo", json={}).status_code for _ in range(2)] == [404, 404]
    assert team.owner.events(conversation["id"])[-1]["type"] == "decision_requested"  # a refusal is no crash


def test_members_get_no_shell_where_the_sandbox_is_reduced(team):
    member = team.invite()
    earlier = member.at_rest(start(team, member))["id"]
    team.stop()
    team.yard.env["WORKYARD_SANDBOX"] = "landlock"
    team.start()
    team.yard.env["WORKYARD_SANDBOX"] = "none"  # the operator's command line has no say in a member's sandbox
    assert team.yard("conversations", "compact", earlier).code == 0
    assert member.at_rest(earlier)["enforcement"]["backend"] == "landlock"

    conversation = member.at_rest(start(team, member, call("shell", command="touch x")))
    assert "shell" not in team.yard.model.requests[-1].tools
    assert of_type(member.events(conversation["id"]), "tool_finished")[0]["outcome"] == "refused"

    # Nor can they borrow the operator's, by steering or approving a turn of the operator's.
    team.owner.ok("POST", f"/conversations/{conversation['id']}/messages", {"text": "Let me"})
    member.at_rest(conversation["id"])
    assert "shell" not in team.yard.model.requests[-1].tools
    operators = team.owner.at_rest(start(team, team.owner))["id"]
    assert "shell" in team.yard.model.requests[-1].tools
    team.owner.ok("PUT", f"/conversations/{operators}/people/{member.id}")
    assert member.ok("GET", f"/conversations/{operators}")["can"] == []


def test_a_turn_uses_its_authors_key_and_ends_when_they_are_removed(team):
    one, two = team.invite(), team.invite()
    url = team.yard.model.url
    one.ok("POST", "/providers", {"kind": "compatible", "url": url, "personal": True, "key": "own-key"})
    conversation = one.at_rest(start(team, one))["id"]
    one.ok("PUT", f"/conversations/{conversation}/people/{two.id}")
    team.yard.model.then(hang() + call("fs_glob", pattern="*"))
    two.ok("POST", f"/conversations/{conversation}/messages", {"text": "Me too"})
    eventually(team.yard.model.hanging.is_set)
    team.owner.ok("DELETE", f"/projects/{two.project}/members/{two.id}")
    team.yard.model.release()

    assert one.at_rest(conversation)["status"] == "failed"
    assert [r.headers["authorization"] for r in team.yard.model.requests] == [
        "Bearer own-key",
        "Bearer instance-key",
    ]


def test_the_guard_comes_from_the_conversation_then_the_agent_then_the_platform(team):
    member = team.invite()

    def pick(person, guard):
        body = {"options": {"guard": guard}, "remember_guard": True}
        assert person.ok("PATCH", f"/conversations/{start(team, person)}", body)["guard"] == guard
        return member.at_rest(start(team, member))["guard"]

    team.owner.ok("PATCH", "/platform", {"guard": "safe"})
    assert (pick(member, "auto"), pick(team.owner, "balanced")) == ("safe", "balanced")


def test_a_cut_turn_is_resumed_once_and_after_a_second_cut_waits_for_continue(server):
    owner, model = server.owner, server.yard.model
    conversation = start(server, owner, hang(), hang(), say("At last"))
    for requests in (1, 2):
        eventually(lambda: len(model.requests) == requests)  # noqa: B023
        server.stop(signal.SIGKILL)
        server.start()

    assert owner.at_rest(conversation)["status"] == "interrupted"
    types = [event["type"] for event in owner.events(conversation)]
    assert (types[-2:], len(model.requests)) == (["turn_resumed", "turn_interrupted"], 2)
    owner.ok("POST", f"/conversations/{conversation}/resume")
    assert owner.at_rest(conversation)["status"] == "done"


def test_the_stream_carries_deltas_and_resumes_by_id_with_nothing_missed(server):
    owner = server.owner
    first = start(server, owner, say("Half ") + hang() + say("whole"))
    eventually(server.yard.model.hanging.is_set)
    second = owner.at_rest(start(server, owner))["id"]
    follow = {"follow": [f"{first}:0", f"{second}:0"]}
    with owner.stream("GET", "/stream", params=follow) as response:
        assert response.headers["x-accel-buffering"] == "no", "or a default nginx would hold it back"
        stream = notices(response)
        assert next_of(stream, kind="delta", conversation=first)["text"] == "Half "
        position = next_of(stream, type="turn_ended", conversation=second)["id"]
    server.yard.model.release()
    owner.at_rest(first)

    with owner.stream("GET", "/stream", params=follow, headers={"Last-Event-ID": position}) as response:
        stream = notices(response)
        assert next_of(stream, kind="event")["event"] == owner.events(first)[-2]
        assert next_of(stream, kind="event")["event"]["type"] == "turn_ended"
        assert next(stream)["kind"] in ("heartbeat", "changed")
        owner.ok("DELETE", "/session")
        assert not [notice for notice in stream if notice["kind"] == "event"]  # and it ends


def test_a_reader_that_takes_nothing_holds_up_no_turn_and_misses_nothing(server):
    owner = server.owner
    replies = [say("x" * 300_000) + call("fs_glob", pattern=str(n)) for n in range(30)]
    conversation = start(
        server, owner, hang() + call("fs_glob", pattern="*"), *replies, options={"context_window": 10**8}
    )
    small = [(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 17)]
    with (
        httpx2.Client(
            transport=httpx2.HTTPTransport(socket_options=small), cookies=owner.cookies, timeout=60
        ) as slow,
        slow.stream("GET", f"{server.url}/api/v1/stream?follow={conversation}:0") as response,
    ):
        server.yard.model.release()
        last = owner.at_rest(conversation)["seq"]
        seqs = (notice["event"]["seq"] for notice in notices(response) if notice["kind"] == "event")
        assert [next(seqs) for _ in range(last)] == list(range(1, last + 1))


def test_pages_read_backwards_cover_the_log_and_never_part_a_result_from_its_call(server):
    owner = server.owner
    conversation = owner.at_rest(start(server, owner, *[call("fs_glob", pattern=str(n)) for n in range(5)]))[
        "id"
    ]
    pages = [owner.ok("GET", f"/conversations/{conversation}/events", limit=4)]
    while pages[0]["more"]:
        before = pages[0]["events"][0]["seq"]
        pages.insert(0, owner.ok("GET", f"/conversations/{conversation}/events", limit=4, before=before))

    assert [event for page in pages for event in page["events"]] == owner.events(conversation)
    assert {page["events"][0]["type"] for page in pages[1:]} <= {"model_replied", "turn_started"}


def test_a_second_turn_has_the_edited_prompt_says_if_it_cannot_fit_and_outdates_a_preview(server):
    owner, overflow = server.owner, fail(400, "This model's maximum context length is 8192 tokens.")
    conversation = owner.at_rest(start(server, owner, call("shell", command="touch a")))["id"]
    path = f"/conversations/{conversation}"
    preview = owner.ok("POST", f"{path}/undo", {})
    owner.ok("PATCH", f"/agents/{server.assistant}", {"prompt": "Speak Latin."})
    server.yard.model.then(call("shell", command="touch b"), overflow, say("Notes"), overflow)
    owner.ok("POST", f"{path}/messages", {"text": "More"})
    owner.at_rest(conversation)

    assert server.yard.model.requests[-1].system.startswith("Speak Latin.")
    assert owner.events(conversation)[-1]["context_full"]
    assert owner.post(f"{path}/undo", json={"apply": True, "change": preview["change"]}).status_code == 409


def test_deleting_an_agent_ends_its_work_and_takes_its_files_but_never_a_persons_folder(server):
    owner, agent, root = server.owner, server.assistant, server.yard.root
    owner.at_rest(start(server, owner, call("shell", command="touch mine"), folder=str(root)))
    marker = f"600.{uuid4().int}"
    running = owner.ok(
        "GET", f"/conversations/{start(server, owner, call('shell', command=f'sleep {marker}'))}"
    )
    eventually(lambda: is_running(marker))
    owner.ok("DELETE", f"/agents/{agent}")

    assert not is_running(marker)
    assert (Path(running["root"]).exists(), (root / "mine").exists()) == (False, True)
    assert not any((server.yard.home / "work/conversations").iterdir())
    assert owner.ok("GET", f"/projects/{owner.project}/audit")["entries"][0]["action"] == "agent.deleted"
    owner.ok("POST", f"/projects/{owner.project}/agents", {"agents": [{"name": "assistant"}]})
    assert owner.ok("GET", f"/projects/{owner.project}/conversations")["conversations"] == []
