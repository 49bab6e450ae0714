import asyncio
import json
import signal
from datetime import timedelta
from functools import partial
from uuid import uuid4

import pytest
from mcp import MCPError

from tests.support.outside import connected, text_of
from tests.support.scripted import call, say
from tests.support.works import soon
from tests.support.yard import eventually, is_running
from workyard.conversations import cleaning, direct
from workyard.conversations.equipping.capabilities import ToolsChange, get_capabilities, update_tools
from workyard.conversations.listing import get_conversation
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.upkeep import UndoRequest, undo_changes
from workyard.errors import InvalidInput
from workyard.hosting.keys import list_hosted_keys, revoke_hosted_key
from workyard.hosting.selection import list_hosted_tools
from workyard.projects.audit import list_audit
from workyard.projects.directory import NewProject, create_project
from workyard.runs.evidence import get_run
from workyard.store.schema import now
from workyard.tasks.records import NewTask
from workyard.tasks.writing import create_task

READING = {"task_list", "task_read", "run_list", "run_read"}
NOTE = {"path": "note.txt", "content": "From outside\n"}


async def names(client):
    return {tool.name for tool in (await client.list_tools(cache_mode="bypass")).tools}


async def told_to_wait(client, tool="fs_write", arguments=NOTE):
    reports = asyncio.Queue()

    async def on_progress(progress, total, message):
        reports.put_nowait(message)

    calling = asyncio.create_task(client.call_tool(tool, arguments, progress_callback=on_progress))
    while "Needs you" not in await reports.get():
        pass
    return calling


async def test_a_key_has_the_chosen_tools_and_only_reads_unless_it_allows_changes(host, works):
    (host.root / "a.txt").write_text("Hello\n")
    async with (
        host.client(await host.key()) as reader,
        host.client(await host.key(allow_changes=True)) as writer,
    ):
        assert await names(reader) == READING
        await host.serve("fs_read", "fs_write", "shell")
        assert await names(reader) == READING | {"fs_read"}
        assert await names(writer) == READING | {"fs_read", "fs_write", "shell", "assign_task"}
        assert "Hello" in text_of(await reader.call_tool("fs_read", {"path": "a.txt"}))
        for client, tool in ((reader, "fs_write"), (reader, "assign_task"), (writer, "fs_edit")):
            with pytest.raises(MCPError, match=f"{tool} is not granted"):
                await client.call_tool(tool, NOTE)
        for tool, arguments, fault in (
            ("fs_read", {"path": str(works.yard.home / "state" / "workyard.db")}, "Refused"),
            ("fs_read", {"file": "a.txt"}, "Wrong arguments"),
            ("shell", {"command": "sleep 600", "background": True}, "cannot leave a job running"),
        ):
            result = await writer.call_tool(tool, arguments)
            assert result.is_error
            assert fault in text_of(result)
        assert not (host.root / "note.txt").exists()

        version = (await works(get_capabilities, host.agent)).version
        await works(update_tools, host.agent, ToolsChange(version=version, switches={"shell": False}))
        assert "shell" not in await names(writer)
    [shell] = (tool for tool in await works(list_hosted_tools, host.agent) if tool.name == "shell")
    assert (shell.served, shell.problem) == (True, "It is switched off.")
    with pytest.raises(InvalidInput, match="'delegate' cannot be chosen"):
        await host.serve("delegate")


async def test_the_selection_changes_nothing_in_the_agents_own_chat(host, works):
    async def chat(*script):
        works.model.then(*script, say("Done."))
        new = NewConversation(text="Go", folder=str(host.root))
        await works.runtime.deliveries.finished((await works(start_conversation, host.agent, new)).id)
        return works.model.requests[-1].body["tools"], await works(get_capabilities, host.agent)

    before = await chat()
    await host.serve("fs_read")
    await host.key()
    assert await chat(call("fs_write", **NOTE)) == before
    assert (host.root / "note.txt").exists()


async def test_a_call_waits_in_needs_you_with_progress_and_is_audited_and_undone(host, works):
    await host.serve("fs_write", "fs_glob")
    async with host.client(await host.key(allow_changes=True, guard="safe")) as client:
        writing = await told_to_wait(client)
        decision = await host.asked()
        assert (decision.title, decision.requester.kind) == ("Outside client “Editor”", "client")
        assert "note.txt" not in text_of(await client.call_tool("fs_glob", {"pattern": "*"}))
        await host.approve()
        assert not (await writing).is_error
    assert (host.root / "note.txt").read_text() == NOTE["content"]

    called = [e for e in (await works(list_audit, works.project)).entries if e.via == "mcp"]
    assert [e.subject for e in called] == [
        f"{tool} of assistant, by Editor" for tool in ("fs_glob", "fs_write")
    ]
    [key] = await works(list_hosted_keys, host.agent)
    assert key.logs[0].conversation == decision.conversation
    assert (await works(undo_changes, decision.conversation, UndoRequest(turn=1, apply=True))).applied
    assert not (host.root / "note.txt").exists()


async def test_a_call_never_runs_once_its_client_gives_up_or_its_tool_is_no_longer_served(host, works):
    await host.serve("fs_write")
    key = await host.key(allow_changes=True, guard="safe")
    for mode in ("auto", "legacy"):
        async with host.client(key, mode) as client:
            writing = await told_to_wait(client)
            side = (await host.asked()).conversation
            writing.cancel()
            await host.nothing_waits()
            await works.runtime.deliveries.finished(side)
        assert (await works(get_conversation, side)).status == "stopped"

    async with host.client(key) as client:
        writing = await told_to_wait(client)
        await host.serve("fs_write", on=False)
        await host.approve()
        with pytest.raises(MCPError, match="not granted"):
            await writing
    assert not (host.root / "note.txt").exists()


async def test_side_conversations_share_what_the_key_saw_and_go_after_a_month(host, works, monkeypatch):
    monkeypatch.setattr(direct, "CALLS_PER_LOG", 2)
    await host.serve("fs_read", "fs_write", "fs_edit")
    (note := host.root / "note.txt").write_text("One\n")
    async with host.client(await host.key(allow_changes=True)) as client:
        use = partial(client.call_tool, arguments={"path": "note.txt"})
        await use("fs_read")
        await use("fs_read")
        note.write_text("Someone else's\n")
        assert "has changed since you read it" in text_of(await use("fs_write", arguments=NOTE))
        await use("fs_read")
        edits = ({"path": "note.txt", "old": old, "new": old.upper()} for old in ("Someone", "else"))
        await asyncio.gather(*(use("fs_edit", arguments=edit) for edit in edits))
    assert note.read_text() == "SOMEONE ELSE's\n"

    for days, kept in ((29, True), (31, False)):
        monkeypatch.setattr(cleaning, "now", lambda days=days: now() + timedelta(days=days))
        await cleaning.clean(works.runtime)
        assert bool((await works(list_hosted_keys, host.agent))[0].logs) == kept


async def test_revoking_a_key_ends_its_running_and_its_waiting_calls(host, works, monkeypatch):
    monkeypatch.setattr(direct, "RENEW_EVERY", timedelta(hours=1))  # or a call may notice by itself first
    await host.serve("shell")
    key, marker = await host.key(allow_changes=True), f"600.{uuid4().int}"
    async with host.client(key) as client:
        running = asyncio.create_task(client.call_tool("shell", {"command": f"sleep {marker}"}))
        waiting = await told_to_wait(client, "assign_task", {"title": "Tidy"})
        await soon(lambda: asyncio.to_thread(is_running, marker))
        await works(revoke_hosted_key, key.id)
        assert not is_running(marker)
        assert (await running).is_error
        assert text_of(await waiting) == "Not run. Its key was revoked."
    await host.nothing_waits()


async def test_a_client_assigns_work_and_reads_it_but_nothing_of_another_project(host, works):
    other = await works(create_project, NewProject(name="Other"))
    foreign = await works(create_task, other.id, NewTask(title="Secret"))
    works.model.then(say("Tidied."))
    async with host.client(await host.key(allow_changes=True)) as client:

        async def read(tool, **arguments):
            return json.loads(text_of(await client.call_tool(tool, arguments)))

        assigning = asyncio.create_task(
            client.call_tool("assign_task", {"title": "Tidy", "description": "Well"})
        )
        await host.approve()
        queued = text_of(await assigning)
        [run], [task] = (await read("run_list"))["runs"], (await read("task_list"))["tasks"]
        assert run["id"] in queued
        await works.until(await works(get_run, run["id"]), "done")
        assert (await read("run_read", id=run["id"]))["summary"] == "Tidied."
        assert "Well" in (await read("task_read", id=task["id"]))["page"]
        for missing in (foreign.id, "t_nothing"):
            assert (
                text_of(await client.call_tool("task_read", {"id": missing}))
                == "This project has no such task."
            )


async def test_a_restart_keeps_keys_and_sessions_and_withdraws_what_waited(server, yard):
    owner, cli = server.owner, partial(asyncio.to_thread, yard)
    assert (await cli("hosted", "tools", "--on", "fs_write", "--on", "fs_glob")).code == 0
    made = await cli("hosted", "create", "Editor", "-C", str(yard.root), "--allow-changes", "--guard", "safe")
    entry = json.loads(made.out)["mcpServers"]["workyard"]
    key = entry["headers"]["Authorization"].removeprefix("Bearer ")

    def asked():
        return asyncio.to_thread(eventually, lambda: owner.ok("GET", "/decisions"))

    async with connected(entry["url"], key, "legacy") as client:
        lost = asyncio.create_task(client.call_tool("fs_write", NOTE))
        [decision] = await asked()
        assert "Outside client “Editor” asks for this, not the agent." in (await cli("decisions")).out
        server.stop(signal.SIGKILL)
        server.start()
        with pytest.raises(MCPError):
            await lost
        eventually(lambda: not owner.ok("GET", "/decisions"))
        assert (await cli("approve", decision["id"])).code == 1
        assert not (yard.root / "note.txt").exists()

        again = asyncio.create_task(client.call_tool("fs_write", NOTE))
        [decision] = await asked()
        assert (await cli("approve", decision["id"])).code == 0
        assert not (await again).is_error
    shown = (await cli("conversations", "show", decision["conversation"])).out
    assert "Not run. Workyard was stopped, so nobody waits for it." in shown
    assert "✓ Write note.txt" in shown
    [listed] = (await cli("hosted", "list", "--json")).json
    assert (await cli("hosted", "revoke", listed["id"])).code == 0
    assert "ended" in (await cli("hosted", "list")).out

    another = (await cli("hosted", "create", "Bot", "--allow-changes", "--guard", "safe", "--json")).json[
        "key"
    ]
    async with connected(entry["url"], another) as client:
        last = asyncio.create_task(client.call_tool("fs_write", {"path": "last.txt", "content": ""}))
        await asked()
        assert await asyncio.to_thread(server.stop) == 0
        assert text_of(await last) == "Not run. Workyard was stopped, so nobody waits for it."
