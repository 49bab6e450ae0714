from contextlib import ExitStack

import pytest

from tests.support.keyboard import at_a_terminal
from tests.support.scripted import call, hang, say
from workyard.display.markdown import split_settled


@pytest.fixture
def terminal(yard):
    def start(*flags, script, **variables):
        yard.model.then(*script)
        return started.enter_context(at_a_terminal(yard, "run", "Go", *flags, **variables))

    with ExitStack() as started:
        yield start


def test_approvals_and_questions_are_asked_at_the_terminal(yard, terminal):
    script = [
        call("fs_write", path="f", content="new line\n"),
        call("shell", command="touch g"),
        call("ask", question="Which?", options=["Left", "Right"]),
    ]
    child = terminal("--guard", "safe", script=script)
    child.expect_exact("\x1b[32m+new line")
    for prompt, typed in [("Allow?", "what"), ("Allow?", "y"), ("Allow?", "n too risky"), ("A number", "2")]:
        child.expect_exact(prompt)
        child.sendline(typed)

    assert child.exit_code() == 0
    assert [result.split(": ")[-1] for result in yard.model.requests[-1].results[1:]] == [
        "too risky",
        "Right",
    ]
    assert [path.name for path in yard.root.iterdir()] == ["f"]


def test_a_reply_is_streamed_and_ctrl_c_keeps_what_was_shown(yard, terminal):
    child = terminal(script=[say("A **bold** start, List<T>") + hang()])
    child.expect_exact("\x1b[1mbold")
    child.expect_exact("List<T>")
    child.sendintr()

    assert child.exit_code() == 130
    (reply,) = yard.log(yard("conversations", "list", "--json").json[0]["id"]).of("model_replied")
    assert (reply["finish"], reply["parts"][0]["text"]) == ("stopped", "A **bold** start, List<T>")


def test_a_prompt_gives_way_to_an_answer_from_elsewhere_and_to_ctrl_c(yard, terminal):
    child = terminal(
        "--guard", "safe", script=[call("shell", command=f"touch {name}") for name in "ab"], NO_COLOR="1"
    )
    child.expect_exact("Allow?")
    yard("approve", yard("decisions", "--json").json[0]["id"])
    child.expect_exact("Allow?")
    assert "\x1b[32m" not in child.before
    child.sendintr()

    assert child.exit_code() == 130
    assert [path.name for path in yard.root.iterdir()] == ["a"]


def test_a_running_command_waits_while_its_host_is_asked_about(yard, terminal):
    child = terminal(script=[call("shell", command="curl -sS http://docs.example/")])
    child.expect_exact("Connect to docs.example, port 80")
    child.expect_exact("Allow?")
    child.sendline("no")

    assert child.exit_code() == 0
    assert "The person denied docs.example" in yard.model.requests[-1].results[0]


@pytest.mark.parametrize(
    ("text", "settled"),
    [("One\n\nTwo\nThr", "One\n"), ("```\na\n\nb\n", ""), ("- a\n\n- b\n", ""), ("Title\n=", ""), ("", "")],
)
def test_only_blocks_that_cannot_change_are_printed_for_good(text, settled):
    assert split_settled(text)[0] == settled


def test_a_command_of_two_lines_is_not_shown_as_a_command_of_one(yard):
    yard.model.then(call("shell", command="echo one\necho two\n"), say("Done."))
    assert yard("run", "Go", "-C", yard.root).out.count("echo one ↵ echo two\n") == 2
