import pytest

from tests.support.engines import ScriptedEngine, prompts, sent
from tests.support.folders import fill
from tests.support.githost import git
from tests.support.works import soon
from tests.support.yard import is_running
from workyard.conversations.options import Options
from workyard.conversations.talk import ConversationChange, stop_conversation, update_conversation
from workyard.conversations.upkeep import UndoRequest, undo_changes
from workyard.engine import bookends


def said(outcome):
    return [
        part["text"] for reply in outcome.of("model_replied") for part in reply["parts"] if "text" in part
    ]


def test_what_an_engine_says_and_does_becomes_ordinary_events_and_can_be_undone(yard, engine):
    fill(yard.root, {"old": "old\n"})
    plan = [{"content": "Look", "priority": "high", "status": "in_progress"}]
    done = engine.run(
        moves=[
            {"think": "Hm."},
            {"say": "I will "},
            {"say": "look."},
            {"tell": "plan", "entries": plan},
            {"tell": "plan", "entries": plan},
            {"write": "asked", "text": "a\n"},
            {"run": "echo out; rm old; exit 4"},
            {"write": "unasked", "text": "b\n", "asks": False},
            {"tell": "usage_update", "used": 1200, "size": 200_000},
            {"say": "All done."},
        ]
    )
    assert done.code == 0, done.err
    assert said(done) == ["Hm.", "I will look.", "All done."]
    assert [(each["tool"], each["outcome"]) for each in done.results] == [
        ("todos", "ok"),
        ("fs_write", "ok"),
        ("shell", "error"),
        ("fs_write", "ok"),
    ]
    assert done.results[0]["details"]["steps"] == [{"text": "Look", "status": "doing"}]
    assert done.results[2]["text"] == "out\n[Exit code 4.]"
    started = done.of("tool_started")
    assert [each["verdict"]["rule"] for each in started] == ["unasked", "edit", "command", "unasked"]
    assert {each["package"] for each in started} == {"engine:scripted"}

    evidence = done.ending["evidence"]
    assert evidence["commands"] == [{"command": "echo out; rm old; exit 4", "exit_code": 4, "reported": True}]
    assert [each["path"] for each in evidence["changes"]["files"]] == ["asked", "old", "unasked"]
    (usage,) = evidence["usage"]
    assert (usage["model"], usage["input_tokens"], usage["output_tokens"]) == ("scripted", 100, 5)
    assert (done.of("model_replied")[-1]["context_used"], done.of("model_replied")[-1]["context_window"]) == (
        1200,
        200_000,
    )

    assert yard("undo", done.conversation, "--yes").code == 0
    assert [each.name for each in yard.root.iterdir()] == ["old"]


async def test_undo_leaves_the_persons_own_edits_and_the_evidence_names_them(yard, chat):
    fill(yard.root, {"docs/old": "old"})
    unasked = [{"run": f"touch {name}", "asks": False} for name in "ab"]
    edit = {"write": "docs/new", "text": "x", "asks": False}
    moves = [{"borrow": "ask", "question": "Now?"}, unasked[0], {"run": "touch no"}, unasked[1]]
    await chat.start(*moves, {"run": "ls"}, {"stray": "docs/beside"}, edit, guard="safe")
    for mine, answer in (("first", ("answered", "Yes")), ("second", ("denied",))):
        await chat.answer(*answer, meanwhile=(yard.root / mine).touch)
    changes = (await chat.next("turn_ended"))["evidence"]["changes"]
    assert [each["path"] for each in changes["files"]] == ["a", "b", "docs/new"]
    assert changes["uncovered"] == [
        f"{path} (changed outside the engine's calls)" for path in ("docs/beside", "first", "second")
    ]
    await chat.works(undo_changes, chat.id, UndoRequest(apply=True))
    assert sorted(each.name for each in yard.root.rglob("*")) == ["beside", "docs", "first", "old", "second"]


async def test_the_evidence_says_if_a_busy_folder_kept_it_from_looking_for_strays(yard, chat, monkeypatch):
    monkeypatch.setattr(bookends, "PATIENCE_S", 0.01)
    await chat.start({"wait": "cancelled"})
    await chat.next("engine_prompted")
    async with (await chat.works.runtime.kit(chat.id)).computer.snapshots.exclusive():
        await chat.works(stop_conversation, chat.id)
        [uncovered] = (await chat.next("turn_ended"))["evidence"]["changes"]["uncovered"]
    assert uncovered.startswith("whatever changed outside the engine's calls")


def test_changes_made_faster_than_snapshots_are_each_on_their_own_card(yard, engine):
    def done(kind, **call):
        return {
            "tell": "tool_call",
            "toolCallId": kind,
            "title": kind,
            "kind": kind,
            "status": "completed",
        } | call

    command, edit = (
        done("execute", rawInput={"command": "touch ran"}),
        done("edit", rawInput={"path": "edited"}),
    )
    made = [{"stray": "ran"}, {"stray": "edited"}]
    quick = engine.run(moves=[*made, {"at_once": [command, edit]}])
    assert [[each["path"] for each in result["changes"]["files"]] for result in quick.results] == [
        ["ran"],
        ["edited"],
    ]


async def test_stop_ends_the_engine_and_its_command_and_keeps_what_it_changed(yard, chat):
    await chat.start({"say": "Starting."}, {"run": "touch begun; sleep 7351", "asks": False})

    async def begun():
        return (yard.root / "begun").exists()

    await soon(begun)
    await chat.works(stop_conversation, chat.id)
    ending = await chat.next("turn_ended")
    assert (ending["outcome"], await chat.outcomes()) == ("stopped", ["stopped"])
    assert [each["path"] for each in ending["evidence"]["changes"]["files"]] == ["begun"]
    assert not is_running("sleep 7351")
    assert not is_running(str(yard.folder / "engine"))


async def test_a_stopped_command_is_stopped_whatever_the_engine_calls_it(chat):
    call = {"toolCallId": "t", "title": "sleep 60", "kind": "execute"}
    begun, ended = {"tell": "tool_call", "status": "in_progress"}, {"status": "completed"}
    await chat.start(begun | call, {"wait": "cancelled", "then": call | ended})
    await chat.next("model_replied")
    await chat.works(stop_conversation, chat.id)
    await chat.next("turn_ended")
    assert await chat.outcomes() == ["stopped"]


def test_an_engine_that_ignores_the_end_of_its_time_is_killed(engine, monkeypatch):
    monkeypatch.setattr("workyard.engine.acp.exchange.GRACE_SECONDS", 0.1)
    monkeypatch.setattr("workyard.engine.halts._out_of_time", lambda turn, budget: turn.steps > 0)
    moves = [{"use": "Think", "asks": False}, {"wait": "for ever"}]
    spent = engine.run("--max-minutes", 5, moves=moves)
    assert (spent.code, spent.ending["reason"]) == (4, "The turn reached its limit of 5 minutes.")
    assert not is_running(str(engine.yard.folder / "engine"))


@pytest.mark.parametrize("limit", ["--max-tool-calls", "--max-steps"])
def test_a_call_past_the_budget_is_not_allowed(yard, engine, limit):
    spent = engine.run(limit, 2, moves=[{"run": f"touch {name}"} for name in "abc"])
    assert (spent.code, spent.ending["outcome"]) == (4, "budget_spent")
    assert sorted(each.name for each in yard.root.iterdir()) == ["a", "b"]


async def test_a_message_steers_between_two_calls_and_a_queued_one_waits_for_its_turn(yard, chat):
    chat.engine.set(echo=True)
    await chat.start({"run": "until [ -e go ]; do sleep 0.02; done"}, {"run": "touch never"})
    await chat.next("tool_started")
    await chat.send("Afterwards", delivery="queue")
    await chat.send("Change course")
    (yard.root / "go").touch()
    assert [(await chat.next("turn_ended"))["outcome"] for _ in range(2)] == ["done", "done"]
    assert (await chat.outcomes())[0] == "ok"
    assert not (yard.root / "never").exists()
    assert prompts(await chat.events())[1:] == ["Change course", "Afterwards"]
    assert [each["how"] for each in await chat.events("engine_prompted")] == ["new", "same", "resumed"]


async def test_gemini_cli_is_told_again_what_it_drops_with_a_cancelled_prompt(yard, chat):
    chat.engine.set(echo=True, name="gemini-cli")
    chat.engine.on("Second", {"run": "until [ -e go ]; do sleep 0.02; done"}, {"wait": "cancelled"})
    chat.engine.on("Change course", {"say": "Changed."})
    await chat.start({"say": "Done."})
    await chat.next("turn_ended")
    await chat.send("Second")
    await chat.next("tool_started")
    await chat.send("Change course")
    (yard.root / "go").touch()
    await chat.next("turn_ended")
    await chat.send("Third")
    await chat.next("turn_ended")
    _, second, steered, third = prompts(await chat.events())
    assert (second, third) == ("Second", "Third")
    assert steered.startswith("Second\n\nChange course\n\n<workyard>\nYou were interrupted")


async def test_it_is_told_what_to_do_if_the_git_helper_does_not_reach_it(yard, chat):
    git(yard.root, "init")
    await chat.start(approve_commits=True)
    await chat.next("turn_ended")
    [prompted] = await chat.events("engine_prompted")
    assert "The Git helper (git_commit) is in the MCP server workyard. If you do not" in prompted["terms"]


def test_it_is_put_in_its_asking_mode_and_given_the_chosen_model(yard):
    engine = ScriptedEngine(yard, mode="careful")
    engine.set(echo=True)
    [requests] = sent(engine.run("--model", "large").events)
    assert [(each["method"], each.get("value") or each.get("modeId")) for each in requests[2:4]] == [
        ("session/set_config_option", "large"),
        ("session/set_mode", "careful"),
    ]
    unknown = engine.run("--model", "huge")
    assert unknown.code == 1
    assert "could not be chosen from default, small, large" in unknown.ending["reason"]


async def test_a_change_to_safe_puts_it_in_its_safe_mode_at_the_next_call(yard, chat):
    with (yard.home / "engines.toml").open("a") as entry:
        entry.write('\nmode = "free"\nsafe_mode = "asking"')
    chat.engine.set(echo=True)
    await chat.start({"run": "until [ -e go ]; do sleep 0.02; done"}, {"wait": "cancelled"})
    await chat.next("tool_started")
    await chat.works(update_conversation, chat.id, ConversationChange(options=Options(guard="safe")))
    (yard.root / "go").touch()
    assert (await chat.next("turn_ended"))["outcome"] == "done"
    assert [requests[-2]["modeId"] for requests in sent(await chat.events())] == ["free", "asking"]


async def test_a_change_to_safe_starts_it_anew_with_its_safe_variables(yard, chat):
    with (yard.home / "engines.toml").open("a") as entry:
        entry.write('\nvariables.TRUST = "yes"\nsafe_variables.TRUST = "no"')
    chat.engine.on("Go on", {"run": "echo $TRUST", "asks": False})
    await chat.start({"run": "until [ -e go ]; do sleep 0.02; done; echo $TRUST"}, {"wait": "cancelled"})
    await chat.next("tool_started")
    await chat.works(update_conversation, chat.id, ConversationChange(options=Options(guard="safe")))
    (yard.root / "go").touch()
    assert (await chat.next("turn_ended"))["outcome"] == "done"
    assert [each["text"].split()[0] for each in await chat.events("tool_finished")] == ["yes", "no"]


@pytest.mark.parametrize(("guard", "trust"), [("balanced", "no"), ("auto", "yes")])
async def test_unconfined_it_is_set_up_as_safe_wherever_commands_are_asked_about(yard, chat, guard, trust):
    with (yard.home / "engines.toml").open("a") as entry:
        entry.write('\nvariables.TRUST = "yes"\nsafe_variables.TRUST = "no"')
    await chat.start({"run": "echo $TRUST", "asks": False}, guard=guard, access_profile="unconfined")
    await chat.next("turn_ended")
    assert (await chat.events("tool_finished"))[0]["text"].split()[0] == trust


def test_a_model_can_take_over_from_an_engine_whose_calls_overlapped(yard, engine):
    def tell(kind, call, status):
        return {"tell": kind, "toolCallId": call, "title": call, "status": status}

    moves = [tell("tool_call", "a", "in_progress"), tell("tool_call", "b", "in_progress")]
    moves += [tell("tool_call_update", "b", "completed"), tell("tool_call", "c", "in_progress")]
    moves += [tell("tool_call_update", "a", "failed"), {"say": "Enough."}]
    first = engine.run(moves=moves)
    assert first.outcomes == ["ok", "error", "interrupted"]
    own = ["--model", "scripted", "--base-url", yard.model.url]
    assert yard.run("--continue", first.conversation, *own, prompt="Go on").code == 0
    assert len(yard.model.requests) == 1
