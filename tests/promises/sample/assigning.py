"""Tasks, runs with their reviews, workflows, and a paired computer that goes away."""

import hmac
import json
import signal
from contextlib import contextmanager
from copy import copy

from tests.promises.sample.setting_up import picture
from tests.support.pairing import begin
from tests.support.scripted import call, hang, say
from tests.support.works import repository
from tests.support.yard import eventually


def run_and_review(desk):
    ok, project = desk.ok, desk.project
    remote = str(repository(desk.yard.folder / "repository", {"a.txt": "a\n", "b.txt": "b\n"}))
    task, other = (ok("POST", f"{project}/tasks", {"title": title})["id"] for title in ("Fix it", "Ship it"))
    ok("PUT", f"/tasks/{other}/links/{task}", {"kind": "depends_on"})
    desk.send_bytes("POST", f"/tasks/{task}/attachments", picture(), name="fault.png")
    profile = ok("POST", f"{project}/run-profiles", {"name": "Mine"})["id"]
    ok("PUT", f"{project}/run-profiles/{profile}/star")
    ok("PATCH", f"{project}/queue", {"slots": 2})
    run = desk.finish(
        task,
        call("ask", question="Both files?", options=["Yes", "No"], recommended="Yes"),
        call("shell", command="echo fixed | tee a.txt b.txt"),
        call("git_commit", message="Fix both"),
        say("Fixed."),
        repository=remote,
        mode="unattended",
        git="commit",
    )
    first, second = (file["id"] for file in ok("GET", f"/runs/{run}/changes")["files"])
    ok("POST", f"/runs/{run}/comments", {"file": first, "line": 1, "text": "Why?"})
    ok("POST", f"/runs/{run}/reject", {"file": second})
    ok("PATCH", f"/runs/{run}", {"tags": ["good"]})
    desk.finish(other, call("task_page", content="Ship on a Monday."))


def schedule(desk):
    ok = desk.ok
    daily = call("workflow", action="create", name="Daily", instructions="Look", cron="0 9 * * *", zone="UTC")
    chat = desk.chat("Look daily", daily, call("assign_task", title="Look once"), options={"guard": "auto"})
    desk.owner.at_rest(chat)
    eventually(lambda: not any(map(ok("GET", f"{desk.project}/queue").get, ("working", "up_next"))))
    hooked = {"name": "Triage", "instructions": "Sort it", "trigger": {"kind": "webhook"}, "activate": True}
    workflow = ok("POST", f"{desk.project}/workflows", hooked)
    secret = ok("POST", f"/workflows/{workflow['id']}/secret")["secret"]
    signed = {"X-Hub-Signature-256": f"sha256={hmac.digest(secret.encode(), b'{}', 'sha256').hex()}"}
    desk.server.stranger().post(
        desk.server.url + workflow["hook_url"], content=b"{}", headers=signed
    ).raise_for_status()
    eventually(lambda: ok("GET", f"/workflows/{workflow['id']}/firings")["firings"][0]["ended_at"])


@contextmanager
def connected(desk, laptop):
    with laptop.spawn("pair", desk.server.url, "--name", "laptop", "--json") as process:
        try:
            if code := json.loads(process.stdout.readline()).get("code"):
                desk.ok("POST", "/pairings/confirm", {"code": code})
            yield eventually(
                lambda: [
                    c["id"] for c in desk.ok("GET", "/computers") if c["online"] and c["kind"] == "paired"
                ]
            )[0]
        finally:
            process.kill()


def crash(desk):
    desk.server.stop(signal.SIGKILL)
    desk.server.start()


def lose_a_computer_and_the_server(desk):
    ok, laptop = desk.ok, copy(desk.yard)
    laptop.env = desk.yard.env | {"WORKYARD_HOME": str(desk.yard.folder / "laptop")}
    (folder := desk.yard.folder / "on-laptop").mkdir()
    with connected(desk, laptop) as computer:
        assert laptop("paired", "allow", folder, "--write", "--run").code == 0
        eventually(lambda: [c for c in ok("GET", "/computers") if c["report"] and c["report"]["folders"]])
        there = {"computer": computer, "folder": str(folder)}
        to_delete = desk.finish({"title": "Look around"}, **there)
        run = desk.assign({"title": "Build there"}, call("shell", command="touch begun; sleep 600"), **there)
        eventually((folder / "begun").exists)
        asked, cut = len(desk.model.requests), desk.start("Think hard", hang(), hang())
        eventually(lambda: len(desk.model.requests) == asked + 1)
    crash(desk)
    eventually(lambda: len(desk.model.requests) == asked + 2)
    crash(desk)
    desk.logged(cut, "turn_interrupted")
    ok("POST", f"/conversations/{cut}/resume")
    desk.logged(cut, "turn_ended")  # or it would take the replies that are meant for later chats
    ok("POST", f"/runs/{run}/stop")
    desk.logged(run, "turn_ended")
    with connected(desk, laptop):
        desk.logged(run, "changes_recorded")
    crash(desk)
    ok("DELETE", f"/runs/{to_delete}")
    begin(desk.server, "desktop")


def leave_queued(desk):
    desk.ok("PATCH", f"{desk.project}/queue", {"paused": True})
    desk.assign({"title": "Later"})
