import inspect
import json
import subprocess
import typing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

import pytest
from pydantic import BaseModel

from tests.support.scripted import ScriptedModel, call, say
from tests.support.server import Server, Visitor
from tests.support.yard import WORKYARD, of_type
from workyard import Client, types
from workyard.app import all_routes


def test_the_client_has_every_operation_and_every_type_that_they_name():
    def models_in(annotation):
        if isinstance(annotation, type) and issubclass(annotation, BaseModel):
            yield annotation.__name__
            annotation = tuple[*(field.annotation for field in annotation.model_fields.values())]
        for inner in typing.get_args(annotation):
            yield from models_in(inner)

    for operation in all_routes():
        assert hasattr(Client, operation.__name__)
        annotations = inspect.get_annotations(operation).values()
        assert {name for annotation in annotations for name in models_in(annotation)} <= set(types.__all__)


@pytest.mark.parametrize("url", ["localhost:8470", "http://", "http://[", "http://127.0.0.1:99999"])
def test_a_servers_address_that_is_no_url_is_explained(url):
    with pytest.raises(types.InvalidInput, match="must look like"):
        Client(url, "token")


def test_a_proxys_502_is_waited_out_and_its_page_is_no_answer(monkeypatch):
    class Proxy(BaseHTTPRequestHandler):
        statuses = iter([502, 200, 200])

        def do_GET(self):
            self.send_response(next(self.statuses))
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            self.wfile.write(b'data: {"kind": "ready"}\n\n')

    monkeypatch.setattr("workyard.client.client.RECONNECT_WAITS_S", [0])
    with HTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        Thread(target=lambda: [proxy.handle_request() for _ in range(3)], daemon=True).start()
        with Client(f"http://127.0.0.1:{proxy.server_port}", "token") as client:
            assert next(client.stream({})).kind == "ready"
            with pytest.raises(types.WorkyardError, match="Check the server's address"):
                client.get_me()


@pytest.fixture
def unforked_server(yard):
    """It imports each thing when it first needs it, as a person's does."""
    yard.forks = False
    with Server(yard) as running:
        yield running


def test_a_script_hands_out_work_follows_it_and_fetches_the_result(unforked_server):
    server = unforked_server
    server.yard.model.then(call("fs_write", path="a b/ü.txt", content="made"))
    token = server.yard("tokens", "create", "script", "--json").json["token"]
    with Client(server.url, token) as client:
        [agent] = client.list_agents(client.get_me().projects[0].id)
        started = client.start_conversation(agent.id, types.NewConversation(text="Go"))
        events = (notice.event for notice in client.stream({started.id: 0}) if notice.kind == "event")
        assert next(event for event in events if event.type == "turn_ended").outcome == "done"
        file = client.download_file(started.workspace, "a b/ü.txt")
        assert (file.content, file.name) == (b"made", "ü.txt")
        with pytest.raises(types.Conflict, match="already been read"):
            client.remove_queued_message(started.id, 2)  # a number in the path
        with pytest.raises(types.NotFound):
            client.get_conversation("c?no#such")

        server.stop()
        server.yard.forks = True
        server.start()
        client.send_message(started.id, {"text": "Again"})
        assert next(events).text == "Again"

        client.revoke_token(client.list_tokens()[0].id)
        with pytest.raises(types.NotSignedIn):
            client.get_me()


def test_commands_go_through_a_running_server_with_their_own_path_and_model(server):
    yard = server.yard
    (programs := yard.folder / "tools/bin").mkdir(parents=True)
    (programs / "only-here").write_text("#!/bin/sh\necho found; touch made\n")
    (programs / "only-here").chmod(0o755)
    with ScriptedModel(call("shell", command="only-here"), say("Finished")) as other:
        yard.env |= {
            "PATH": f"{programs}:{yard.environ['PATH']}",
            "WORKYARD_BASE_URL": other.url,
            "WORKYARD_API_KEY": "k",
        }
        waiting = yard.run("--guard", "safe")
        assert (waiting.code, yard("approve", waiting.decision["decision"]).out) == (3, "Recorded.\n")
        assert server.owner.at_rest(waiting.conversation)["status"] == "done"  # with no `resume`

    resumed = yard.resume(waiting.conversation)
    assert (resumed.code, resumed.outcomes, resumed.ending["outcome"]) == (0, ["ok"], "done")
    assert other.requests[-1].results == ["found\n[Exit code 0.]"]
    assert (other.requests[-1].headers["authorization"], yard.model.requests) == ("Bearer k", [])
    assert yard("undo", waiting.conversation, "--yes").code == 0
    assert not any(yard.root.iterdir())
    audit = server.owner.ok("GET", f"/projects/{server.owner.project}/audit")["entries"]
    assert [(entry["action"], entry["via"]) for entry in audit[:2]] == [
        ("turn.undone", "cli"),
        ("decision.approved", "cli"),
    ]

    second = subprocess.run(
        [*WORKYARD, "serve", "--port", "0"], env=yard.environ, capture_output=True, text=True
    )
    assert (second.returncode, "already running" in second.stderr) == (1, True)


def test_another_machine_needs_a_token_and_works_in_its_own_workspace(server):
    yard, token = server.yard, server.owner.ok("POST", "/tokens", {"name": "laptop"})["token"]
    yard.env["WORKYARD_HOME"] = str(elsewhere := yard.folder / "elsewhere")
    assert "WORKYARD_TOKEN" in yard("--server", server.url, "decisions").err

    yard.env["WORKYARD_TOKEN"] = token
    done = yard("run", "Go", "--server", server.url, "--json")
    assert (done.code, Path(done.events[0]["root"]).is_relative_to(yard.home)) == (0, True)
    assert yard("--server", server.url, "agents", "create", "one", "two").code == 0
    assert yard("agents", "delete", "one", "--yes", "--server", server.url).code == 0
    assert [agent["name"] for agent in yard("agents", "list", "--json", "--server", server.url).json] == [
        "assistant",
        "two",
    ]
    assert not elsewhere.exists()


def test_the_private_socket_works_in_a_deep_data_folder(yard, monkeypatch):
    yard.env["WORKYARD_HOME"] = home = str(yard.folder / ("deep-" * 30))
    monkeypatch.setenv("WORKYARD_HOME", home)
    with Server(yard) as server, Client() as client:
        assert client.get_me().operator
        link = yard("passwords", "reset", server.owner.email, "--json").json["link"]
        server.stranger().ok(
            "POST", "/password-resets/use", {"token": link.partition("#")[2], "password": "a new password"}
        )
        assert server.owner.get("/me").status_code == 401


def test_the_demo_needs_no_key_does_real_work_and_leaves_nothing_behind(yard):
    with subprocess.Popen(
        [*WORKYARD, "demo", "--no-browser", "--json"], env=yard.environ, stdout=subprocess.PIPE
    ) as demo:
        try:
            url, link = json.loads(demo.stdout.readline()).values()
            with Visitor(url) as visitor:
                conversation = visitor.get(link).headers["location"].rpartition("/")[2]
                assert visitor.get(link).status_code == 404
                while (found := visitor.at_rest(conversation))["status"] == "waiting":
                    (decision,) = visitor.ok("GET", "/decisions")
                    visitor.ok("POST", f"/decisions/{decision['id']}/answer", {"answer": "approved"})
                evidence = of_type(visitor.events(conversation), "turn_ended")[0]["evidence"]
        finally:
            demo.terminate()

    assert "Scripted" in found["model"]["name"]
    assert [command["exit_code"] for command in evidence["commands"]] == [1, 0]
    assert [file["path"] for file in evidence["changes"]["files"]] == ["bills.py"]
    assert (Path(found["root"]).exists(), yard.home.exists(), yard.model.requests) == (False, False, [])
