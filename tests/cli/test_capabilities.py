import pytest

from tests.support.scripted import call, say


def rows(yard, *flags):
    return {row["name"]: row for row in yard("tools", "--json", *flags).json}


def effective(yard, *flags):
    return [name for name, row in rows(yard, *flags).items() if row["effective"]]


def test_the_effective_tools_are_those_of_a_real_request_and_any_other_is_refused(yard):
    yard.run(script=[say("Hello.")])
    assert effective(yard) == yard.model.requests[-1].tools

    yard("grants", "set", "organization", "--deny", "WEB_*")
    yard("grants", "set", "agent:assistant", "--allow", "fs_*", "--allow", "web_fetch", "--deny", "fs_write")
    forced = yard.run(script=[call("fs_write", path="a.txt", content="a"), say("I cannot.")])
    assert effective(yard) == yard.model.requests[-1].tools == ["fs_read", "fs_edit", "fs_glob", "fs_grep"]
    assert (forced.outcomes, (yard.root / "a.txt").exists()) == (["refused"], False)
    assert rows(yard)["web_fetch"]["id"] == "web_fetch"
    assert "web_fetch\tno\tweb\tThe organization denies web_*.\n" in yard("tools").out


def test_setting_replaces_both_lists_and_allowing_nothing_is_not_inheriting(yard):
    yard("agents", "create", "writer")
    every = effective(yard, "--agent", "writer")
    yard("grants", "set", "agent:writer", "--deny", "ask")
    nothing = yard("grants", "set", "agent:writer", "--allow-nothing")
    assert nothing.out == "The agent allows no tool at all, and denies none.\n"
    assert (effective(yard, "--agent", "writer"), effective(yard)) == ([], every)

    assert yard("grants", "reset", "agent:writer", "--json").json["allow"] is None
    assert effective(yard, "--agent", "writer") == every


def test_entries_with_no_effect_are_noted(yard):
    yard("grants", "set", "instance", "--deny", "shell*")
    saved = yard("grants", "set", "project", "--allow", "shell", "--allow", "fs_raed", "--json")
    assert (saved.code, saved.json["allow"]) == (0, ["shell", "fs_raed"])
    assert saved.err.splitlines() == [
        "note: shell: It grants nothing, since the instance rules it out.",
        "note: fs_raed: It matches no tool that is installed now.",
    ]
    assert yard("grants", "show").out.splitlines() == [
        "The instance allows every tool, and denies shell*.",
        "The organization allows what it inherits, and denies none.",
        "The project allows only shell, fs_raed, and denies none.",
    ]


def test_wrong_usage_names_its_cause_and_changes_nothing(yard):
    for command, told in {
        "grants set team --deny ask": "agent:NAME",
        "grants set agent:nobody --deny ask": "This project has: assistant",
        "grants set project": "grants reset",
        "grants set project --allow ask --allow-nothing": "not both",
        "grants set project --deny *_read": "--deny",
        "agents permissions assistant --on flying": "pull_requests",
        "agents permissions assistant --on commit --off commit": "both on and off",
        "agents init-script assistant setup.sh --clear": "not both",
    }.items():
        refused = yard(*command.split())
        assert (refused.code, told in refused.err) == (2, True), command
    assert [each["version"] for each in yard("grants", "show", "--json").json] == [0, 0, 0]


def test_a_permission_that_is_switched_off_takes_its_tools_and_leaves_the_others(yard):
    listed = yard("agents", "permissions", "assistant", "--off", "commit", "--on", "edit_self", "--json").json
    assert [row["id"] for row in listed if not row["on"]] == ["create_agents", "edit_skills", "commit"]
    assert rows(yard)["git_commit"]["reason"] == "The permission “Commit” is off."


def test_an_init_script_is_read_as_an_editor_saved_it_and_can_be_cleared(yard):
    (file := yard.root / "setup.sh").write_bytes("\ufeffecho é\r\n\ttrue\r\n".encode())
    assert yard("agents", "init-script", "assistant", file).code == 0
    assert yard("agents", "init-script", "assistant").out == "echo é\n\ttrue\n"
    assert yard("agents", "init-script", "assistant", "--clear", "--json").json["init_script"] is None


@pytest.mark.parametrize(("content", "told"), [(b"echo \xe9", "not UTF-8"), (b"true\n" * 4_000, "16")])
def test_an_init_script_that_will_not_do_is_refused_whole(yard, content, told):
    (file := yard.root / "setup.sh").write_bytes(content)
    refused = yard("agents", "init-script", "assistant", file)
    assert (refused.code, told in refused.err) == (2, True)
    assert yard("agents", "init-script", "assistant", "--json").json["init_script"] is None
