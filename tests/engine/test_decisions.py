from concurrent.futures import ThreadPoolExecutor
from subprocess import run

import pytest

from tests.support.folders import fill
from tests.support.scripted import call, calls
from tests.support.yard import WORKYARD

APPEND = call("shell", command="echo x >> count")


def test_an_approval_runs_the_call_that_was_shown_and_only_once(yard):
    waiting = yard.run("--guard", "safe", script=[APPEND, APPEND])
    (listed,) = yard("decisions", "--json").json
    assert (waiting.code, listed["subject"]["command"]) == (3, "echo x >> count")
    assert listed["verdict"]["reason"]
    assert yard.resume(waiting.conversation).code == 3
    assert not (yard.root / "count").exists()

    assert yard("approve", listed["id"]).code == 0
    again = yard.resume(waiting.conversation)
    assert (again.code, again.outcomes) == (3, ["ok"])
    assert (yard.root / "count").read_text() == "x\n"


def test_a_denial_reaches_the_model_with_its_reason(yard):
    waiting = yard.run("--guard", "safe", script=[APPEND])
    yard("deny", waiting.decision["decision"], "--reason", "Not on a Friday")
    assert yard.resume(waiting.conversation).outcomes == ["denied"]
    assert yard.model.requests[-1].results == ["The person denied this call: Not on a Friday"]
    assert not (yard.root / "count").exists()


def test_the_first_answer_wins(yard):
    waiting = yard.run("--guard", "safe", script=[APPEND])

    def answer(verb):
        return run([*WORKYARD, verb, waiting.decision["decision"]], env=yard.environ, capture_output=True)

    with ThreadPoolExecutor() as pool:
        answers = list(pool.map(answer, ["approve", "deny", "approve"]))
    assert sorted(answer.returncode for answer in answers) == [0, 1, 1]
    assert all(b"was already" in answer.stderr for answer in answers if answer.returncode)
    assert len(yard.log(waiting.conversation).of("decision_answered")) == 1


@pytest.mark.parametrize("flags", [[], ["--always"]])
def test_an_approved_edit_is_asked_again_if_the_file_has_changed(yard, flags):
    fill(yard.root, {"f": "a\nb\n"})
    script = [call("fs_read", path="f"), call("fs_write", path="f", content="c\n")]
    first = yard.run("--guard", "safe", script=script)
    yard("approve", first.decision["decision"], *flags)
    fill(yard.root, {"f": "a\nb\nmine\n"})

    second = yard.resume(first.conversation)
    assert second.code == 3
    assert "-mine" in second.decision["subject"]["change"]["diff"]
    assert (yard.root / "f").read_text() == "a\nb\nmine\n"

    yard("approve", second.decision["decision"])
    assert yard.resume(first.conversation).code == 0
    assert (yard.root / "f").read_text() == "c\n"


def test_an_approved_write_is_asked_again_if_its_link_now_leads_elsewhere(yard):
    (yard.root / "link").symlink_to("one")
    first = yard.run("--guard", "safe", script=[call("fs_write", path="link", content="x")])
    yard("approve", first.decision["decision"])
    (yard.root / "link").unlink()
    (yard.root / "link").symlink_to("two")

    assert yard.resume(first.conversation).decision["subject"]["path"] == str(yard.root / "two")


def test_an_approval_given_for_the_sandbox_does_not_hold_without_it(yard):
    waiting = yard.run("--guard", "safe", script=[APPEND])
    yard("approve", waiting.decision["decision"])
    yard.env["WORKYARD_SANDBOX"] = "none"
    assert yard.resume(waiting.conversation).decision["verdict"]["rule"] == "no-sandbox"


def test_an_approval_shows_all_of_a_long_change(yard):
    content = "x" * 5_000 + "HIDDEN\n" + "line\n" * 9_000 + "LAST\n"
    diff = yard.run("--guard", "safe", script=[call("fs_write", path="f", content=content)]).decision[
        "subject"
    ]
    assert "HIDDEN" in diff["change"]["diff"]
    assert "+LAST" in diff["change"]["diff"]


def test_always_generalises_within_one_workspace_until_it_is_removed(yard):
    waiting = yard.run("--guard", "safe", script=[call("shell", command="touch a")])
    yard("approve", waiting.decision["decision"], "--always")
    yard.resume(waiting.conversation)
    (rule,) = yard("rules", "list", "--json").json
    assert rule["pattern"] == "touch *"

    allowed = yard.run("--guard", "safe", script=[call("shell", command="touch b")])
    assert allowed.of("tool_started")[0]["verdict"]["layer"] == "always"
    (yard.folder / "other").mkdir()
    assert (
        yard.run(
            "--guard", "safe", "-C", yard.folder / "other", script=[call("shell", command="touch c")]
        ).code
        == 3
    )
    yard("rules", "remove", rule["id"])
    assert yard.run("--guard", "safe", script=[call("shell", command="touch d")]).code == 3


@pytest.mark.parametrize(
    "command", ["git status && touch m", "X=$(touch m) git status", "git status > m", "sh -c 'touch m'"]
)
def test_a_rule_for_git_lets_nothing_else_through(yard, command):
    assert yard("rules", "add", "git *", "-C", yard.root).code == 0
    waiting = yard.run(
        "--guard", "safe", script=[call("shell", command="git init -q"), call("shell", command=command)]
    )
    assert (waiting.outcomes, waiting.decision["subject"]["command"]) == (["ok"], command)
    assert not (yard.root / "m").exists()


def test_a_question_waits_for_its_answer(yard):
    waiting = yard.run(
        "--guard", "auto", script=[call("ask", question="Which?", options=["A", "B"], recommended="B")]
    )
    question = waiting.decision["decision"]
    assert (waiting.code, yard("approve", question).code, yard("answer", question, " ").code) == (3, 2, 2)

    yard("answer", question, "Neither")
    assert yard.resume(waiting.conversation).code == 0
    assert yard.model.requests[-1].results == ["The person answered: Neither"]


def test_a_looser_guard_lets_a_waiting_call_run(yard):
    waiting = yard.run("--guard", "safe", script=[APPEND])
    yard("conversations", "set", waiting.conversation, "--guard", "balanced")
    assert yard.resume(waiting.conversation).outcomes == ["ok"]
    assert "expired" in yard("approve", waiting.decision["decision"]).err


def test_a_new_message_sets_waiting_calls_aside(yard):
    waiting = yard.run("--guard", "safe", script=[calls(APPEND, APPEND)])
    steered = yard.run("--continue", waiting.conversation, prompt="Never mind")
    assert (steered.code, steered.outcomes) == (0, ["skipped", "skipped"])
    assert yard.model.requests[-1].text.endswith("Never mind")
    assert yard("decisions", "--json").json == []


def test_with_no_sandbox_nothing_pretends(yard):
    yard.env["WORKYARD_SANDBOX"] = "none"
    waiting = yard.run(script=[call("shell", command="ls")])
    types = [event["type"] for event in waiting.events]
    assert waiting.code == 3
    assert waiting.of("sandbox_reported")[0]["enforcement"]["diagnostics"]
    assert types.index("sandbox_reported") < types.index("turn_started")

    assert yard.run("--guard", "auto", script=[APPEND]).outcomes == ["refused"]
    assert yard.run("--guard", "auto", "--access", "unconfined", script=[APPEND]).outcomes == ["ok"]
