import asyncio
import json
import shutil
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path

import pytest
from pydantic import ValidationError

from tests.support.scripted import call, calls, say
from tests.support.works import soon
from tests.support.yard import PATIENCE_S
from workyard.agents.roster import list_agents
from workyard.conversations.composing.messages import NewMessage
from workyard.conversations.decisions import DecisionAnswer, answer_decision
from workyard.conversations.listing import get_conversation
from workyard.conversations.sharing import invite_to_conversation, remove_from_conversation
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.stream import ArtifactChanged, notices
from workyard.conversations.talk import send_message
from workyard.errors import NotFound
from workyard.events import DecisionRequested, ToolFinished, TurnEnded
from workyard.surfaces.serving import fetch_served
from workyard.surfaces.showing import SurfaceReport, get_artifact, report_surfaces, withdraw_surfaces
from workyard.values.details import Opening

LIST = call("surface_list_open")
NO_HOST = {"interactive": False, "active": None, "open": []}


@asynccontextmanager
async def tab(works, by=None):
    """The stream of a browser tab that calls itself `tab`."""
    async with aclosing(notices(works.runtime, by or works.operator, {}, host="tab")) as stream:
        await anext(stream)
        yield stream


async def start(works, *script, by=None, **fields):
    works.model.then(*script)
    [agent] = await works(list_agents, works.project)
    return await works(start_conversation, agent.id, NewConversation(text="Go", **fields), by=by)


async def logged(works, chat, kind, count=1):
    async def found():
        events = [event for event in await works.runtime.log.read(chat.id) if isinstance(event, kind)]
        return len(events) >= count and events

    return await soon(found)


async def turn(works, chat, *script):
    """The results of a further turn's calls."""
    ended = await logged(works, chat, TurnEnded)
    works.model.then(*script, say("Done."))
    await works(send_message, chat.id, NewMessage(text="Again"))
    await logged(works, chat, TurnEnded, len(ended) + 1)
    events = await works.runtime.log.read(chat.id, ended[-1].seq)
    return [event for event in events if isinstance(event, ToolFinished)]


async def report(works, chat, *paths, by=None):
    body = SurfaceReport(workspace=chat.workspace, conversation=chat.id, active=paths[0], open=paths)
    await works(report_surfaces, "tab", body, by=by)


async def test_the_same_turn_leaves_the_same_files_with_and_without_a_host(works, tmp_path):
    script = [
        call("skill", name="canvas"),
        call("fs_write", path="deck.canvas/1.svg", content="<svg/>"),
        calls(call("surface_open", path="/deck.canvas/"), LIST),
        call("fs_write", path="deck.canvas/2.svg", content="<svg></svg>"),
        say("Done."),
    ]
    results, files = {}, {}
    async with tab(works):
        for host in ("tab", None):
            (folder := tmp_path / f"with {host}").mkdir()
            chat = await start(works, *script, folder=str(folder), surface_host=host)
            await logged(works, chat, TurnEnded)
            results[host] = {event.tool: event for event in await logged(works, chat, ToolFinished)}
            files[host] = {
                file.relative_to(folder): file.is_dir() or file.read_bytes() for file in folder.rglob("*")
            }

    assert files["tab"] == files[None]
    assert len(files[None]) == 3
    seen, unseen = results["tab"]["surface_open"], results[None]["surface_open"]
    assert json.loads(seen.text) == {"path": "/deck.canvas/", "requested": True, "reason": "requested"}
    assert json.loads(unseen.text) == {
        "path": "/deck.canvas/",
        "requested": False,
        "reason": "not_interactive",
    }
    assert (seen.details, seen.span) == (Opening(path="deck.canvas"), None)
    assert (unseen.outcome, unseen.details) == ("ok", None)
    assert json.loads(results["tab"]["surface_list_open"].text) == NO_HOST | {"interactive": True}
    assert json.loads(results[None]["surface_list_open"].text) == NO_HOST
    assert ".canvas.json" in results[None]["skill"].text
    assert "show its main artifact" in works.model.requests[0].system


async def test_the_list_stays_as_the_turn_found_it_even_once_the_log_is_read_afresh(works):
    chat = await start(works, say("Hello."), options={"guard": "safe"})
    await logged(works, chat, TurnEnded)
    async with tab(works):
        await report(works, chat, 'a "b".md', "c.md")
        works.model.then(LIST, call("ask", question="Go on?"), LIST, say("Done."))
        await works(send_message, chat.id, NewMessage(text="Again"))
        [asked] = await logged(works, chat, DecisionRequested)
        await report(works, chat, "other.md")

        async def at_rest():
            return not (await works(get_conversation, chat.id)).advancing

        await soon(at_rest)
        await works.runtime.dismiss(chat.id)
        await works(answer_decision, asked.decision, DecisionAnswer(answer="answered", text="Yes"))
        before, _, after = await logged(works, chat, ToolFinished, 3)
        await logged(works, chat, TurnEnded, 2)
        opens = (call("surface_open", path=path) for path in ("../a.md", f"{chat.root}/a.md"))
        [later, outside, whole] = await turn(works, chat, LIST, *opens)

    assert whole.details == Opening(path="a.md")
    frozen = {"interactive": True, "active": 'a "b".md', "open": ['a "b".md', "c.md"]}
    assert json.loads(before.text) == json.loads(after.text) == frozen
    assert json.loads(later.text)["open"] == ["other.md"]
    assert (outside.outcome, outside.text) == ("error", "../a.md leads out of the workspace.")
    with pytest.raises(ValidationError):
        await report(works, chat, *map(str, range(51)))


async def test_only_an_open_tab_of_the_turns_author_is_a_host(works, monkeypatch):
    monkeypatch.setattr("workyard.conversations.hosts.GRACE_SECONDS", 0)
    chat, admin = await start(works, say("Hello.")), await works.person("admin")

    async def is_interactive():
        [listed] = await turn(works, chat, LIST)
        return json.loads(listed.text)["interactive"]

    async with tab(works, admin):
        await works(report_surfaces, "tab", SurfaceReport(workspace=chat.workspace, conversation=chat.id))
        works.runtime.hosts.assign((admin.person, "tab"), chat.workspace, chat.id)
        assert not await is_interactive()
    async with tab(works):
        await report(works, chat, "a.md")
        await works(withdraw_surfaces, "tab")
        assert not await is_interactive()
        await report(works, chat, "a.md")
        assert await is_interactive()
    assert not await is_interactive()


async def test_a_tab_that_shows_another_workspace_beside_the_chat_is_still_its_host(works, tmp_path):
    (folder := tmp_path / "other").mkdir()
    other = await start(works, say("Hello."), folder=str(folder))
    await logged(works, other, TurnEnded)
    chat = await start(works, say("Hello."))
    async with tab(works):
        shown = SurfaceReport(workspace=other.workspace, conversation=chat.id, active="a.md", open=["a.md"])
        await works(report_surfaces, "tab", shown)
        [listed] = await turn(works, chat, LIST)
    assert json.loads(listed.text) == NO_HOST | {"interactive": True}


async def test_open_artifacts_follow_their_files_in_the_middle_of_a_command(works):
    chat = await start(works, say("Hello."))
    root = Path(chat.root)
    await logged(works, chat, TurnEnded)

    async def heard(path):
        async with asyncio.timeout(PATIENCE_S):
            while await anext(stream) != ArtifactChanged(workspace=chat.workspace, path=path):
                pass

    async def until_it_has(count):
        while True:
            await heard("out/a.canvas")
            with suppress(NotFound):
                if len((await works(get_artifact, chat.workspace, "out/a.canvas")).canvas.documents) == count:
                    return

    async with tab(works) as stream:
        await report(works, chat, "out/a.canvas")
        await heard("out/a.canvas")
        command = "mkdir -p out/a.canvas; echo >out/a.canvas/1.svg; until [ -e go ]; do sleep 0.05; done"
        working = asyncio.create_task(turn(works, chat, call("shell", command=command)))
        await until_it_has(1)
        assert not working.done()
        (root / "go").write_text("")
        await working

        shutil.copytree(root / "out", root / "new")
        (root / "go").rename(root / "new/a.canvas/2.svg")
        (root / "out").rename(root / "old")
        (root / "new").rename(root / "out")
        await until_it_has(2)


async def test_someone_invited_to_a_chat_sees_its_artifacts_for_that_long(works):
    admin, guest = await works.person("admin"), await works.person("member")
    viewer = await works.person("viewer")
    chat = await start(
        works, say("Hello."), by=admin, options={"model": "scripted", "base_url": works.model.url}
    )
    await logged(works, chat, TurnEnded)
    Path(chat.root, "a.svg").write_text("<svg/>")
    for invited in (guest, viewer):
        await works(invite_to_conversation, chat.id, invited.person, by=admin)

    token = (await works(get_artifact, chat.workspace, "a.svg", by=guest)).url.split("/")[2]
    assert (await fetch_served(works.runtime, token, "a.svg")).content == b"<svg/>"
    await works(remove_from_conversation, chat.id, guest.person, by=admin)
    with pytest.raises(NotFound):
        await fetch_served(works.runtime, token, "a.svg")
    for refused in (guest, viewer):
        with pytest.raises(NotFound):
            await works(get_artifact, chat.workspace, "a.svg", by=refused)
        with pytest.raises(NotFound):
            await report(works, chat, "a.svg", by=refused)
