"""Two real servers, and the computers that one of them, or neither, has at hand."""

import signal
from pathlib import Path
from random import Random
from uuid import uuid4

import pytest

from tests.support.cluster import Cluster
from tests.support.postgres import on_postgres
from tests.support.scripted import call, say
from tests.support.wires import Laptop, Relay
from tests.support.yard import eventually, is_running, of_type

WRITE = call("fs_write", path="note.txt", content="canary\n")


def look_into(server, run):
    """At its diff, its files and its computer's engines. It ends by rejecting the change."""
    owner, path, files = server.owner, f"/runs/{run['id']}", f"/workspaces/{run['workspace']}/files"
    (file,) = owner.ok("GET", f"{path}/changes")["files"]
    assert "canary" in owner.get(f"{path}/changes/{file['id']}").text
    assert "note.txt" in [each["name"] for each in owner.ok("GET", files)["entries"]]
    large, content = {"path": "large.bin"}, Random(0).randbytes(1_100_000)
    assert owner.put(f"{files}/content", params=large, content=content).is_success
    assert owner.get(f"{files}/content", params=large).content == content
    engines = owner.ok("GET", "/engines", computer=run["computer"]["id"])
    assert {on["online"] for each in engines for on in each["computers"]} == {True}
    owner.ok("POST", f"{path}/reject", {"file": file["id"]})
    assert not Path(run["folder"], "note.txt").exists()


def chat_on(server, worker, *script):
    server.yard.model.then(*script)
    body = {"text": "Do it", "folder": str(server.yard.root), "computer": worker.computer}
    return server.owner.ok("POST", f"/agents/{server.assistant}/conversations", body)["id"]


def sleeper():
    """Its marker is not in the shell's own command line, and so shows only once the log is written."""
    name = f"sleeper-{uuid4().hex}"
    return f"{name} 600", call("shell", command=f"echo began >> log; exec -a {name} sleep 600")


def outcomes(server, conversation):
    return [each["outcome"] for each in of_type(server.owner.events(conversation), "tool_finished")]


def work_on_a_worker(cluster, home, other):
    apart = cluster.worker("apart")
    home.yard.model.then(WRITE, say("Done."))
    run = cluster.ended(cluster.assign("Far away"))
    assert Path(run["folder"]).is_relative_to(apart.yard.home)
    look_into(other, run)

    home.owner.post(f"/tasks/{run['task']}/attachments", params={"name": "draft.bin"}, content=b"\xff\0")
    home.yard.model.then(call("save_attachment", name="draft.bin"), say("Done."))
    run = cluster.ended(cluster.assign("", task=run["task"], computer="apart"))
    assert (apart.yard.home / "work/runs").samefile(Path(run["folder"]).parent)
    assert Path(run["folder"], "draft.bin").read_bytes() == b"\xff\0"

    folder, (marker, sleep) = home.yard.root, sleeper()
    chat = chat_on(home, apart, WRITE, sleep)
    eventually(lambda: is_running(marker))
    other.owner.ok("POST", f"/conversations/{chat}/stop")
    assert other.owner.at_rest(chat)["status"] == "stopped"
    assert not is_running(marker)
    other.owner.ok("POST", f"/conversations/{chat}/undo", {"apply": True})
    assert [*folder.iterdir()] == []

    chat = chat_on(home, apart, sleep)
    eventually(lambda: is_running(marker))
    with cluster.frozen(apart, hurried=True):
        assert "apart is offline" in other.owner.get(f"/runs/{run['id']}/changes").json()["error"]
        assert "apart is offline" in home.owner.at_rest(chat)["problem"]
        home.yard.model.then(say("Back."))
    eventually(lambda: of_type(other.owner.events(chat), "turn_ended"))
    eventually(lambda: not is_running(marker))
    assert (outcomes(other, chat), (folder / "log").read_text()) == (["interrupted"], "began\n")


def work_on_a_laptop(cluster, first, second):
    model = first.yard.model
    with Relay(first.port) as network, Laptop(first, first.owner, url=network.url) as laptop:
        laptop.allow(laptop.root, "--write", "--run")
        there = {"computer": laptop.id, "folder": str(laptop.root), "mode": "unattended"}
        model.then(WRITE, say("Done."))
        reviewed = cluster.ended(cluster.assign("Write", through=second, **there))
        look_into(second, reviewed)

        marker, sleep = sleeper()
        model.then(WRITE, sleep, call("shell", command="echo went on >> log"), say("Done."))
        run = cluster.assign("Move", through=second, **there)
        eventually(lambda: is_running(marker))
        so_far = second.owner.ok("GET", f"/runs/{run}")
        assert (so_far["status"], so_far["changed_files"][0]["path"]) == ("working", "note.txt")
        network.cut()
        network.mend(second.port)
        assert cluster.ended(run)["status"] == "done"
        assert outcomes(first, run) == ["ok", "interrupted", "ok"]
        assert (laptop.root / "log").read_text() == "began\nwent on\n"
        assert not is_running(marker)

        changes = f"/runs/{run}/changes"
        assert [each["path"] for each in first.owner.ok("GET", changes)["files"]] == ["log", "note.txt"]
        second.process.send_signal(signal.SIGSTOP)  # so that it is not the one to cut the way
        try:
            first.owner.ok("DELETE", f"/computers/{laptop.id}")
            assert "no longer paired" in first.owner.get(changes).json()["error"]
        finally:
            second.process.send_signal(signal.SIGCONT)
        assert laptop.child.wait() == 1


@on_postgres
@pytest.mark.thorough
def test_either_server_works_on_a_workers_own_folder_and_on_a_computer_that_dialled_the_other(yard):
    with Cluster(yard) as cluster:
        servers = cluster.server("--no-runs"), cluster.server("--no-runs")
        work_on_a_laptop(cluster, *servers)
        work_on_a_worker(cluster, *servers)
