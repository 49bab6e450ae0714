import json
import subprocess
import sys

import pytest

from tests.support.real_engines import AGAIN, BUILD, ENGINES, LOOPBACK_ONLY, NOT_ROOT, TIDY, TOKEN
from tests.support.yard import of_type

RUNS_UNASKED = {"copilot": ["ran-copilot-hook"]}
"""Nothing turns that off. If a new version stops it, docs/engines.md can drop its warning."""


@pytest.fixture
def went_through(tmp_path, pytestconfig):
    def go(journey, name):
        command = [*LOOPBACK_ONLY, *NOT_ROOT, sys.executable, "-m", "tests.support.real_engines"]
        printed = subprocess.check_output([*command, journey, name, tmp_path], cwd=pytestconfig.rootpath)
        return json.loads(printed).values()

    return go


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.thorough] * (name != "opencode")) for name in ENGINES]
)
def test_a_real_engine_is_approved_denied_and_continued_with_only_loopback_for_a_network(
    name, tmp_path, went_through
):
    (first, second), listed, heard = went_through("journey", name)
    question = ["Which colour?"] * bool(ENGINES[name].ask)

    assert first["status"] == "done", first["reason"]
    assert first["summary"].endswith("Built, and the notes stay.")
    assert [each.get("command") or each["question"] for each in first["asked"]] == [BUILD, TIDY, *question]
    assert [each["outcome"] for each in of_type(first["events"], "tool_finished")][1] == "denied"
    unasked = [file.name for file in tmp_path.glob("project/ran-*")]
    assert unasked == RUNS_UNASKED.get(name, [])
    assert [each["path"] for each in first["changed_files"]] == ["out.txt", *unasked]
    exit_code = None if name in ("gemini", "copilot") else 3  # they report none
    assert [(c["command"], c["exit_code"], c["reported"]) for c in first["commands"]] == [
        (BUILD, exit_code, True)
    ]
    assert first["enforcement"]["backend"] == "bubblewrap"

    assert (second["status"], second["summary"]) == ("done", "Added a line."), second["reason"]
    assert [each["command"] for each in second["asked"]] == [AGAIN]
    assert of_type(second["events"], "engine_prompted")[0]["how"] == "resumed"
    assert (tmp_path / "project/out.txt").read_text() == "built\nmore\n"
    assert (tmp_path / "project/notes.txt").exists()

    for words in (BUILD, ENGINES[name].instructed, *["Teal"] * len(question)):
        assert words in heard["body"]
    if name != "copilot":  # it takes its token and its models only from GitHub
        assert any(TOKEN in value for value in heard["headers"].values())
        assert listed["models"]
    assert listed["signed_in"] == ("borrowed" if ENGINES[name].sign_in else "own")
    assert [window["used"] for window in listed["usage"]] == [0.83] * (name == "claude-code")


@pytest.mark.thorough
def test_gemini_trusts_the_project_and_still_asks_until_the_guard_becomes_safe(went_through):
    events, (before, after), first = went_through("made_safe", "gemini")

    assert events[-1]["outcome"] == "done", events[-1]["reason"]
    started = [(each["tool"], each["verdict"]["rule"]) for each in of_type(events, "tool_started")]
    assert started == [("shell", "command"), ("fs_write", "edit"), ("shell", "command")]  # none is `unasked`
    asked = [each["subject"] for each in of_type(events, "decision_requested")]
    assert [each.get("command") or each["question"] for each in asked] == ["Which colour?", TIDY]
    assert (before, after) == (["ran-gemini-discovery", "ran-gemini-server", "ran-script"], [])
    assert "three spaces" in first
