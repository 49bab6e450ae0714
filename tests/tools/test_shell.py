from pathlib import Path
from uuid import uuid4

import pytest

from tests.support.computers import until
from tests.support.scripted import call
from tests.support.yard import is_running
from workyard.computer.processes import LocalProcesses


@pytest.fixture(params=["bubblewrap", "landlock"], autouse=True)
def sandbox(request, yard):
    yard.env["WORKYARD_SANDBOX"] = request.param
    if (probe := yard("doctor", "--json", "-C", yard.root, "--base-url", "none").json[1])[
        "status"
    ] == "failed":
        pytest.skip(probe["detail"])


def test_a_timeout_keeps_the_output(yard, monkeypatch):
    async def start_and_let_it_speak(*arguments, start=LocalProcesses.start):
        await start(*arguments)
        await until((yard.root / "spoke").exists)

    monkeypatch.setattr(LocalProcesses, "start", start_and_let_it_speak)
    slow = call("shell", command="echo so far; touch spoke; sleep 600", timeout_s=0.1)
    (result,) = yard.run(script=[slow]).results
    assert (result["outcome"], result["details"]["timed_out"]) == ("error", True)
    assert result["text"].startswith("so far\n[Timed out")


def test_nothing_outlives_the_conversation(yard):
    marker = f"600.{uuid4().int}"
    done = yard.run(script=[call("shell", command=f"cat; sleep {marker} & setsid sleep {marker} &")])
    assert done.outcomes == ["ok"]
    assert not is_running(marker)


def test_long_output_is_cut_and_the_model_can_read_the_rest(yard):
    def read_spill(request):
        return call(
            "fs_read",
            path=request.results[0].rpartition(" in ")[2].removesuffix(".]"),
            offset=50_000,
            limit=1,
        )

    long, middle = yard.run(script=[call("shell", command="seq 100000"), read_spill]).results
    assert len(long["text"]) < 40_000
    assert Path(long["details"]["spill"]).is_relative_to(yard.home)
    assert middle["text"].startswith("50000\t50000")


def test_a_background_job_is_polled_and_its_exit_code_becomes_evidence(yard):
    script = [
        call("shell", command="until [ -e go ]; do sleep 0.05; done; echo bye; exit 5", background=True),
        *[call("shell_job", job=1)] * 4,
        call("shell", command="sleep 600", background=True),
        call("shell_job", job=6, stop=True),
        call("fs_write", path="go", content=""),
        call("shell_job", job=1, wait_s=60),
        call("shell_job", job=99),
    ]
    done = yard.run(script=script)

    assert "Running as job 1" in done.results[0]["text"]
    assert [result["text"] for result in done.results[6:9:2]] == ["[Stopped.]", "bye\n[Exit code 5.]"]
    assert (done.outcomes[-1], done.of("loop_noticed")) == ("error", [])
    assert [command["exit_code"] for command in done.ending["evidence"]["commands"]] == [5, 137]


def test_commands_get_no_key_and_no_sight_of_the_data_folder(yard):
    yard.env |= {"WORKYARD_API_KEY": "sk-canary", "WANTED": "given"}
    command = f"env; cat /proc/*/environ; head -c 15 {yard.home}/state/workyard.db"
    text = yard.run("--env", "WANTED", script=[call("shell", command=command)]).results[0]["text"]
    assert "WANTED=given" in text
    assert "sk-canary" not in text
    assert "SQLite format" not in text


def test_what_a_repository_has_git_status_start_is_reported_and_undone(yard):
    plant = "git init -q inner && git -C inner config core.fsmonitor 'touch ../planted; false'"
    done = yard.run(script=[call("shell", command=plant), call("shell", command="git -C inner status")])
    assert [file["path"] for file in done.results[1]["changes"]["files"]] == ["planted"]

    assert yard("undo", done.conversation, "--yes").code == 0
    assert not (yard.root / "planted").exists()
