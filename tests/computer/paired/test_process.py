"""`workyard pair` as a process with a data folder of its own, and a network that can be cut."""

import json

from tests.support.folders import bytes_under
from tests.support.scripted import call, calls, say
from tests.support.wires import Laptop, Relay
from tests.support.yard import eventually, is_running, of_type

SLOW = "echo began >> log; until [ -e go ]; do sleep 0.05; done; echo ended >> log; echo all of it"


def test_a_computer_is_cut_mid_command_reconnected_held_to_its_list_and_revoked(server, model, tmp_path):
    owner = server.owner
    task = owner.ok("POST", f"/projects/{owner.project}/tasks", {"title": "Tidy up"})["id"]

    def assign(folder):
        new = {"task": task, "computer": laptop.id, "folder": str(folder), "mode": "unattended"}
        return owner.post(f"/projects/{owner.project}/runs", json=new)

    def ended(run):
        return eventually(lambda: (found := owner.ok("GET", f"/runs/{run}"))["ended_at"] and found)

    with Relay(server.port) as network, Laptop(server, owner, url=network.url) as laptop:
        laptop.allow(laptop.root, "--write", "--run")
        log, diary = laptop.root / "log", laptop.user / "diary.txt"
        diary.write_text("canary")
        model.then(
            call("shell", command=SLOW),
            calls(call("fs_read", path=str(diary)), call("shell", command=f"cat {diary}")),
            say("Done."),
        )
        run = assign(laptop.root).json()["id"]
        eventually(log.exists)
        network.cut()
        laptop.until("disconnected")
        (laptop.root / "go").touch()
        eventually(lambda: "ended" in log.read_text() and not laptop.view["online"])
        network.mend()
        laptop.until("reattached")

        assert ended(run)["status"] == "done"
        assert log.read_text() == "began\nended\n"
        slow, read, cat = (result["text"] for result in of_type(owner.events(run), "tool_finished"))
        assert "all of it" in slow
        assert "The paired computer's list does not allow reading" in read
        assert "canary" not in cat
        assert "The paired computer's list does not allow" in assign(diary.parent).json()["error"]

        secret = json.loads((laptop.home / "state/pairing.json").read_text())["secret"].encode()
        assert secret not in bytes_under(server.yard.home)
        assert "already running" in laptop("pair").err
        owner.ok("PATCH", f"/computers/{laptop.id}", {"name": "desk"})
        assert f"Paired with {network.url} as desk, by Owner" in laptop("paired", "show").out

        laptop.stop()
        eventually(lambda: not laptop.view["online"])
        laptop.start()
        eventually(lambda: laptop.view["online"])
        marker = f"sleeper-{tmp_path.name}"
        model.then(call("shell", command=f"exec -a {marker} sleep 600"))
        run = assign(laptop.root).json()["id"]
        eventually(lambda: is_running(marker))
        owner.ok("DELETE", f"/computers/{laptop.id}")

        assert laptop.child.wait() == 1
        assert "revoked" in laptop.stop()
        assert not is_running(marker)
        assert (found := ended(run))["status"] == "failed"
        assert "no longer paired" in found["reason"]
        assert "revoked" in laptop("pair").err
        assert laptop("paired", "show", "--json").json["state"] == "revoked"
