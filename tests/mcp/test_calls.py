"""Calls from a model, to a server with bad habits."""

import asyncio
import json
import os
import re
import shutil
from pathlib import Path
from types import SimpleNamespace
from uuid import uuid4

import pytest
from mcp.shared.message import SessionMessage
from mcp_types import JSONRPCRequest

from tests.mcp.odd_server import CHANGING, LONG, READING
from tests.support.scripted import call, say
from tests.support.works import soon
from tests.support.yard import PATIENCE_S, is_running
from workyard.conversations.decisions import list_decisions
from workyard.conversations.rules import list_rules
from workyard.conversations.talk import stop_conversation
from workyard.errors import WorkyardError
from workyard.mcp.naming import called
from workyard.mcp.pool import pool_of, read_resource
from workyard.mcp.sdk.calls import Call, asker_among
from workyard.mcp.servers import McpServerChange, remove_mcp_server, update_mcp_server
from workyard.packages.managing import upload_package
from workyard.tools.sdk import stdio


async def noted(desk, *lines):
    await soon(lambda: asyncio.sleep(0, desk.noted == [*lines]))


async def test_awkward_names_and_schemas_are_fitted_and_a_new_tool_is_offered_at_the_next_step(desk):
    server = await desk.add_odd()
    names = {tool.name: tool.offered_as for tool in server.tools}
    assert list(names) == [*READING, *CHANGING], "all three pages are read"
    assert len(LONG) == 70
    assert names["read_file"] == "read_file"
    assert (names["read.file"], names[LONG][-12:]) == ("read_file_dd32cdf5", "ery_1daefe39")
    assert called(LONG[:-1] + "x") != names[LONG]
    assert all(re.fullmatch(r"[A-Za-z_][\w-]{0,63}", called(name), re.ASCII) for name in (*names, "9é", ""))

    awkward = call(names["read.file"], **{called("$top"): 3}) + call("read_file") + call(names[LONG])
    *results, look = await desk.chat(awkward + call("grow"), call("grown") + call("look"))
    texts = ["the top 3", "ran read_file", f"ran {LONG}", "ran grow", "ran grown"]
    assert [result.text for result in results] == texts
    assert look.outcome == "refused", "it is visible only to apps"
    assert "look" not in desk.model.requests[0].tools


async def test_a_server_that_exits_is_restarted_and_no_write_is_replayed(desk, monkeypatch):
    monkeypatch.setattr("workyard.computer.duplex.GRACE_SECONDS", PATIENCE_S)
    await desk.add_odd(env={"ODD_TOKEN": "hunter2-hunter2", "ODD_STRICT": "1"})
    results = await desk.chat(
        call("write_then_exit", text="one"),
        call("write_then_exit", text="two"),
        call("write_and_crash", text="three"),
    )
    assert [result.outcome for result in results] == ["ok", "ok", "error"]
    assert "exited with code 1" in results[2].text
    assert "outcome is unknown" in results[2].text
    await pool_of(desk.runtime).end()
    server = await desk.server()
    assert (server.health, server.stderr) == ("failed", "Odd server starting\ncrashed with •••\n")

    assert (await desk.chat(call("write", text="four")))[0].outcome == "ok"
    assert desk.noted == ["probed", "one", "two", "three", "four"], "the way that works is remembered"
    assert (await desk.server()).health == "ok"


async def test_an_answer_that_a_server_left_behind_arrives_although_the_next_request_cannot_be_sent():
    output = asyncio.StreamReader()

    async def write(_):
        output.feed_data(b'{"jsonrpc": "2.0", "id": 1, "result": {}}\n')
        output.feed_eof()
        raise BrokenPipeError

    gone = SimpleNamespace(read=output.readline, write=write)
    async with stdio.over(gone, strayed=lambda _: None, ended=lambda _: None) as (incoming, outgoing):
        await outgoing.send(SessionMessage(JSONRPCRequest(jsonrpc="2.0", id=2, method="ping")))
        assert [each.message.id async for each in incoming] == [1]


async def test_a_call_is_cancelled_at_the_server_by_stop_or_by_its_silence(desk):
    server = await desk.add_odd()
    chat = await desk.start(call("hang"))
    await noted(desk, "hanging")
    await desk(stop_conversation, chat)
    assert [result.outcome for result in await desk.results(chat)] == ["stopped"]
    await noted(desk, "hanging", "cancelled")

    await desk(remove_mcp_server, server.id)
    await desk.add_odd(timeout_s=0.1)
    [result] = await desk.chat(call("hang"))
    assert (result.outcome, "gave no result" in result.text) == ("error", True)
    await noted(desk, *["hanging", "cancelled"] * 2)


async def test_only_so_many_of_a_servers_tools_are_kept(desk, monkeypatch):
    monkeypatch.setattr("workyard.mcp.listing.MAX_TOOLS", 1)
    server = await desk.add_odd()
    assert (len(server.tools), "Only its first 1 tools are kept." in server.notes) == (1, True)


async def test_a_server_that_never_answers_is_reported_and_no_turn_waits_for_it(desk, monkeypatch):
    monkeypatch.setattr("workyard.mcp.sdk.session.START_SECONDS", 0.2)
    server = await desk.add("mute", command="sh", args=["-c", "cat > /dev/null"])
    assert (server.health, server.problem) == ("failed", "It did not answer in time.")
    assert "is not installed" in (await desk.add("gone", command="no-such-program")).problem
    monkeypatch.setattr("workyard.mcp.sdk.session.Session", None)  # nothing more can be started
    with pytest.raises(WorkyardError, match="did not answer in time"):
        await read_resource(desk.runtime, server.id, desk.operator.person, "any:thing")
    assert [result.outcome for result in await desk.chat(call("fs_read", path="."))] == ["ok"]


async def test_a_call_that_is_never_silent_still_has_an_end(desk, monkeypatch):
    monkeypatch.setattr("workyard.mcp.sdk.calls.MAX_SECONDS", 0.3)
    monkeypatch.setattr(Call, "_silent", property(lambda _: 0, lambda *_: None), raising=False)
    await desk.add_odd(timeout_s=0.1)
    [result] = await desk.chat(call("hang"))
    assert (result.outcome, "gave no result" in result.text) == ("error", True)


async def test_no_junk_leaves_a_call_waiting_and_a_flood_is_cut(desk, monkeypatch):
    monkeypatch.setattr("workyard.tools.sdk.stdio.MAX_MESSAGE_BYTES", 500_000)
    await desk.add_odd()
    cut = '{"jsonrpc": "2.0", "id": ID, "result": {"content": [{"type": "text", "text": "cut \\ud83d"}]}}'
    halved, glued, invalid, endless, flood = await desk.chat(
        call("flood", line=cut),
        call("flood", line=f'{{"level": 1}}\n[]\nWorking...{cut}'),
        call("flood", line='{"jsonrpc": "2.0", "id": ID, "result": null}'),
        call("flood", line="x", times=700_000),
        call("flood"),
    )
    assert (halved.text, glued.text) == ("cut ?", "cut ?")
    assert "not valid JSON-RPC" in invalid.text
    assert "over the limit" in endless.text
    assert len(flood.text) < 51_000
    assert Path(re.search(r"saved as (\S+)]", flood.text)[1]).stat().st_size == 300_000


async def test_a_host_command_gets_no_keys_and_nothing_outlives_an_idle_server(desk, monkeypatch):
    await desk.add_odd(env={"ODD_TOKEN": "hunter2-hunter2", "MODE": "production"})
    marker = f"600.{uuid4().int}"
    seen, _ = await desk.chat(call("getenv"), call("detach", seconds=marker))
    assert "canary" not in seen.text
    assert {"ODD_TOKEN": "•••", "MODE": "production"}.items() <= json.loads(seen.text).items()
    assert is_running(f"sleep {marker}")
    await pool_of(desk.runtime).end()
    assert not is_running(f"sleep {marker}")

    monkeypatch.setattr("workyard.mcp.sdk.session.IDLE_SECONDS", 0.05)
    await desk.chat(call("detach", seconds=marker))
    await soon(lambda: asyncio.to_thread(lambda: not is_running(f"sleep {marker}")))


async def test_access_limits_a_server_and_always_allow_holds_for_one_of_its_tools(desk):
    server = await desk.add_odd()
    read, write = await desk.chat(call("read_file") + call("write", text="a"), access_profile="read-only")
    assert (read.outcome, write.outcome, write.refusals[0].needs.profile) == ("ok", "refused", "workspace")
    [read] = await desk.chat(call("read_file"), network="none")
    assert (read.outcome, read.refusals[0].needs.network) == ("refused", "listed")
    assert desk.noted == []

    calls = call("read_file") + call("write", text="a") + call("write", text="b") + call("grow")
    chat = await desk.start(calls, say("Done"), guard="balanced")
    asked = await desk.reply(answer="always")
    assert (asked.subject.title, asked.subject.facts[1].text) == ("Call write on odd", "a")
    assert (await desk.reply(answer="denied")).subject.mcp.tool == "grow"
    assert [result.outcome for result in await desk.results(chat)] == ["ok", "ok", "ok", "denied"]

    await desk(update_mcp_server, server.id, McpServerChange(env={"ANOTHER": "one"}))
    assert [rule.pattern for rule in await desk(list_rules)] == ["odd/write"]
    await desk(remove_mcp_server, server.id)
    assert await desk(list_rules) == []


async def test_the_clock_stands_still_while_a_person_is_asked(monkeypatch):
    monkeypatch.setattr("workyard.mcp.sdk.calls.TICK_SECONDS", 0.001)
    ticks = asyncio.Queue()

    async def answer():
        return [await ticks.get() for _ in range(5)]

    scene = SimpleNamespace(paused=lambda: ticks.put_nowait("tick") or True)
    assert await Call(scene).watch(answer(), patience=0.002) == ["tick"] * 5


async def test_a_question_that_names_no_call_never_goes_to_another_conversation(monkeypatch):
    monkeypatch.setattr("workyard.mcp.sdk.calls.TICK_SECONDS", 0.001)
    asker, other = (Call(SimpleNamespace(start=SimpleNamespace(conversation=each))) for each in "ab")
    sorting = asyncio.create_task(asker_among([asker, other]))
    await asyncio.sleep(0)
    other.returned = True
    assert await sorting is asker

    other.returned = False
    monkeypatch.setattr("workyard.mcp.sdk.calls.SORTING_SECONDS", 0)
    assert await asker_among([asker, other]) is None
    asker.scene.paused = lambda: True
    assert await asker.watch(asker_among([asker, other]), patience=1) is asker, "it came with that call"


async def test_a_form_is_asked_a_field_at_a_time_and_expires_when_it_is_withdrawn(desk):
    await desk.add_odd()
    chat = await desk.start(call("form"), call("form"), say("Done"))
    assert (await desk.reply("none of your business")).live
    assert "does not fit" in (await desk.reply("41")).subject.question
    assert (await desk.reply("l")).subject.options == ("S", "L", "Leave it out", "Decline to answer")
    await desk.reply(answer="denied")
    assert [json.loads(result.text) for result in await desk.results(chat)] == [
        {"action": "accept", "content": {"age": 41, "size": "L"}},
        {"action": "decline"},
    ]
    assert (await desk.events(chat, "turn_ended"))[0].outcome == "done"

    desk.runtime.attended = False
    assert json.loads((await desk.chat(call("form")))[0].text) == {"action": "decline"}

    desk.runtime.attended = True
    os.mkfifo(pipe := desk.yard.folder / "pipe")
    chat = await desk.start(call("fickle_form", pipe=str(pipe)))
    asked = await desk.asked()
    await asyncio.to_thread(pipe.write_text, "")
    [expired] = await soon(lambda: desk.events(chat, "decision_expired"))
    assert (expired.decision, await desk(list_decisions)) == (asked.id, [])
    assert await desk.events(chat, "tool_finished") == []


async def test_a_project_packages_command_runs_in_the_conversations_sandbox(desk):
    (folder := desk.yard.folder / "kit").mkdir()
    (folder / "server.py").write_text(Path(__file__).with_name("odd_server.py").read_text())
    (folder / "workyard.toml").write_text(
        'name = "kit"\ndescription = "Odd tools."\n'
        '[servers.odd]\ncommand = "python3"\nargs = ["-S", "server.py"]\n'
        f'env = {{ ODD_LOG = "{desk.yard.root}/written.txt" }}\n'
    )
    zipped = shutil.make_archive(folder, "zip", folder)
    await desk(upload_package, desk.project, await asyncio.to_thread(Path(zipped).read_bytes))
    assert ((server := await desk.server()).place, server.health, server.problem) == ("sandbox", "ok", None)

    secret = desk.yard.home / "state" / "secret.key"
    read, write = await desk.chat(call("read_file", path=str(secret)), call("write", text="hello"))
    assert (secret.exists(), read.text) == (True, "no such file")
    assert [change.path for change in write.changes.files] == ["written.txt"]
