import json
import threading
from itertools import pairwise

import pytest

from tests.support.folders import fill
from tests.support.scripted import call, calls, chunk, chunks, cut, fail, say, think


def test_a_turn_ends_with_the_evidence_that_the_system_saw(yard):
    fill(yard.root, {"a.txt": "one\ntwo\n", "old.txt": "x\n"})
    script = [
        call("fs_edit", path="a.txt", old="two", new="2\n3"),
        call("shell", command="rm old.txt; echo hi > new.txt; exit 7"),
        say("All tests pass."),
    ]
    done = yard.run(script=script)

    evidence = done.ending["evidence"]
    files = [
        (f["path"], f["change"], f["lines_added"], f["lines_removed"]) for f in evidence["changes"]["files"]
    ]
    assert done.code == 0
    assert files == [("a.txt", "modified", 2, 1), ("new.txt", "added", 1, 0), ("old.txt", "deleted", 0, 1)]
    assert [command["exit_code"] for command in evidence["commands"]] == [7]
    assert [event["seq"] for event in done.events] == list(range(1, len(done.events) + 1))
    assert yard.log(done.conversation).events == done.events


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_thinking_and_calls_survive_a_restart_in_each_dialect(yard, provider):
    yard.use(provider)
    waiting = yard.run("--guard", "safe", script=[think("Hm.") + call("shell", command="touch x")])
    yard("approve", waiting.decision["decision"])

    assert yard.resume(waiting.conversation).code == 0
    assert yard.model.requests[-1].results == ["[Exit code 0.]"]
    assert "sk-canary" not in yard.log(waiting.conversation).out


def test_each_request_begins_with_the_whole_of_the_last_one(yard):
    fill(yard.root, {"AGENTS.md": "Be brief.", "sub/AGENTS.md": "Use tabs.", "sub/a": "a"})
    first = yard.run(script=[call("fs_read", path="sub/a"), call("shell", command="touch b")])
    yard("undo", first.conversation, "--yes")
    fill(yard.root, {"AGENTS.md": "Be thorough."})
    yard.run("--continue", first.conversation, "--guard", "auto", script=[call("fs_glob", pattern="*")])

    bodies = [request.body for request in yard.model.requests]
    assert len(bodies) == 5
    for earlier, later in pairwise(bodies):
        assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
        assert later["tools"] == earlier["tools"]
    assert "Be thorough." in yard.model.requests[-1].text
    assert "undid your changes to: b" in yard.model.requests[-1].text


def test_agents_md_is_loaded_from_the_root_down_and_never_from_above(yard):
    fill(yard.folder, {"AGENTS.md": "ABOVE"})
    fill(yard.root, {"AGENTS.md": "ROOT", "a/AGENTS.md": "INNER", "a/f": "", "b/AGENTS.md": "ELSEWHERE"})
    yard.run(
        script=[
            calls(call("fs_read", path="a/f"), call("shell", command="true")),
            call("fs_read", path="a/f"),
        ]
    )

    first, _, last = yard.model.requests
    assert "ROOT" in first.system
    assert b"INNER" not in first.raw
    assert last.text.count("INNER") == 1
    assert b"ABOVE" not in last.raw
    assert b"ELSEWHERE" not in last.raw


def test_the_first_request_is_small(yard):
    yard.run()
    assert yard.model.requests[0].size < 12_000


def test_reads_run_together_and_keep_their_order(yard, site):
    both = threading.Barrier(2, timeout=30)

    def meet(name):
        return lambda: (both.wait(), name)[1]

    site.pages |= {"/1": meet("first"), "/2": meet("second")}
    fetches = calls(call("web_fetch", url=f"{site.url}/1"), call("web_fetch", url=f"{site.url}/2"))
    yard.run("--allow-host", site.host, script=[fetches])

    assert [result.split()[-1] for result in yard.model.requests[-1].results] == ["first", "second"]


def test_a_read_waits_for_the_write_before_it(yard):
    yard.run(script=[calls(call("shell", command="sleep 0.2; echo new > f"), call("fs_read", path="f"))])
    assert yard.model.requests[-1].results[1] == "1\tnew"


def test_a_bad_call_gets_a_readable_error_and_the_turn_goes_on(yard):
    bad = [
        (call("shell", raw='{"command": '), "not a valid JSON object"),
        (call("shell", raw="[1]"), "not a valid JSON object"),
        (call("teleport", to="moon"), "Your tools are: fs_read"),
        (call("shell", raw=""), "command: Field required"),
        (call("shell", command="ls", cwd="/"), "It takes: command, timeout_s, background"),
        (call("shell", command="a\0b"), "NUL"),
        (call("fs_read", path="a\0b"), "NUL"),
    ]
    done = yard.run(script=[reply for reply, _ in bad])
    assert done.code == 0
    assert not done.of("tool_started")
    for (_, told), result in zip(bad, yard.model.requests[-1].results, strict=True):
        assert told in result


def test_whole_calls_with_no_id_at_one_index_both_run(yard):
    def touch(name):
        function = {"name": "shell", "arguments": json.dumps({"command": f"touch {name}"})}
        return chunk(tool_calls=[{"index": 0, "function": function}])

    yard.run(script=[chunks(touch("a"), touch("b"), chunk("stop"))])
    assert sorted(path.name for path in yard.root.iterdir()) == ["a", "b"]


def test_a_repeated_call_id_is_made_unique(yard):
    same = [call("shell", call_id="call_2", command=f"echo {n} >> log") for n in range(3)]
    done = yard.run(script=[calls(*same[:2]), same[2]])
    assert len({result["call"] for result in done.results}) == 3
    assert (yard.root / "log").read_text() == "0\n1\n2\n"


def test_half_a_call_never_runs_and_the_request_is_retried(yard):
    done = yard.run(script=[cut(call("shell", command="touch half")), call("shell", command="touch whole")])
    assert [retry["attempt"] for retry in done.of("model_retried")] == [1]
    assert [path.name for path in yard.root.iterdir()] == ["whole"]


def test_a_rate_limit_is_retried_after_the_wait_that_it_names(yard):
    done = yard.run(script=[fail(429, retry_after=4)])
    refused, accepted = yard.model.requests
    assert (done.code, done.of("model_retried")[0]["wait_s"]) == (0, 4)
    assert accepted.arrived - refused.answered >= 4


def test_retries_run_out_and_resume_takes_another_turn(yard):
    failed = yard.run(script=[fail(503, "Overloaded", retry_after=0)] * 6)
    assert (failed.code, len(failed.of("model_retried"))) == (1, 5)
    assert "Overloaded" in failed.ending["reason"]
    assert yard.resume(failed.conversation).ending["turn"] == 2


@pytest.mark.parametrize("failure", [fail(401), fail(400), fail(429, retry_after=7200)])
def test_what_waiting_cannot_mend_is_not_retried(yard, failure):
    assert yard.run(script=[failure]).code == 1
    assert len(yard.model.requests) == 1


@pytest.mark.parametrize("finish", ["length", "filtered"])
def test_a_reply_that_was_cut_short_is_not_called_done(yard, finish):
    assert yard.run(script=[say("And then").finishing(finish)]).ending["outcome"] == "failed"


def test_a_loop_earns_one_nudge_and_then_a_pause(yard):
    paused = yard.run(script=[call("shell", command="echo x >> count")] * 4)
    assert paused.code == 3
    assert ["same call" in request.text for request in yard.model.requests] == [False, False, False, True]

    yard("answer", paused.decision["decision"], "Read the file instead")
    assert yard.resume(paused.conversation).code == 0
    assert "Read the file instead" in yard.model.requests[-1].text


def test_denying_the_pause_stops_the_turn(yard):
    paused = yard.run(script=[call("fs_read", path="missing")] * 4)
    yard("deny", paused.decision["decision"])
    assert yard.resume(paused.conversation).code == 130
    assert len(yard.model.requests) == 4


def test_the_same_check_after_each_new_change_is_no_loop(yard):
    steps = [(call("fs_write", path="f", content=str(n)), call("shell", command="false")) for n in range(5)]
    done = yard.run(script=[reply for step in steps for reply in step])
    assert (done.code, done.of("loop_noticed")) == (0, [])
