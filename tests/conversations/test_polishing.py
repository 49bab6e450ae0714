"""Prompt Polish."""

from datetime import date

import pytest

from tests.conversations.composing import agent_of, chat, scripted
from tests.support.scripted import say
from workyard.conversations.composing.polishing import RoughDraft, polish_draft
from workyard.conversations.metering.limiting import NewSpendingLimits, set_spending_limits
from workyard.conversations.metering.usage import get_usage
from workyard.errors import Conflict, LimitReached, NotFound

DRAFT = "pls /review @src/a.py, `x = 1` is rong ⟦1⟧"
GOOD = "Please /review @src/a.py. `x = 1` is wrong: ⟦1⟧"


async def polish(works, by=None, **fields):
    return await works(polish_draft, await agent_of(works), RoughDraft(text=DRAFT, **fields), by=by)


async def test_one_request_with_no_tools_rewrites_a_draft_and_is_charged_to_its_author(works):
    member = await works.person("member")
    works.model.then(say(GOOD).using(100, 10), say(GOOD).using(50, 5))
    assert (
        await polish(works, member, options=scripted(works), level="light", language="Irish")
    ).text == GOOD
    [request] = works.model.requests
    assert request.tools == []
    assert "Write it in Irish" in request.system
    assert DRAFT in request.text
    assert DRAFT not in request.system
    await polish(works, member, options=scripted(works))
    [line] = (await works(get_usage, works.project, since=date.min)).people
    assert (line.id, line.input_tokens, line.output_tokens) == ("member", 150, 15)

    await works(set_spending_limits, works.project, "member", NewSpendingLimits(day=0))
    with pytest.raises(LimitReached):
        await polish(works, member, options=scripted(works))
    assert len(works.model.requests) == 2


async def test_a_rewrite_that_alters_what_must_be_kept_is_refused_with_the_cause(works):
    faults = {
        "a paste or a file": [say(GOOD.replace("⟦1⟧", "")), say(f"{GOOD} ⟦1⟧"), say(f"{GOOD} ⟦2⟧")],
        "@src/a.py": [say(GOOD.replace("a.py", "a.pyc"))],
        "changed /review": [say(GOOD.replace("/review", "review"))],
        "changed /deploy": [say(f"{GOOD} /deploy")],
        "`x = 1`": [say(GOOD.replace("x = 1", "x=1"))],
        "no whole rewrite": [say(GOOD).finishing("length")],
    }
    for cause, replies in faults.items():
        for reply in replies:
            works.model.then(reply)
            with pytest.raises(Conflict, match=cause):
                await polish(works)


async def test_in_a_conversation_it_asks_that_ones_model_for_those_who_may_send_there(works):
    conversation = await chat(works, options=scripted(works).model_copy(update={"model": "other"}))
    works.model.then(say(GOOD))
    await polish(works, conversation=conversation)
    assert works.model.requests[-1].body["model"] == "other"
    with pytest.raises(NotFound):
        await polish(works, await works.person("member"), conversation=conversation)
