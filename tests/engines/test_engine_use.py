from datetime import timedelta
from types import SimpleNamespace

import pytest

from tests.support.engines import ScriptedEngine
from tests.support.works import soon
from tests.support.yard import of_type
from workyard.agents.roster import list_agents
from workyard.computer.engines.terms import Offering
from workyard.computer.remote.report import AllowedFolder
from workyard.conversations.composing.messages import NewMessage
from workyard.conversations.decisions import DecisionAnswer, answer_decision
from workyard.conversations.options import Options
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.talk import send_message
from workyard.engines.checking import EngineCheck, check_engine
from workyard.engines.listing import list_engines, named, status_on
from workyard.engines.records import note_offering
from workyard.engines.signing import EngineSignIn, sign_in_to_engine, sign_out_of_engine
from workyard.errors import InvalidInput, NotFound
from workyard.store.schema import now
from workyard.values.content import UsageWindow
from workyard.values.terms import ModelChoice
from workyard.workflows.keeping import create_workflow
from workyard.workflows.proposing import NewWorkflow
from workyard.workflows.starting import run_workflow

SCRIPTED = ModelChoice(engine="scripted", name="default")


async def test_a_member_runs_on_their_own_sign_in_and_never_on_the_operators(signed_in, works):
    member = await works.person("member")
    signed_in.on("Do it", {"run": "cat ~/.scripted/auth.json"})
    assert (await works(status_on, "scripted", "server")).signed_in == "borrowed"
    with pytest.raises(InvalidInput, match=r"not signed in\. Run `workyard engines sign-in scripted`"):
        await works.assign(by=member, model=SCRIPTED)

    own = EngineSignIn(files={".scripted/auth.json": "member-canary"})
    assert (await works(sign_in_to_engine, "scripted", own, by=member)).state == "ready"
    assert not any(b"member-canary" in file.read_bytes() for file in works.yard.home.glob("state/*.db*"))
    run = await works.finish(by=member, model=SCRIPTED)
    [result] = of_type([each.model_dump() for each in await works.runtime.log.read(run.id)], "tool_finished")
    assert result["text"].startswith("member-canary")
    assert (await works(status_on, "scripted", "server", by=member)).models
    assert (await works(status_on, "scripted", "server")).models is None

    gone = await works(sign_out_of_engine, "scripted", by=member)
    assert (gone.state, gone.models) == ("signed_out", None)
    assert not (works.yard.home / "work/engines/member/scripted").exists()


async def test_a_members_message_does_not_steer_the_operators_turn_but_waits_for_its_own(signed_in, works):
    member = await works.person("admin")
    signed_in.on("Do it", {"run": "touch made"})
    [agent] = await works(list_agents, works.project)
    new = NewConversation(text="Do it", options=Options(engine="scripted", guard="safe"))
    chat = (await works(start_conversation, agent.id, new)).id

    async def logged(kind, count):
        events = of_type([each.model_dump() for each in await works.runtime.log.read(chat)], kind)
        return events[count - 1 :] and events

    [asked] = await soon(lambda: logged("decision_requested", 1))
    await works(send_message, chat, NewMessage(text="Do mine"), by=member)
    await works(answer_decision, asked["decision"], DecisionAnswer(answer="approved"))
    theirs, members = await soon(lambda: logged("turn_ended", 2))
    assert (theirs["outcome"], members["outcome"]) == ("done", "failed")
    assert "You are not signed in" in members["reason"]
    assert not await logged("turn_steered", 1)


async def test_a_viewer_has_no_engines(signed_in, works):
    viewer = await works.person("viewer")
    assert await works(list_engines, by=viewer) == []
    with pytest.raises(NotFound):
        await works(sign_in_to_engine, "codex", EngineSignIn(key="sk-1"), by=viewer)
    with pytest.raises(NotFound):
        await works(check_engine, "scripted", EngineCheck(), by=viewer)


async def test_a_check_learns_models_and_usage_and_a_window_is_shown_until_it_resets(signed_in, works):
    checked = await works(check_engine, "scripted", EngineCheck())
    assert [model.id for model in checked.models] == ["small", "large"]
    assert [*works.yard.home.glob("work/runs/*"), *works.yard.home.glob("work/conversations/*")] == []

    days = {"Week": 1, "Over": -1}
    usage = [
        UsageWindow(name=n, minutes=None, used=1, resets_at=now() + timedelta(d)) for n, d in days.items()
    ]
    key = works.operator.person, "server", "scripted"
    await works.runtime.database.write(lambda db: note_offering(db, *key, Offering(usage=usage)))
    later = await works(status_on, "scripted", "server")
    assert [(window.name, window.used) for window in later.usage] == [("5-hour limit", 0.4), ("Week", 1)]
    assert later.models == checked.models


def test_a_session_that_fails_to_open_is_asked_for_once_more(yard):
    engine = ScriptedEngine(yard)
    busy = {"fail": -32603, "message": "Busy"}
    engine.set(slips={"session/new": busy, "session/load": busy})
    again = engine.run("--continue", engine.run().conversation)
    assert (again.code, again.of("engine_prompted")[-1]["how"]) == (0, "resumed")


async def test_a_run_goes_to_the_paired_computer_that_is_signed_in_and_waits_while_that_is_offline(
    engine, works, laptop
):
    async def listed():
        found = named(await works(list_engines, by=ada), "scripted")
        return found.ready_on, found.computers[1]

    async def told(**allowed):
        async def heard():
            return (await laptop.known()).report.checkouts == allowed["checkouts"]

        laptop.tell(**allowed)
        await soon(heard)

    ada, there = laptop.owner, SimpleNamespace(folder=laptop.home.parent, home=laptop.data)
    theirs = ScriptedEngine(there, sign_in=["auth.json"])
    with (laptop.data / "engines.toml").open("a") as entry:
        entry.write('\nsafe_variables.GUARDED = "guarded"')
    theirs.on("Ask first", {"run": "echo $GUARDED", "asks": False})
    theirs.on("Do it", {"write": "new", "text": "x", "asks": False}, {"run": "cp ~/auth.json seen"})
    assert (await listed())[1].fix.endswith(f"`workyard engines sign-in scripted --computer {laptop.id}`.")
    (laptop.home / "auth.json").write_text("the laptop's")
    await told(folders=(AllowedFolder(path=str(laptop.folder), run=True),), checkouts=False)
    assert (await works(check_engine, "scripted", EngineCheck(), by=ada)).usage
    await told(checkouts=True)
    run = await laptop.until(await works.assign(model=SCRIPTED, by=ada), "done")
    assert ((await listed())[0], run.computer.id) == (laptop.id, laptop.id)
    results = [each for each in await works.runtime.log.read(run.id) if each.type == "tool_finished"]
    assert [each.changes.files[0].path for each in results] == ["new", "seen"]
    assert [file.read_text() for file in laptop.data.glob("work/runs/*/seen")] == ["the laptop's"]
    safe = await laptop.until(await works.assign("Ask first", model=SCRIPTED, mode="ask", by=ada), "done")
    [result] = [each for each in await works.runtime.log.read(safe.id) if each.type == "tool_finished"]
    assert result.text.startswith("guarded")

    daily = NewWorkflow(name="Daily", instructions="Do it", trigger={"kind": "webhook"}, model=SCRIPTED)
    draft = await works(create_workflow, works.project, daily, by=ada)
    with pytest.raises(InvalidInput, match="no workflow runs on a paired"):
        await works(run_workflow, draft.id)

    (laptop.data / "engines.toml").write_text("[")
    _, broken = await listed()
    assert (broken.state, "engines.toml is not valid TOML" in broken.fix) == ("unavailable", True)

    await laptop.lapse()
    ready_on, away = await listed()
    assert (ready_on, away.online, away.state) == (None, False, "ready")
    assert (await works.assign(model=SCRIPTED, by=ada)).status == "queued"
    assert all(len(each.computers) == 1 for each in await works(list_engines))
