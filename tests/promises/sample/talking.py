"""Chats, in which all happens that can."""

from pathlib import Path

from tests.promises.sample.setting_up import picture
from tests.support.scripted import call, calls, chat, fail, say, think
from tests.support.yard import eventually


def work(desk):
    ok = desk.ok
    workspace = ok("GET", f"{desk.agent}/workspaces")[0]["id"]
    desk.send_bytes("PUT", f"/workspaces/{workspace}/files/content", b"Be brief.", path="AGENTS.md")
    upload = desk.send_bytes("POST", "/uploads", picture(), name="plan.png")["id"]
    first = desk.chat(
        "/tidy the café's notes, 東京 too",
        fail(400, "Unreadable file"),
        fail(500, retry_after=0),
        think("Plan first.") + call("todos", steps=[{"text": "Write"}], goal="Tidy notes"),
        call("fs_write", path="notes.md", content="# Notes\n").with_window(0.4),
        calls(call("shell", command="seq 3000"), call("surface_list_open")),
        call("ask", question="Which order?", options=["By date", "By name"], recommended="By date"),
        uploads=[upload],
        zone="Asia/Tokyo",
    )
    path = f"/conversations/{first}"
    desk.model.then(call("web_fetch", url="https://docs.example/"))
    desk.answer(first, "answered", "By name")
    desk.answer(first, "denied", "Not needed")
    ok("POST", f"{path}/undo", {"apply": True})
    ok("PUT", f"{path}/goal", {"goal": "Tidy notes"})
    ok("PUT", f"{path}/summary-terms", {"threshold": 0.7})
    ok("PUT", f"{path}/people/{desk.member.id}")
    desk.tell(first, "Look again", *[call("shell", command="ls")] * 3)
    ok("POST", f"{path}/compact")
    desk.tell(first, "Go on", chat.overflow(130_000, 100_000))
    ok("POST", f"{path}/summarize", {})
    desk.owner.at_rest(ok("POST", f"{path}/forks", {"text": "Another way"})["id"])
    desk.send_bytes("POST", "/uploads", b"Not sent yet", name="draft.txt")


def show(desk):
    with desk.owner.stream("GET", "/stream", params={"surface_host": "tab"}):
        shown = desk.chat("Show it", call("surface_open", path="AGENTS.md"), surface_host="tab")
    assert desk.logged(shown, "tool_finished")["details"]["kind"] == "opening"


def delegate(desk):
    desk.chat("Ask for help", call("delegate", task="Count the files"))
    later = desk.chat("Ask, and go on", call("delegate", task="Count them again", background=True))
    desk.logged(later, "delegate_reported")
    desk.owner.at_rest(later)


def queue_and_steer(desk):
    ok = desk.ok
    busy = desk.start("Build it", call("shell", command="until [ -e go ]; do sleep 0.05; done; rm go"))
    eventually(lambda: desk.logged(busy, "tool_started")["tool"] == "shell")
    behind = desk.start("Build it too", call("shell", command="touch built"))
    desk.logged(behind, "workspace_awaited")
    path = f"/conversations/{busy}"
    for text in ("One", "Two", "Three"):
        ok("POST", f"{path}/messages", {"text": text, "delivery": "queue"})
    one, two, three = (each["seq"] for each in ok("GET", f"{path}/queue")["messages"])
    ok("PUT", f"{path}/queue", {"order": [two, one, three]})
    ok("DELETE", f"{path}/queue/{three}")
    ok("PATCH", f"{path}/queue/{one}", {"text": "First", "delivery": "steer"})
    Path(ok("GET", path)["root"], "go").touch()
    for each in (busy, behind):
        desk.owner.at_rest(each)

    stopped = desk.chat("Remove it", call("shell", command="rm built"), options={"guard": "safe"})
    ok("POST", f"/conversations/{stopped}/messages", {"text": "And after that", "delivery": "queue"})
    ok("POST", f"/conversations/{stopped}/stop")
    desk.owner.at_rest(stopped)


def use_an_engine(desk):
    desk.ok("POST", "/engines/scripted/check", {})
    desk.chat("Do it your way", options={"engine": "scripted"})


def leave_for_later(desk):
    """The tests of later versions go on with these two."""
    desk.chat("To undo", call("fs_write", path="undo.txt", content="made"), say("Made."))
    desk.chat(
        "To approve", call("fs_write", path="approve.txt", content="allowed"), options={"guard": "safe"}
    )
    assert len(desk.ok("GET", "/decisions")) == 1
