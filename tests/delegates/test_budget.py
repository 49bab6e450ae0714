"""Delegating buys no steps, calls, dollars or time, and waiting on a person costs none."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.delegates.leading import asked, delegate, logged, start, until
from tests.support.casting import cast, requests_of
from tests.support.scripted import call, calls, hang
from tests.support.works import soon
from workyard.conversations.decisions import DecisionAnswer, answer_decision, list_decisions
from workyard.conversations.delegation.delegates import list_delegates
from workyard.conversations.listing import get_conversation
from workyard.conversations.options import Options
from workyard.conversations.talk import ConversationChange, update_conversation
from workyard.engine import delegates

BUSY = [call("fs_glob", pattern=str(n)) for n in range(9)]


async def test_delegating_buys_no_more_steps(works):
    lead = await start(
        works,
        {"max_steps": 6},
        Lead=[calls(delegate("Ann", background=True), delegate("Bob"))],
        Ann=BUSY,
        Bob=BUSY,
    )

    async def all_ended():
        statuses = [each.status for each in await works(list_delegates, lead)]
        return statuses == ["budget_spent"] * 2 and not (await works(get_conversation, lead)).advancing

    await soon(all_ended)
    assert len(works.model.requests) == 6


async def test_a_delegate_has_only_the_calls_that_are_left(works):
    lead = await start(works, {"max_tool_calls": 4}, Lead=[BUSY[0], delegate("Ann")], Ann=BUSY)
    await until(works, lead, "done")
    report = (await logged(works, lead, "tool_finished"))[-1].details
    assert (report.outcome, report.calls) == ("budget_spent", {"fs_glob": 2})


def test_one_limit_in_dollars_covers_a_turn_and_the_delegates_of_its_delegates(yard):
    yard.use("anthropic")
    parts = {"Do": [delegate("Ann")], "Ann": [delegate("Bob")], "Bob": BUSY}
    cast(yard.model, **{part: [r.using(50_000, 100) for r in script] for part, script in parts.items()})
    spent = yard.run("--max-usd", 0.45)
    step = spent.of("model_replied")[0]["usage"]["estimated_usd"]
    total = spent.ending["evidence"]["usage"][0]["estimated_usd"]
    assert (spent.code, total) == (4, pytest.approx(step * len(yard.model.requests)))
    assert 0.45 <= total < 0.45 + step


async def test_a_limit_in_dollars_ends_a_background_delegate_whose_price_is_unknown(works):
    lead = await start(works, Lead=[delegate("Ann", background=True)], Ann=[hang() + BUSY[0], *BUSY[1:]])
    await until(works, lead, "done")
    await asked(works, "Ann")
    works.yard.use("anthropic")
    works.runtime.environ = works.yard.environ
    limited = Options(model="anthropic:claude-sonnet-5-5", max_usd=5)
    await works(update_conversation, lead, ConversationChange(options=limited))
    works.model.release()

    [reported] = await soon(lambda: logged(works, lead, "delegate_reported"))
    assert (reported.report.outcome, len(requests_of(works.model, "Ann"))) == ("budget_spent", 1)
    assert "limit of $5 could not be kept" in reported.report.reason


async def test_the_time_before_a_delegate_is_first_advanced_is_not_counted(works, monkeypatch):
    opening, yesterday = delegates._opening, {"at": datetime.now(UTC) - timedelta(days=1)}
    monkeypatch.setattr(
        delegates, "_opening", lambda *given: [e.model_copy(update=yesterday) for e in opening(*given)]
    )
    lead = await start(works, {"max_minutes": 60}, Lead=[delegate("Ann")], Ann=[])
    await until(works, lead, "done")
    assert [each.status for each in await works(list_delegates, lead)] == ["done"]


async def test_no_clock_runs_while_a_delegates_command_waits_for_a_host(works, public_site):
    public_site.pages["/"] = "the page"
    lead = await start(works, Lead=[delegate("Ann")], Ann=[call("shell", command=f"curl {public_site.url}/")])
    [decision] = await soon(lambda: works(list_decisions))
    assert (decision.live, (await works(get_conversation, lead)).status) == (True, "waiting")
    for conversation in (lead, decision.delegate):
        turn = (await works.runtime.journal(conversation)).state.turn
        assert turn.seconds == (await works.runtime.journal(conversation)).state.turn.seconds

    await works(answer_decision, decision.id, DecisionAnswer(answer="approved"))
    await until(works, lead, "done")
    assert "the page" in requests_of(works.model, "Ann")[-1].results[0]
    [result], [ended] = [await logged(works, lead, kind) for kind in ("tool_finished", "turn_ended")]
    assert ended.evidence.seconds >= result.details.evidence.seconds
