"""A client of this version, on a server that has more fields, choices, kinds and events."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import islice
from threading import Thread
from urllib.parse import urlsplit

import pytest

from tests.support.scripted import call, say
from workyard import Client
from workyard.client import tolerance
from workyard.types import TooOften, Unknown, UnknownEvent, WorkyardError
from workyard.workflows.triggers import IntervalTrigger, Trigger


@pytest.fixture
def later():
    """It answers each path with what `answers` has."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked = urlsplit(self.path)
            server.queries.append(asked.query)
            answer = server.answers.get(path := asked.path.removeprefix("/api/v1"))
            self.send_response(429 if answer is None else 200)
            self.send_header("Content-Type", "text/event-stream" if path == "/stream" else "application/json")
            self.send_header("Retry-After", "7")
            self.end_headers()
            streamed = path == "/stream" and "".join(f"data: {json.dumps(each)}\n\n" for each in answer)
            self.wfile.write((streamed or json.dumps(answer)).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.queries, server.url = {}, [], f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with Client(server.url, "token") as server.client:
            yield server
        server.shutdown()


def test_what_a_later_server_adds_is_kept_or_passed_over_and_never_an_error(yard, later, monkeypatch):
    done = yard.run(script=[call("shell", command="true"), say("Finished")])
    (listed,) = yard("conversations", "list", "--json").json
    chat, events = done.conversation, done.events
    by_type = {event["type"]: event for event in events}
    by_type["conversation_started"]["access"] |= {"network": "lan", "devices": []}
    by_type["tool_started"]["subject"] = {"kind": "robot", "arm": 2}
    by_type["tool_finished"]["details"] = {"kind": "video"}
    by_type["model_replied"]["parts"].insert(0, {"kind": "song"})
    by_type["sandbox_reported"] |= {"v": 2, "enforcement": "in another shape"}
    events.append(
        {"type": "agent_sang", "conversation": chat, "seq": len(events) + 1, "at": events[0]["at"], "v": 1}
    )
    later.answers = {
        f"/conversations/{chat}": listed | {"status": "dreaming", "can": ["send", "wake"], "mood": "calm"},
        f"/conversations/{chat}/events": {"events": events, "more": False},
        "/stream": [
            {"kind": "weather"},
            {"kind": "changed", "topic": "robots", "project": None},
            *({"kind": "event", "event": event} for event in events),
        ],
        f"/conversations/{chat}/delegates": [],
        "/me": {"person": 5},
    }

    found = later.client.get_conversation(chat)
    assert (found.status, found.can, found.access.profile) == ("dreaming", ["send", "wake"], "workspace")
    assert found.created_at.tzinfo

    monkeypatch.setattr("workyard.client.client.RECONNECT_WAITS_S", [0])
    changed, *appended, again = islice(later.client.stream({chat: 0}), len(events) + 2)
    assert (changed.topic, again.topic) == ("robots", "robots")
    assert later.queries[-1].endswith(f"%3A{len(events)}")
    read = [notice.event for notice in appended]
    assert read == later.client.list_events(chat).events
    assert [event.seq for event in read] == [*range(1, len(events) + 1)]
    assert [e.type for e in read if isinstance(e, UnknownEvent)] == ["sandbox_reported", "agent_sang"]
    assert read[0].access.network == "lan"
    assert next(e.subject for e in read if e.type == "tool_started") == Unknown(kind="robot", arm=2)

    yard.env["WORKYARD_TOKEN"] = "token"
    shown = yard("conversations", "show", chat, "--server", later.url)
    assert (shown.code, shown.err, "Finished" in shown.out) == (0, "", True)
    printed = yard("conversations", "show", chat, "--server", later.url, "--json")
    del events[0]["access"]["devices"]
    assert (printed.err, printed.events) == ("", events)

    with pytest.raises(WorkyardError, match="not what this version of Workyard expects"):
        later.client.get_me()
    with pytest.raises(TooOften) as refused:
        later.client.list_projects()
    assert refused.value.retry_after == 7


def test_a_known_trigger_with_a_new_field_is_still_known():
    sent = [{"kind": "interval", "minutes": 5, "jitter": 1}, {"kind": "tide"}]
    known, unknown = tolerance.read(list[Trigger], json.dumps(sent))
    assert (known, unknown) == (IntervalTrigger(kind="interval", minutes=5), Unknown(kind="tide"))
