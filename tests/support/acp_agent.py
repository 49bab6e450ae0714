"""A scripted ACP agent, run as `python acp_agent.py SCRIPT`. It needs only the standard library.

The script's `prompts` are lists of moves. The first of them whose `when` is in a prompt is played. The agent
really runs its commands and writes its files, and says in an extra thought what it has been sent.
"""

import io
import json
import os
import queue
import subprocess
import sys
import threading
import uuid
from contextlib import redirect_stdout

with open(sys.argv[1]) as file:
    SCRIPT = json.load(file)
OPTIONS = [
    {"optionId": f"id-{kind}", "name": kind, "kind": kind}
    for kind in ("allow_always", "allow_once", "reject_always", "reject_once")
]
SESSIONS = os.path.join(os.environ["HOME"], "sessions")


class Cancelled(Exception):
    pass


class Agent:
    def __init__(self):
        self.requests, self.answers = queue.Queue(), queue.Queue()
        self.cancelled, self.sending = threading.Event(), threading.Lock()
        self.session, self.servers, self.sent, self.lent = None, [], [], None

    def send(self, **message):
        with self.sending:
            print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

    def update(self, kind, /, **fields):
        update = {"sessionUpdate": kind, **fields}
        self.send(method="session/update", params={"sessionId": self.session, "update": update})

    def listen(self):
        for message in map(json.loads, sys.stdin):
            if message.get("method") == "session/cancel":
                self.cancelled.set()
            elif "id" in message:
                if message.get("method") == "session/prompt":
                    self.cancelled.clear()
                (self.requests if "method" in message else self.answers).put(message)
        os._exit(0)

    def serve(self):
        print(SCRIPT.get("banner", ""), end="", file=sys.stderr, flush=True)
        threading.Thread(target=self.listen, daemon=True).start()
        while request := self.requests.get():
            method = request["method"]
            self.sent.append({"method": method, **request["params"]})
            if fault := SCRIPT.get("faults", {}).get(method) or SCRIPT.get("slips", {}).pop(method, None):
                self.play([fault], request)
            else:
                getattr(self, method.replace("/", "_"))(request, **request["params"])

    def reply(self, request, **result):
        self.send(id=request["id"], result=result)

    def initialize(self, request, **_):
        can = {"loadSession": True, "quota": {}} | SCRIPT.get("can", {})
        about = {"name": SCRIPT.get("name", "scripted"), "version": "1"}
        self.reply(request, protocolVersion=SCRIPT.get("version", 1), agentCapabilities=can, agentInfo=about)

    def session_new(self, request, **given):
        self.session, self.servers = uuid.uuid4().hex, given["mcpServers"]
        os.makedirs(os.path.join(SESSIONS, self.session))
        models = [{"value": name, "name": name.title()} for name in ("small", "large")]
        option = {"id": "m", "name": "Model", "category": "model", "type": "select", "currentValue": "small"}
        self.reply(request, sessionId=self.session, configOptions=[option | {"options": models}])

    def session_load(self, request, **given):
        if os.path.isdir(os.path.join(SESSIONS, given["sessionId"])):
            self.session, self.servers = given["sessionId"], given["mcpServers"]
            self.say("Replayed from the session.")
            self.reply(request)
        else:
            self.fail(request, -32002, "Resource not found")

    def session_set_mode(self, request, **_):
        self.reply(request)

    def session_set_config_option(self, request, value, **_):
        if value in ("small", "large"):
            self.reply(request, configOptions=[])
        else:
            self.fail(request, -32602, "Invalid params")

    def quota_status(self, request):
        meter = {"meterId": "5h", "label": "5-hour limit", "usedPercent": 40, "window": "PT5H"}
        self.reply(request, pools=[{"poolId": "plan", "meters": [meter]}])

    def session_prompt(self, request, prompt, **_):
        if SCRIPT.get("echo"):
            self.think(json.dumps(self.sent))
        self.sent = []
        fitting = (each["moves"] for each in SCRIPT["prompts"] if each["when"] in prompt[0]["text"])
        try:
            if not self.play(next(fitting, [{"say": "Done."}]), request):
                usage = {"inputTokens": 10, "cachedReadTokens": 90, "outputTokens": 5, "totalTokens": 105}
                self.reply(request, stopReason="end_turn", usage=usage)
        except Cancelled:
            self.reply(request, stopReason="cancelled")

    def play(self, moves, request):
        """True if a move has answered the request."""
        for move in moves:
            (name, first), *rest = move.items()
            if name in ("end", "fail"):
                getattr(self, name)(request, first, **dict(rest))
                return True
            getattr(self, name)(first, **dict(rest))
            if self.cancelled.is_set():
                raise Cancelled
        return False

    def end(self, request, reason):
        self.reply(request, stopReason=reason)

    def fail(self, request, code, message):
        self.send(id=request["id"], error={"code": code, "message": message})

    def say(self, text):
        self.update("agent_message_chunk", content={"type": "text", "text": text})

    def think(self, text):
        self.update("agent_thought_chunk", content={"type": "text", "text": text})

    def tell(self, kind, /, **fields):
        self.update(kind, **fields)

    def at_once(self, moves):
        """All that they send arrives together."""
        with redirect_stdout(io.StringIO()) as sent:
            self.play(moves, None)
        print(sent.getvalue(), end="", flush=True)

    def print(self, line, times=1):
        with self.sending:
            print(line * times, flush=True)

    def die(self, words):
        print(words, file=sys.stderr, flush=True)
        os._exit(3)

    def wait(self, until, then=None):
        (self.cancelled if until == "cancelled" else threading.Event()).wait()
        if then:
            self.update("tool_call_update", **then)

    def ask(self, call):
        params = {"sessionId": self.session, "toolCall": call, "options": OPTIONS}
        self.send(id=uuid.uuid4().hex, method="session/request_permission", params=params)
        return self.answers.get()["result"]["outcome"].get("optionId") == "id-allow_once"

    def call(self, call, asks, act):
        """As most engines do: announced before its input is known, and under way before it is allowed."""
        named = {"toolCallId": uuid.uuid4().hex}
        self.update("tool_call", **named, title=call["title"], kind=call["kind"], rawInput={})
        self.update("tool_call_update", **named, **call, status="in_progress")
        result = act() if not asks or self.ask(named) else {"status": "failed"}
        self.update("tool_call_update", **named, **{"status": "completed"} | result)

    def run(self, command, asks=True):
        def act():
            with subprocess.Popen(
                ["bash", "-c", command],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            ) as child:
                while child.poll() is None:
                    if self.cancelled.wait(0.01):
                        child.kill()
                        return {"status": "failed"}
                said = {"type": "content", "content": {"type": "text", "text": child.stdout.read()}}
            return {"content": [said], "rawOutput": {"metadata": {"exit": child.returncode}}}

        self.call({"title": "bash", "kind": "execute", "rawInput": {"command": command}}, asks, act)

    def write(self, path, text, asks=True):
        def act():
            with open(path, "w") as file:
                file.write(text)
            return {}

        diff = {"type": "diff", "path": os.path.abspath(path), "oldText": None, "newText": text}
        self.call({"title": "write", "kind": "edit", "content": [diff]}, asks, act)

    def stray(self, path):
        """A change that belongs to no call."""
        open(path, "w").close()

    def use(self, title, kind="other", asks=True, **given):
        self.call({"title": title, "kind": kind, "rawInput": given}, asks, dict)

    def borrow(self, tool, **arguments):
        """Call one of Workyard's tools over MCP, and say what came of it."""

        def act():
            if not self.lent:
                (server,) = self.servers
                env = os.environ | {each["name"]: each["value"] for each in server["env"]}
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
                self.lent = subprocess.Popen([server["command"], *server["args"]], env=env, **pipes)
                client = {"name": "scripted", "version": "1"}
                mcp("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
                mcp("notifications/initialized")
            answer = mcp("tools/call", name=tool, arguments=arguments)
            self.say(answer["result"]["content"][0]["text"])
            return {}

        def mcp(method, **params):
            notifies = method.startswith("notifications")
            message = {"jsonrpc": "2.0", "method": method, "params": params}
            print(
                json.dumps(message if notifies else message | {"id": uuid.uuid4().hex}),
                file=self.lent.stdin,
            )
            self.lent.stdin.flush()
            if notifies:
                return None
            lines = queue.Queue()
            threading.Thread(target=lambda: lines.put(self.lent.stdout.readline()), daemon=True).start()
            while lines.empty():
                if self.cancelled.wait(0.01):
                    raise Cancelled
            return json.loads(lines.get())

        self.call({"title": f"workyard_{tool}", "kind": "other"}, True, act)


Agent().serve()
