import pytest

from tests.support.yard import PATIENCE_S

CHUNK = '{"jsonrpc":"2.0","method":"session/update","params":{"update":%s}}'


def failure(outcome):
    assert (outcome.code, outcome.ending["outcome"]) == (1, "failed")
    return outcome.ending["reason"]


def test_a_dead_engine_fails_with_its_stderr_and_keeps_what_it_had_said_and_done(yard, engine, monkeypatch):
    monkeypatch.setattr("workyard.computer.duplex.GRACE_SECONDS", PATIENCE_S)  # for its exit code
    begun = {"tell": "tool_call", "toolCallId": "t", "title": "Build", "status": "in_progress"}
    dead = engine.run(
        moves=[{"write": "kept", "text": "x"}, begun, {"say": "Half"}, {"die": "out of memory"}]
    )
    assert failure(dead) == (
        "Scripted ended before it had answered, with exit code 3.\n\nIts last output:\nout of memory"
    )
    assert dead.outcomes == ["ok", "interrupted"]
    assert dead.of("model_replied")[-1]["parts"][0]["text"] == "Half"
    assert [each["path"] for each in dead.ending["evidence"]["changes"]["files"]] == ["kept"]


def test_an_engine_that_never_gets_ready_is_given_up(engine, monkeypatch):
    monkeypatch.setattr("workyard.engine.acp.sdk.link.OPENING_SECONDS", 0.05)
    engine.set(faults={"initialize": {"wait": "ever"}})
    assert "did not answer within 0.05 seconds" in failure(engine.run())


def test_a_silent_engine_fails_with_its_stderr(engine, monkeypatch):
    monkeypatch.setattr("workyard.engine.acp.exchange.SILENCE_SECONDS", 0)
    engine.on("Do it", {"wait": "cancelled"})
    engine.set(banner="retrying")
    reason = failure(engine.run())
    assert "has said nothing" in reason
    assert reason.endswith("retrying")


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ({"version": 2}, "speaks version 2 of ACP"),
        ({"faults": {"session/new": {"fail": -32000, "message": "Log in"}}}, "is not signed in"),
        ({"faults": {"session/new": {"end": "no id"}}}, "gave an answer that is not ACP"),
        ({"faults": {"session/prompt": {"fail": -32003, "message": "Quota exceeded"}}}, "Quota exceeded"),
        ({"faults": {"session/prompt": {"end": "cancelled"}}}, "nobody had asked it to"),
        ({"faults": {"session/prompt": {"print": "x", "times": 20_200_000}}}, "a message of over 20 MB"),
    ],
)
def test_a_fault_is_named(engine, script, words):
    engine.set(**script)
    assert words in failure(engine.run())


def test_an_engine_that_goes_on_and_on_is_given_up(engine, monkeypatch):
    monkeypatch.setattr("workyard.engine.acp.scribe.MAX_REPLY_CHARS", 5)
    monkeypatch.setattr("workyard.engine.acp.ledger.MAX_OPEN", 1)
    assert "over 5 characters" in failure(engine.run(moves=[{"say": "abc"}, {"say": "def"}]))
    begun = [{"tell": "tool_call", "toolCallId": name, "title": name, "status": "pending"} for name in "ab"]
    assert "over 1 calls" in failure(engine.run(moves=begun))


def test_what_is_not_acp_is_passed_over(engine):
    text = '{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"cut \\ud83d"}}'
    lines = ["Welcome!", "[1]", "{", '{"jsonrpc":"2.0","id":[],"result":1}', CHUNK % "null"]
    lines += [CHUNK % '{"sessionUpdate":"unheard_of"}', CHUNK % '{"sessionUpdate":"tool_call"}']
    lines += [f"\ufeff{CHUNK % text}\r"]
    done = engine.run(moves=[{"print": line} for line in lines])
    assert (done.code, done.of("model_replied")[0]["parts"][0]["text"]) == (0, "cut ?")
