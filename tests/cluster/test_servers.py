"""Two real servers on one data folder and one PostgreSQL database."""

import asyncio
import signal
from uuid import uuid4

from tests.server.test_conversations import next_of, notices
from tests.support.cluster import Cluster
from tests.support.gadget import write_gadget
from tests.support.outside import connected
from tests.support.postgres import drop_a_commit, on_postgres
from tests.support.scripted import call, hang, say
from tests.support.yard import eventually, is_running, of_type
from workyard.client.api import is_served
from workyard.server.attempts import FAILURES_PER_ACCOUNT


def chat_on(server, **more):
    body = {"text": "Do it", "folder": str(server.yard.root), **more}
    return server.owner.ok("POST", f"/agents/{server.assistant}/conversations", body)


def send(server, chat, *script):
    """The events of the turn that it begins."""
    server.yard.model.then(*script)
    path = f"/conversations/{chat}"
    before = server.owner.ok("GET", path)["seq"]
    assert server.owner.ok("POST", f"{path}/messages", {"text": "Go on"})["status"] != "interrupted"
    server.owner.at_rest(chat)
    return server.owner.events(chat)[before:]


def last_words_after(server, chat, *script):
    """For a turn that a lost connection may leave in nobody's hands for a moment."""
    server.yard.model.then(*script)
    server.owner.ok("POST", f"/conversations/{chat}/messages", {"text": "Go on"})
    eventually(lambda: server.owner.ok("GET", f"/conversations/{chat}")["status"] == "done")
    return of_type(server.owner.events(chat), "model_replied")[-1]["parts"][0]["text"]


def decide(server, answer):
    (decision,) = eventually(lambda: server.owner.ok("GET", "/decisions"))
    server.owner.ok("POST", f"/decisions/{decision['id']}/answer", {"answer": answer})
    return decision


def steer_a_chat_from_either_and_lose_its_own(home, other):
    yard, model = home.yard, home.yard.model
    marker = f"600.{uuid4().int}"
    model.then(call("shell", command=f"sleep {marker}", background=True), say("Begun."))
    started = chat_on(home)
    chat, workspace = started["id"], started["workspace"]
    home.owner.at_rest(chat)
    eventually(lambda: is_running(marker))

    # Its sandbox stays where it is, and is told of a tab at the other server.
    tab = {"workspace": workspace, "conversation": chat, "open": ["a.md"]}
    with other.owner.stream("GET", "/stream", params={"surface_host": "tab"}):
        other.owner.ok("PUT", "/surface-hosts/tab", tab)
        turn = send(other, chat, call("shell", command="cat /proc/*/cmdline; touch made"), say("Seen."))
    assert marker in of_type(turn, "tool_finished")[0]["text"]
    assert of_type(turn, "turn_started")[0]["surfaces"]["open"] == ["a.md"]
    assert other.owner.ok("POST", f"/conversations/{chat}/undo", {"apply": True})["applied"]

    # A live decision, the words of a reply, and Stop.
    model.then(call("shell", command="curl -s http://unlisted.example"), say("Half") + hang())
    with other.owner.stream("GET", "/stream", params={"follow": f"{chat}:{turn[-1]['seq']}"}) as response:
        other.owner.ok("POST", f"/conversations/{chat}/messages", {"text": "Fetch"})
        assert decide(other, "denied")["live"]
        assert next_of(stream := notices(response), kind="delta")["text"] == "Half"
        other.owner.ok("POST", f"/conversations/{chat}/stop")
        assert next_of(stream, type="turn_ended")["event"]["outcome"] == "stopped"

        # Every connection is cut, as in a restart of the database.
        home.owner.at_rest(chat)
        yard.sql(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid != pg_backend_pid()"
        )
        assert next_of(stream, kind="changed", topic="platform")
    assert last_words_after(other, chat, say("Still here.")) == "Still here."

    drop_a_commit(yard.env["WORKYARD_DATABASE_URL"], "events", "NEW.type = 'model_replied'")
    assert last_words_after(other, chat, say("Lost."), say("Said again.")) == "Said again."

    model.hanging.clear()
    model.then(hang(), say("Taken over."))
    home.owner.ok("POST", f"/conversations/{chat}/messages", {"text": "Once more"})
    assert model.hanging.wait(60)
    home.stop(signal.SIGKILL)
    eventually(lambda: other.owner.ok("GET", f"/conversations/{chat}")["status"] == "done")
    assert of_type(other.owner.events(chat), "turn_resumed")[-1]["recovered"]
    eventually(lambda: is_served(yard.environ))
    assert [(each["role"], each["pid"]) for each in yard("processes", "--json").json] == [
        ("server", other.process.pid)
    ]

    # Deleting it at one server ends its processes at the other.
    send(other, chat, call("shell", command=f"sleep {marker}", background=True), say("Again."))
    eventually(lambda: is_running(marker))
    home.start().owner.ok("DELETE", f"/conversations/{chat}", with_folder=True)
    eventually(lambda: not is_running(marker))


def call_for_an_app_and_a_key_at_either(first, second):
    """Each call is asked for at one server and approved at the other, wherever its sandbox is."""
    yard, folder = first.yard, write_gadget(first.yard.folder / "gadget")
    assert yard("packages", "add", folder).code == 0
    yard.model.then(call("show", city="Oslo"), say("There."))
    first.owner.at_rest(chat := chat_on(first)["id"])
    (shown,) = of_type(first.owner.events(chat), "tool_finished")

    agent = f"/agents/{first.assistant}"
    first.owner.ok("PATCH", f"{agent}/hosted-tools", {"switches": {"fs_write": True}})
    terms = {"name": "Editor", "allow_changes": True, "guard": "safe", "folder": str(yard.root)}
    key = first.owner.ok("POST", f"{agent}/hosted-keys", terms)["key"]

    async def write(asked, other):
        async with connected(f"{asked.url}/api/v1{agent}/mcp", key) as client:
            writing = client.call_tool("fs_write", {"path": f"at-{asked.port}", "content": "x"})
            await asyncio.gather(writing, asyncio.to_thread(decide, other, "approved"))
        (yard.root / f"at-{asked.port}").unlink()

    def save(asked, other):
        lease = asked.owner.ok("POST", f"/conversations/{chat}/apps", {"seq": shown["seq"]})["lease"]
        made = asked.owner.ok("POST", path := f"/app-leases/{lease}/calls", {"tool": "save"})
        decide(other, "approved")
        return eventually(lambda: asked.owner.ok("GET", f"{path}/{made['id']}")["result"])["structured"]

    for times, pair in enumerate([(first, second), (second, first)], 1):
        asyncio.run(write(*pair))
        assert save(*pair)["called"] == ["show", *["save"] * times]


def fire_workflows_once(first, second):
    servers, yard, model = (first, second), first.yard, first.yard.model
    path = f"/projects/{first.owner.project}/workflows"
    hourly = {"instructions": "Report.", "trigger": {"kind": "interval", "minutes": 60}}
    for number, server in enumerate(servers * 2):
        server.owner.ok("POST", path, {"name": f"Report {number}", "activate": True, **hourly})
    yard.sql("UPDATE workflows SET next_due = next_due - interval '1 hour'")
    first.owner.ok("POST", path, {"name": "A draft, at which both servers look again", **hourly})
    eventually(lambda: yard.sql("SELECT count(DISTINCT workflow) FROM runs WHERE phase = 'ended'") == [(4,)])
    assert yard.sql("SELECT count(*) FROM firings") == yard.sql("SELECT count(*) FROM runs") == [(4,)]
    assert len(model.requests) == 4


def share_passes_and_failed_sign_ins(first, second):
    servers, yard = (first, second), first.yard
    (yard.root / "page.html").write_text("<h1>Shared</h1>")
    chat = first.owner.at_rest(chat_on(first)["id"])  # or it might take a later chat's reply
    url = first.owner.ok("GET", f"/workspaces/{chat['workspace']}/artifact?path=page.html")["url"]
    assert "Shared" in second.stranger().get(second.url + url.partition("?")[0]).text

    guess = {"email": first.owner.email, "password": "not the password"}
    guessers = [server.stranger() for server in servers]
    for number in range(FAILURES_PER_ACCOUNT):
        assert guessers[number % 2].post("/session", json=guess).status_code == 401
    assert guessers[1].post("/session", json=guess).status_code == 429


@on_postgres
def test_two_servers_act_as_one_and_either_outlives_the_other(yard):
    with Cluster(yard) as cluster:
        servers = cluster.server(), cluster.server()
        fire_workflows_once(*servers)
        call_for_an_app_and_a_key_at_either(*servers)
        share_passes_and_failed_sign_ins(*servers)
        steer_a_chat_from_either_and_lose_its_own(*servers)
