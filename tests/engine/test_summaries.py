from functools import partial

import pytest

from tests.support.scripted import call, fail, say


def talkative(request, words=1_600):
    """About 2,000 tokens a turn, and none of it tool output, so that pruning cannot help."""
    return say("word " * words) if request.tools else say("NOTES")


def converse(yard, turns, talkative=talkative):
    yard.model.then(*[talkative] * 50)
    conversation = yard.run(prompt="Never touch the vendor folder").conversation
    for turn in range(1, turns):
        assert yard.run("--continue", conversation, prompt=f"Message {turn}").code == 0
    return conversation


@pytest.mark.parametrize("dialect", ["chat", "anthropic", "openai"])
def test_a_16k_history_meets_an_8k_window_and_is_summarized_in_pieces(yard, dialect):
    if dialect != "chat":
        yard.use(dialect)
    conversation = converse(yard, 2, partial(talkative, words=6_400))
    yard.model.window = 8_000
    done = yard.run("--continue", conversation, prompt="The latest")

    pieces, last = [r for r in yard.model.requests if not r.tools], yard.model.requests[-1]
    assert (done.code, len(done.of("context_summarized"))) == (0, 1)
    assert len(pieces) >= 3
    assert "NOTES" in pieces[-1].text
    assert "NOTES" in last.text
    assert "Never touch the vendor folder" in last.text
    assert last.text.endswith("The latest")


def test_a_known_window_is_summarized_for_before_it_overflows(yard):
    yard.env["WORKYARD_CONTEXT_WINDOW"], yard.model.window = "12000", 12_000
    log = yard.log(converse(yard, turns=8))

    assert log.of("context_summarized")
    assert not log.of("context_overflowed")
    assert {summary["keep_from"] for summary in log.of("context_summarized")} <= {
        started["seq"] for started in log.of("turn_started")
    }
    assert len(log.of("model_replied")) == 8


def test_old_tool_output_is_pruned_first_with_no_model(yard):
    yard.model.window = 12_000
    script = [call("shell", command=f"seq {n}0000 {n}0900") for n in range(1, 9)]
    done = yard.run("--context-window", 12_000, script=script)

    results = yard.model.requests[-1].results
    assert (done.code, bool(done.of("context_compacted"))) == (0, True)
    assert all(request.tools for request in yard.model.requests)
    assert "dropped to make room" in results[0]
    assert "80900" in results[-1]
    assert "10900" in done.results[0]["text"]


def test_a_summary_in_mid_turn_keeps_the_goal_the_todos_and_agents_md(yard):
    (yard.root / "AGENTS.md").write_text("Use tabs.")
    writes = iter([call("fs_write", path=f"{n}", content="x" * 6_000) for n in range(6)])
    script = [call("todos", steps=["Write six"], goal="Six files")]
    script += [lambda request: next(writes, say("Done.")) if request.tools else say("NOTES")] * 20
    done = yard.run("--context-window", 8_000, script=script, prompt="Make the files")

    last = yard.model.requests[-1]
    assert (done.code, bool(done.of("context_summarized"))) == (0, True)
    assert all(kept in last.text for kept in ("Make the files", "Six files", "NOTES"))
    assert "Use tabs." in last.system


def test_an_overflow_is_retried_only_once_after_a_summary(yard):
    conversation = yard.run(script=[say("word " * 1_000)]).conversation
    overflow = fail(400, "This model's maximum context length is 8192 tokens.")
    failed = yard.run("--continue", conversation, script=[overflow, say("NOTES"), overflow])
    assert (failed.code, len(yard.model.requests)) == (1, 4)


def test_a_summary_can_be_asked_for_with_a_focus(yard):
    conversation = converse(yard, turns=3)
    assert yard("conversations", "summarize", conversation, "--focus", "the parser").code == 0
    assert "the parser" in yard.model.requests[-1].system
    assert yard.log(conversation).events[-1]["mode"] == "manual"


def test_one_result_cannot_fill_a_small_window(yard):
    (yard.root / "big").write_text("a line of text\n" * 2_000)
    yard.model.window = 8_000
    done = yard.run("--context-window", 8_000, script=[call("fs_read", path="big")])
    assert done.code == 0
    assert "characters cut" in yard.model.requests[-1].results[0]
