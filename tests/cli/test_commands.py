import re
import shlex
import subprocess
import sys
from itertools import takewhile

from typer.main import get_command
from typer.testing import CliRunner

from tests.support.folders import fill
from tests.support.keyboard import with_stdin
from tests.support.scripted import call, fail, say
from tests.support.yard import WORKYARD
from workyard.cli.main import app


def test_help_loads_no_heavy_library():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *WORKYARD[1:], "run", "--help"], capture_output=True
    )
    assert result.returncode == 0
    assert not re.search(rb"\| +(workyard.values|sqlalchemy|rich|asyncio)\b", result.stderr)


def test_every_command_has_json_and_one_with_flags_has_examples_that_parse():
    def below(command):
        return [command, *(c for each in getattr(command, "commands", {}).values() for c in below(each))]

    root = get_command(app)
    leaves = [command for command in below(root) if not hasattr(command, "commands")]
    assert [c.name for c in leaves if not any("--json" in p.opts for p in c.params)] == []
    usual = ("json", "yes", "server", "project")
    assert [
        c.help for c in leaves if sum(p.name not in usual for p in c.params) > 1 and "\b" not in c.help
    ] == []

    examples = re.findall(r"^  .*(?<!/)workyard (.*)", "\n".join(c.help for c in below(root)), re.MULTILINE)
    assert len(examples) > 100
    for example in examples:
        command, words = root, shlex.split(example.removesuffix(")").removesuffix(')"'), comments=True)
        words = [*takewhile(lambda word: word not in ("<", ">", "|", "&&"), words)]
        while words and words[0] in getattr(command, "commands", {}):
            command = command.commands[words.pop(0)]
        assert command is not root, example
        command.make_context(example, words)


def test_with_no_model_it_says_exactly_how_to_set_one_up(yard):
    yard.env |= {"WORKYARD_MODEL": None, "WORKYARD_BASE_URL": None}
    refused = yard.run()
    assert (refused.code, refused.out) == (2, "")
    assert "export WORKYARD_MODEL=anthropic:" in refused.err


def test_wrong_usage_names_its_cause_and_stores_nothing(yard):
    for flags, told in [
        (["-C", "/no/such/folder"], "no folder /no/such/folder"),
        (["--add-dir", "/no/such/folder"], "no folder /no/such/folder"),
        (["--guard", "reckless"], "safe"),
        (["--max-steps", "0"], "--max-steps"),
        (["--max-minutes", "nan"], "--max-minutes"),
        (["--agent", "nobody"], "This project has: assistant"),
        (["--env", "TOKEN=hunter2"], "only a variable's name"),
        (["--env", "NOT_SET_ANYWHERE"], "no such variable"),
        (["--allow-host", "not a host"], "not a host"),
        (["--model", "anthropic:claude-sonnet-5-5"], "ANTHROPIC_API_KEY"),
        (["--access", "read-only", "--outside", "read-write"], "ead-only"),
        (["--attach", "/no/such/file"], "no file /no/such/file"),
        (["--queue"], "--continue"),
    ]:
        refused = yard.run(*flags)
        assert (refused.code, told in refused.err, "hunter2" in refused.err) == (2, True, False), flags
    assert yard("conversations", "list", "--json").json == []


def test_an_unknown_id_says_where_to_look(yard):
    for command in [["resume"], ["undo"], ["approve"], ["conversations", "show"], ["rules", "remove"]]:
        failed = yard(*command, "x_1")
        assert (failed.code, "See `workyard" in failed.err) == (1, True), command


def test_the_prompt_can_come_from_stdin_as_an_editor_saved_it(yard):
    assert with_stdin(yard, "\ufeffFix the\r\ncafé".encode(), "run", "-") == (0, "")
    assert yard.model.requests[0].text == "Fix the\ncafé"
    assert "over 500,000 characters" in with_stdin(yard, b"x" * 500_001, "run", "-")[1]


def test_files_that_could_not_be_sent_are_not_left_waiting(yard):
    (notes := yard.folder / "notes.txt").write_text("Mind the gap.")
    assert yard.run("--attach", notes, "--agent", "nobody").code == 2
    [sent] = yard.run("--attach", notes).of("message_sent")
    assert [(file["name"], file["bytes"]) for file in sent["files"]] == [("notes.txt", 13)]


def test_a_folder_keeps_its_defaults_outside_itself_and_flags_outrank_them(yard):
    yard("defaults", "set", "-C", yard.root, "--guard", "safe", "--allow-host", "A.example")
    saved, overridden = (
        yard.run().events[0],
        yard.run("--guard", "auto", "--allow-host", "b.example").events[0],
    )
    assert (saved["guard"], overridden["guard"]) == ("safe", "auto")
    assert overridden["access"]["hosts"] == ["a.example", "b.example"]
    assert not any(yard.root.iterdir())

    yard("defaults", "reset", "-C", yard.root)
    assert yard.run().events[0]["guard"] == "balanced"


def test_access_is_fixed_and_a_refusal_offers_the_fork_that_would_allow_it(yard):
    fill(yard.folder, {"notes/todo": "milk"})
    read = call("fs_read", path=str(yard.folder / "notes/todo"))
    conversation = yard.run(script=[read], prompt="The first message").conversation
    assert "--fork" in yard.run("--continue", conversation, "--outside", "read").err

    offer = re.search(r"Allow +workyard (.*)", yard("conversations", "show", conversation).out)[1]
    yard.model.then(read)
    forked = yard(*shlex.split(offer), "--json")
    assert (forked.code, forked.results[0]["text"]) == (0, "1\tmilk")
    assert forked.conversation != conversation
    assert "The first message" in yard.model.requests[-1].text


def test_a_conversation_can_move_to_another_provider(yard):
    conversation = yard.run(script=[call("shell", call_id="odd.id:1", command="true")]).conversation
    yard.use("anthropic")
    done = yard.run("--continue", conversation, "--model", "anthropic:claude-sonnet-5-5")
    assert (done.code, len(yard("conversations", "list", "--json").json[0]["usage"])) == (0, 2)


def test_escape_sequences_from_anywhere_stay_text(yard):
    escape = "\x1b]0;owned\x07\x9b2J\u202e"
    script = [
        say(escape) + call("fs_write", path=f"f{escape}", content=escape),
        call("shell", command=f"echo '{escape}'; false"),
        call("ask", question=escape, options=[escape]),
    ]
    yard.model.then(*script)
    shown = (
        yard("run", escape, "-C", yard.root).out + yard("decisions").out + yard("conversations", "list").out
    )
    assert shown.count("owned") >= 8
    assert not re.search("[\x1b\x07\x9b\u202e]", shown)


def test_doctor_tries_each_part_and_fails_if_one_does(yard):
    healthy = yard("doctor", "-C", yard.root, "--json")
    assert (healthy.code, [check["id"] for check in healthy.json]) == (
        0,
        ["model", "sandbox", "git", "search", "database", "packages"],
    )
    assert "tester@example.com" in healthy.json[2]["detail"]

    yard.model.then(fail(401, "Bad key"))
    yard.env["WORKYARD_SANDBOX"] = "none"
    broken = yard("doctor", "-C", yard.root, "--json")
    assert (broken.code, [check["status"] for check in broken.json[:2]]) == (1, ["failed", "failed"])


def test_a_pipe_gets_a_replys_tabs_and_an_export_whatever_the_locale(yard):
    yard.model.then(say(reply := "all:\n\techo 日本"))
    assert reply in yard("run", "Go", "-C", yard.root).out
    export = ["conversations", "export", yard("conversations", "list", "--json").json[0]["id"]]
    assert reply.encode() in CliRunner("latin-1").invoke(app, export, env=yard.env).stdout_bytes


def test_text_that_begins_with_a_dash_is_explained(yard):
    assert "after --" in yard("tasks", "create", "- fix it").err
    assert "No such option: --titel" in yard("tasks", "create", "--titel=Fix it").err
    assert yard("tasks", "create", "--json", "--", "- fix it").json["title"] == "- fix it"


def test_a_command_for_this_machine_is_not_run_here_in_place_of_a_server(yard):
    refused = yard("--server", yard.model.url, "backup", file := yard.folder / "backup.tar.gz")
    assert (refused.code, "only on this machine" in refused.err, file.exists()) == (2, True, False)


def test_a_current_folder_that_was_deleted_is_named_as_the_cause(yard, monkeypatch):
    monkeypatch.chdir(yard.root)
    yard.root.rmdir()
    assert "current folder has been deleted" in yard("runs", "list").err
