from tests.support.scripted import call
from tests.support.works import repository
from tests.support.yard import of_type


def runs(yard):
    return yard("runs", "list", "--json").json


def test_assigning_asks_first_and_shows_what_would_run(yard):
    asked = yard.run(script=[call("assign_task", title="Survey queues", description="Compare three.")])
    assert (asked.code, runs(yard)) == (3, [])
    subject = asked.decision["subject"]
    assert subject["title"] == "Assign “Survey queues”"
    assert {"label": "Task", "text": "Compare three."} in subject["facts"]

    yard("approve", asked.decision["decision"])
    [result] = of_type(yard.resume(asked.conversation).events, "tool_finished")
    [run] = runs(yard)
    assert (result["outcome"], result["details"]) == ("ok", {"kind": "run", "run": run["id"]})
    assert (run["title"], run["status"]) == ("Survey queues", "queued")


def test_the_run_gets_no_more_than_the_chat_has(yard):
    url = "https://git.example/team/app.git"
    done = yard.run(
        "--guard",
        "auto",
        "--git",
        "local",
        "--allow-host",
        "git.example",
        script=[call("assign_task", title="T", repository=url)],
    )
    assert done.outcomes == ["ok"]
    [run] = runs(yard)
    wanted = {"mode": "review", "git": "local", "network": "listed", "sign_in": False}
    assert {name: run["settings"][name] for name in wanted} == wanted


def test_it_cannot_reach_through_a_run_what_it_cannot_reach_itself(yard, tmp_path):
    private = repository(tmp_path / "private", {"secret": "secret"})
    script = [
        call("assign_task", title="Read it", repository=str(private)),
        call("assign_task", title="Tell them", repository="https://unlisted.example/secret.git"),
        call("assign_task"),
    ]
    assert yard.run("--guard", "auto", script=script).outcomes == ["error", "refused", "error"]
    assert runs(yard) == []
