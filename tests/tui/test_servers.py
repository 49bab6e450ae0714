import asyncio
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from typer.testing import CliRunner

from tests.support.long_log import long_conversation
from tests.support.scripted import call, hang, say
from tests.support.server import Server
from tests.support.yard import WORKYARD, eventually
from workyard.cli.main import app


async def test_a_conversation_goes_on_in_a_server_that_starts_and_here_again_when_it_dies(yard, tui):
    script = [say("Alone"), say("From the browser"), say("Half") + hang(), say("Recovered")]
    with yard.spawn("--version") as first:  # the process that forks the rest cannot start under Textual
        first.wait()
    with ExitStack() as stack:
        async with tui(*script) as person:
            await person.says("Go", "Alone", "Done · turn 1")
            server = await asyncio.to_thread(stack.enter_context, Server(yard))
            await person.until(lambda: not person.session.api.api.in_process)
            messages = f"/conversations/{person.session.conversation.id}/messages"
            await asyncio.to_thread(lambda: server.owner.ok("POST", messages, {"text": "And now?"}))
            await person.sees("> And now?", "From the browser", "Done · turn 2")
            await person.says("More", "Half")

            await asyncio.to_thread(server.stop, signal.SIGKILL)
            await person.sees("This turn was cut off", but_not=["Half"])
            await person.says("", "Recovered", "Done · turn 3")


async def test_a_long_conversation_on_another_machine_opens_at_its_end_and_scrolls_back(
    yard, server, tui, monkeypatch
):
    monkeypatch.setattr("workyard.tui.session.PAGE_EVENTS", 30)
    conversation, turns = await asyncio.to_thread(long_conversation, server, 200)
    created = await asyncio.to_thread(yard, "tokens", "create", "laptop", "--json")
    yard.env["WORKYARD_TOKEN"] = created.json["token"]
    async with tui(opening=conversation, server=server.url) as person:
        await person.sees(f"Done · turn {turns}", "WORKSPACE")
        assert person.session.opened.events[0].seq > 50  # it reads ahead by two screens, some 90 events

        def at_the_start():
            person.burst("", "pageup", "pageup")
            return "> Go\n" in person.screen

        await person.until(at_the_start)
        seqs = [event.seq for event in person.session.opened.events]
        assert seqs == [*range(1, person.session.conversation.seq + 1)]


def test_a_person_works_in_tmux_at_80_by_24(yard):
    yard.model.then(
        call("fs_write", path="notes.md", content="hello\n"), say("It is **written**. \x1b]0;owned\x07")
    )
    del yard.env["COLUMNS"]
    yard.env["VISUAL"] = "sed -i s/nots/notes/"
    with tempfile.TemporaryDirectory() as short:  # a socket's address cannot be long

        def tmux(*arguments):
            command = ["tmux", "-u", "-f", "/dev/null", "-S", Path(short, "socket"), *arguments]
            options = {"env": yard.environ, "cwd": yard.root, "stdin": subprocess.DEVNULL}
            return subprocess.run(
                command, capture_output=True, encoding="utf-8", check=True, **options
            ).stdout

        def sees(*texts):
            return eventually(
                lambda: (screen := tmux("capture-pane", "-p")) and all(t in screen for t in texts) and screen
            )

        then_wait = '"$@"; echo "exit $?"; read line'
        tmux(
            "new-session",
            "-d",
            "-x80",
            "-y24",
            "sh",
            "-c",
            then_wait,
            "sh",
            *WORKYARD,
            "tui",
            "--guard",
            "safe",
        )
        try:
            rows = sees("project  WORKSPACE", "safe · scripted", "What should be done?").splitlines()
            assert [number for number, row in enumerate(rows, 1) if "WORKSPACE" in row] == [24]
            tmux("send-keys", "Write the nots", "C-g")
            sees("> Write the notes")
            tmux("send-keys", "Enter")
            sees("Create", "+hello", "y allow")
            tmux("send-keys", "y")
            sees(r"It is written. \x1b]0;owned\x07", "Done · turn 1", "Reply ·")
            assert "owned" not in tmux("display-message", "-p", "#{pane_title}")
            tmux("send-keys", "C-d")
            sees("To come back: workyard tui --continue c_", "exit 0")
        finally:
            tmux("kill-server")
    assert (yard.root / "notes.md").read_text() == "hello\n"


def test_with_no_terminal_it_says_what_to_use_instead(yard):
    with yard.spawn("tui") as child:
        assert "use `workyard run`" in child.stderr.read()
    assert child.wait() == 2


def test_a_locale_that_is_not_utf8_is_refused(yard, monkeypatch):
    monkeypatch.setattr("os.isatty", lambda _: True)
    refused = CliRunner("latin-1").invoke(app, ["tui"], env=yard.env)
    assert (refused.exit_code, "needs UTF-8" in refused.stderr) == (2, True)
