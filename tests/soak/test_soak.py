"""A busy server under `kill -9`, a full disk, a failing provider and clients that vanish.

SOAK_SEED picks the work, its order, the provider's errors and where the faults fall.
"""

import os
import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.soak.cells import seen_from
from tests.soak.crowd import Crowd, Provider
from tests.soak.rig import children, descriptors, yard_on_small_disk
from tests.support.scripted import ScriptedModel
from tests.support.server import Server
from tests.support.yard import PATIENCE_S, THOROUGH, eventually, of_type

SEED = int(os.environ.get("SOAK_SEED", 1))
EACH, KILLS, LATER = (50, 4, 15) if THOROUGH else (5, 2, 2)
"""Conversations, and as many runs and schedules; the kills among them; and those of each later wave."""
AT_ONCE = 6
CONNECTIONS = "SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'"
MOST_GROWTH_MB, MOST_GROWTH_BLOCKS = 40, 15_000


class Soak:
    def __init__(self, server):
        self.server, self.yard, self.crowd = server, server.yard, Crowd(server)
        self.chance, self.names, self.nudges = random.Random(SEED), iter(range(10**6)), Counter()

    def wave(self, each, faults):
        crowd = self.crowd
        work = [crowd.converse, crowd.assign, crowd.schedule] * each + [crowd.vanish] * (each // 2)
        self.chance.shuffle(work)
        self.chance.shuffle(faults)
        falls = dict(zip(self.chance.sample(range(2, len(work)), len(faults)), faults, strict=True))
        with ThreadPoolExecutor(AT_ONCE) as self.pool:
            doing = []
            for place, do in enumerate(work):
                doing.append(self.begin(do))
                if place >= AT_ONCE:
                    doing[place - AT_ONCE].result()
                crowd.approve()
                if place in falls:
                    falls[place]()
        for done in doing:
            done.result()
        self.settle()

    def begin(self, do):
        name = f"{do.__name__}{next(self.names)}"
        return self.pool.submit(do, name, random.Random(f"{SEED} {name}"))

    def until_at_work(self):
        asked = len(self.yard.model.requests)
        for do in (self.crowd.assign, self.crowd.converse):
            self.begin(do).result()
        eventually(lambda: len(self.yard.model.requests) > asked)

    def kill(self):
        """One turn is held in the middle of a reply, so that it cuts one off however fast the machine is."""
        self.yard.model.hanging.clear()
        held = {"text": f"job-held{next(self.names)}"}
        self.crowd.send("POST", f"/agents/{self.crowd.agent}/conversations", held)
        eventually(self.yard.model.hanging.is_set)
        self.until_at_work()
        self.server.stop(signal.SIGKILL)
        self.server.start()

    def fill_disk(self):
        """It stays full while people go on trying, until the database has had to refuse them."""
        crowd = self.crowd
        self.until_at_work()
        with self.yard.disk_full() as fill:
            page = random.Random(SEED).randbytes(50_000).hex()  # which PostgreSQL cannot compress
            while crowd.send("POST", f"{crowd.project}/tasks", {"title": "Long", "page": page}):
                fill()
            for tried in [self.begin(do) for do in (crowd.converse, crowd.assign, crowd.schedule)]:
                tried.result()
            assert crowd.send("GET", f"{crowd.project}/queue"), "reading needs no room"

    def conversations(self):
        return self.crowd.send("GET", f"{self.crowd.project}/conversations?limit=1000")["conversations"]

    def runs(self):
        return self.crowd.send("GET", f"{self.crowd.project}/runs?limit=200")["runs"]

    def unfinished(self):
        """A person does only what a screen asks: approve, and Continue after an error or a second cut."""
        crowd = self.crowd
        left = [each["id"] for each in crowd.send("GET", f"{crowd.project}/workflows") if not each["latest"]]
        crowd.approve()
        for chat in self.conversations():
            if chat["status"] != "done" or chat["advancing"]:
                left.append((chat["id"], chat["status"], chat["problem"]))
            if why := self.why_it_asks(chat):
                self.nudges[why] += bool(crowd.send("POST", f"/conversations/{chat['id']}/resume"))
        for run in self.runs():
            left += [] if run["ended_at"] else [(run["id"], run["status"], run["reason"])]
            if run["status"] == "blocked":
                self.nudges[run["reason"]] += bool(crowd.send("POST", f"/runs/{run['id']}/resume"))
        return left

    def why_it_asks(self, chat):
        if chat["advancing"] or chat["status"] not in ("failed", "interrupted"):
            return None
        cut_twice = of_type(self.log(chat["id"]), "turn_interrupted") and "cut twice"
        return "failed" if chat["status"] == "failed" else chat["problem"] or cut_twice

    def settle(self):
        """It may take long, as long as there is progress. Looking more often would slow the server."""
        before, since = None, time.monotonic()
        while left := self.unfinished():
            if left != before:
                before, since = left, time.monotonic()
            assert time.monotonic() - since < PATIENCE_S, f"stuck: {left}"
            time.sleep(1)

    def log(self, conversation):
        return self.crowd.send("GET", f"/conversations/{conversation}/events?after=0&limit=1000")["events"]

    def holdings(self):
        """Connections to the database are pooled, and SQLite keeps a closed one's descriptor for the next."""
        self.crowd.leave()
        held = descriptors(self.server)
        pooled = sum(held.pop(name) for name in [*held] if "workyard.db" in name)
        assert pooled < 100
        if self.yard.env["WORKYARD_DATABASE_URL"]:
            [(pooled,)] = self.yard.sql(CONNECTIONS)
            assert pooled <= 17, "as docs/deployment.md says"
            held["socket"] -= pooled
        return held + Counter(children(self.server)) + Counter(self.yard.processes())


def assert_nothing_is_lost(soak, logs):
    crowd, runs = soak.crowd, soak.runs()
    for conversation, texts in crowd.messages.items():
        sent = of_type(logs[conversation], "message_sent")
        assert [message["text"] for message in sent if message["text"] in texts] == texts
        read = of_type(logs[conversation], "turn_started") + of_type(logs[conversation], "turn_steered")
        assert sorted(event["message"] for event in read) == [message["seq"] for message in sent]
    assert any(crowd.seen.values())
    for conversation, seen in crowd.seen.items():
        assert seen == logs[conversation][: len(seen)]
    answered = Counter(e["decision"] for log in logs.values() for e in of_type(log, "decision_answered"))
    assert crowd.answers
    assert all(answered[decision] == 1 for decision in crowd.answers)
    assert crowd.runs.items() <= {run["id"]: run["title"] for run in runs}.items()
    for run in runs:  # no kill and no full disk is a reason to give one up
        assert run["status"] == "done" or run["id"] in crowd.stops or "400" in run["reason"], run["reason"]
    for path, content in crowd.files.items():
        assert soak.server.owner.get(path).content == content
    for workflow in crowd.schedules:
        [firing] = crowd.send("GET", f"/workflows/{workflow}/firings")["firings"]
        assert [run["id"] for run in runs if run["workflow"] == workflow] == [firing["run"]], firing


def assert_nothing_ran_twice(soak, logs):
    work = seen_from(soak.yard.holder, soak.yard.home / "work")
    lines = Counter(line for ledger in work.rglob("ledger") for line in ledger.read_text().split())
    assert set(lines.values()) == {1}
    for log in logs.values():
        started = {each["call"]: each["subject"]["command"] for each in of_type(log, "tool_started")}
        results = of_type(log, "tool_finished")
        assert len(of_type(log, "tool_started")) == len(started)
        assert len(results) == len({result["call"] for result in results} | started.keys())
        assert all(lines[started[each["call"]].split()[1]] for each in results if each["outcome"] == "ok")
        assert len(of_type(log, "turn_started")) == len(of_type(log, "turn_ended"))
        assert [event["seq"] for event in log] == list(range(1, len(log) + 1))
    assert set(Counter(run["task"] for run in soak.runs()).values()) == {1}


@pytest.mark.timeout(1200)
@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgres", marks=pytest.mark.thorough)])
def test_nothing_is_lost_run_twice_stuck_or_leaked(tmp_path, database):
    provider = Provider(SEED)
    with (
        ScriptedModel(provider) as model,
        yard_on_small_disk(tmp_path, model, database) as yard,
        Server(yard) as server,
    ):
        soak = Soak(server)
        soak.crowd.send("PATCH", f"{soak.crowd.project}/queue", {"slots": 4})
        soak.wave(EACH, [soak.kill] * KILLS + [soak.fill_disk] * (KILLS // 2))
        server.stop(signal.SIGKILL)
        server.start()
        soak.conversations()
        eventually(lambda: not children(server) and not yard.processes())
        fresh = soak.holdings()

        memory = []
        for _ in range(2):  # the first fills the caches of a new process
            soak.wave(LATER, [soak.fill_disk])
            with suppress(AssertionError):
                eventually(lambda: soak.holdings() <= fresh)
            assert not soak.holdings() - fresh
            with suppress(AssertionError):
                eventually(lambda: yard.memory(server)[2] <= 1)
            memory.append(yard.memory(server))

        begun = [each["id"] for each in soak.conversations()]
        begun += [run["conversation"] for run in soak.runs() if run["conversation"]]
        logs = {conversation: soak.log(conversation) for conversation in begun}
        events = [event for log in logs.values() for event in log]
        endings = Counter(run["reason"] or run["status"] for run in soak.runs())
        print(f"{memory=}\n{provider.faults=}\n{soak.nudges=}\n{endings=}\n{Counter(soak.crowd.refusals)=}")
        print(Counter(event["text"][:60] for event in of_type(events, "tool_finished")), len(begun))
        assert_nothing_is_lost(soak, logs)
        assert_nothing_ran_twice(soak, logs)
        soak.crowd.leave()

    (megabytes, blocks, journals), (megabytes_after, blocks_after, journals_after) = memory
    assert max(journals, journals_after) <= 1, "idle conversations stay in memory"
    assert megabytes_after - megabytes < MOST_GROWTH_MB
    assert blocks_after - blocks < MOST_GROWTH_BLOCKS
    assert any(event["recovered"] for event in of_type(events, "turn_resumed")), "no kill cut a turn off"
    assert of_type(events, "model_retried")
    assert len(soak.crowd.schedules) >= EACH
    assert any("full" in refusal for refusal in soak.crowd.refusals)
