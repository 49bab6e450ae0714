"""People who keep a server busy, and who remember all that it has acknowledged or shown them."""

import json
import random
import re
import socket
import struct
import threading
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import httpx2

from tests.support.scripted import call, cut, fail, hang, say
from tests.support.server import Visitor


class Provider:
    """Each job is one command, which leaves a line in a ledger. Two requests in five go wrong."""

    def __init__(self, seed):
        self.seed, self.tries, self.faults = seed, Counter(), Counter()

    def __call__(self, request):
        jobs = re.findall(r"job-\w+", request.text)
        job = next((job for job in jobs if f"echo {job} ".encode() not in request.raw), None)
        reply = say("Done", " with", " that.")
        if job:
            reply = call("shell", command=f"echo {job} >> ledger && {{ sleep 600 & sleep 0.1; }}")
        self.tries[step := f"{self.seed} {jobs[-1]} {job}"] += 1
        if job and "held" in job and self.tries[step] == 1:
            return hang()
        faults = {
            "busy": fail(429, retry_after=0),
            "broken": fail(500, retry_after=0),
            "garbled": fail(502, "<html>", retry_after=0),
            "cut": cut(reply),
            "refused": fail(400),
        }
        chance = random.Random(f"{step} {self.tries[step]}")
        if chance.random() < 0.4 and self.tries[step] < 3:
            self.faults[fault := chance.choice([*faults])] += 1
            return faults[fault]
        return reply


class Crowd:
    def __init__(self, server):
        self.server, self.project = server, f"/projects/{server.owner.project}"
        self.agent = server.assistant
        self.messages, self.runs, self.schedules, self.files = defaultdict(list), {}, [], {}
        self.answers, self.stops, self.seen = [], [], defaultdict(list)
        self.refusals = []
        self._own = threading.local()
        self._visitors = []

    def send(self, method, path, body=None, **more):
        """What was acknowledged, or else None."""
        try:
            response = self._visitor().request(method, path, json=body, **more)
        except (httpx2.NetworkError, httpx2.RemoteProtocolError):
            return None
        too_late = response.status_code == 400 and "has passed" in response.text
        assert too_late or response.status_code in (200, 204, 409, 424), f"{method} {path}: {response.text}"
        if not response.is_success:
            self.refusals.append(response.json()["error"])
            return None
        return response.json() if response.content else True

    def converse(self, name, chance):
        workspace = self.send("POST", f"/agents/{self.agent}/workspaces", {"name": name})
        options = {"guard": chance.choice(["safe", "balanced"])}
        new = {"text": f"job-{name}a", "options": options, "workspace": workspace and workspace["id"]}
        if not (started := self.send("POST", f"/agents/{self.agent}/conversations", new)):
            return
        self.messages[started["id"]].append(new["text"])
        file = f"/workspaces/{started['workspace']}/files/content?path={name}"
        if self.send("PUT", file, content=(content := chance.randbytes(20_000))):
            self.files[file] = content
        more = {"text": f"job-{name}b", "delivery": chance.choice(["steer", "queue"])}
        self.glance(started["id"], chance.randint(1, 4))
        if self.send("POST", f"/conversations/{started['id']}/messages", more):
            self.messages[started["id"]].append(more["text"])
        self.glance(started["id"], chance.randint(1, 4))

    def assign(self, name, chance):
        if run := self.send("POST", f"{self.project}/runs", {"task": {"title": f"job-{name}"}}):
            self.runs[run["id"]] = f"job-{name}"
            if chance.random() < 0.15:
                self.stops.append(run["id"])  # even if a kill cuts off the answer
                self.send("POST", f"/runs/{run['id']}/stop")

    def schedule(self, name, chance):
        """A slow server may find that the time has passed, so a later one is then tried."""
        for seconds in (2, 8, 24):
            due = datetime.now(UTC) + timedelta(seconds=seconds + chance.random())
            job, trigger = f"job-{name}in{seconds}", {"kind": "once", "at": due.isoformat()}
            new = {"name": job, "instructions": job, "trigger": trigger, "activate": True}
            if workflow := self.send("POST", f"{self.project}/workflows", new):
                self.schedules.append(workflow["id"])
                return

    def glance(self, conversation, notices):
        """Resumes its stream, and hangs up after so many notices."""
        seen = self.seen[conversation]
        follow = {"follow": f"{conversation}:{len(seen)}"}
        with (
            suppress(httpx2.TransportError),
            self._visitor().stream("GET", "/stream", params=follow, timeout=1) as stream,
        ):
            for line in (line for line in stream.iter_lines() if line.startswith("data:")):
                if (notice := json.loads(line[5:]))["kind"] == "event":
                    seen.append(notice["event"])
                if (notices := notices - 1) < 0:
                    return

    def vanish(self, name, chance):
        """Half a request, a whole one or a stream, and then a reset with nothing read."""
        body = json.dumps({"text": f"job-{name}"})
        [cookie] = (f"{name}={value}" for name, value in self.server.owner.cookies.items())
        head = f"HTTP/1.1\r\nHost: localhost\r\nCookie: {cookie}\r\nX-Workyard: 1\r\n"
        post = f"POST /api/v1/agents/{self.agent}/conversations {head}Content-Type: application/json\r\n"
        post += f"Content-Length: {len(body)}\r\n\r\n{body}"
        for request in (post[: chance.randrange(len(post))], post, f"GET /api/v1/stream {head}\r\n"):
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.server.port)) as client:
                client.sendall(request.encode())
                self.send("GET", "/me")
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))

    def approve(self):
        for decision in self.send("GET", "/decisions") or ():
            if self.send("POST", f"/decisions/{decision['id']}/answer", {"answer": "approved"}):
                self.answers.append(decision["id"])

    def leave(self):
        self._own = threading.local()
        while self._visitors:
            self._visitors.pop().close()

    def _visitor(self):
        if not hasattr(self._own, "visitor"):
            self._own.visitor = Visitor(self.server.url)
            self._own.visitor.cookies = self.server.owner.cookies
            self._visitors.append(self._own.visitor)
        return self._own.visitor
