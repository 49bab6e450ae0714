from datetime import UTC, datetime, timedelta

import pytest
from pydantic import ValidationError

from tests.support.scripted import call, say
from tests.support.works import ENDED, soon
from workyard.agents.roster import list_agents
from workyard.conversations.deleting import delete_agent
from workyard.conversations.listing import get_conversation
from workyard.conversations.metering import spending
from workyard.conversations.metering.limiting import NewSpendingLimits, get_spending, set_spending_limits
from workyard.conversations.sharing import invite_to_conversation
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.upkeep import SummaryRequest, compact_conversation, summarize_conversation
from workyard.errors import LimitReached, NotFound, WorkyardError
from workyard.instance.providers import NewProvider, create_provider
from workyard.projects.audit import list_audit
from workyard.values.terms import ModelChoice

PRICED = ModelChoice(name="anthropic:claude-sonnet-5-5")
NOON = datetime(2031, 3, 15, 12, tzinfo=UTC)


@pytest.fixture
def yard(yard):
    yard.use("anthropic")
    return yard


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    """The ledger's day stands still, so that midnight cannot fall inside a test."""
    at = [NOON]
    monkeypatch.setattr(spending, "now", lambda: at[0])
    return at


def costly(reply):
    return reply.using(50_000, 10_000)


async def limit(works, holder, by=None, **amounts):
    return await works(set_spending_limits, works.project, holder, NewSpendingLimits(**amounts), by=by)


async def seen(works, by=None):
    return await works(get_spending, works.project, by=by)


async def test_a_limit_ends_a_run_before_its_next_step_and_holds_the_next_until_it_is_raised(works):
    await limit(works, "project", day=0.01)
    run = await works.finish(script=[costly(call("fs_write", path="f", content="x")), say("Later.")])
    assert (run.status, run.steps, [file.path for file in run.changed_files]) == ("budget_spent", 1, ["f"])
    assert run.reason.startswith("The project has reached its daily spending limit. It resets at midnight")

    held = await works.assign(continues=run.id)
    assert (held.status, held.reason) == ("queued", run.reason)
    await limit(works, "project", day=100)
    follow_up = await works.until(held, "done")

    cost = run.usage[0].estimated_usd + follow_up.usage[0].estimated_usd  # what it inherited counts once
    await works(delete_agent, run.agent)
    spent = (await seen(works)).project.spent
    assert (spent.day.estimated_usd, spent.month.estimated_usd) == pytest.approx((cost, cost))


async def test_an_unknown_price_is_never_given_as_nothing(works, clock):
    await works.finish(script=[costly(say("Done."))])
    clock[0] = NOON.replace(day=16)
    await works.finish(script=[costly(say("Done."))], model=ModelChoice(name="anthropic:unheard-of"))

    found = await seen(works)
    assert (spent := found.project.spent) == found.people[0].spent
    assert (spent.day.estimated_usd, spent.day.unpriced_tokens) == (None, 60_000)
    assert (spent.month.estimated_usd > 0, spent.month.unpriced_tokens) == (True, 60_000)


async def test_a_members_limit_holds_for_their_chats_and_for_nobody_else(works):
    ada, bob = await works.person("member", "Ada"), await works.person("member", "Bob")
    await works(create_provider, NewProvider(kind="anthropic", url=works.model.url, key="sk-shared"))
    await limit(works, "members", month=0.01)
    run = await works.finish(script=[costly(say("Done."))], by=ada, model=PRICED)
    assert run.status == "done"

    hello = NewConversation(text="Hello", options={"model": PRICED.name})
    chat = await works(start_conversation, run.agent, hello, by=ada)

    async def ended():
        return (await works(get_conversation, chat.id, by=ada)).status in ENDED

    await soon(ended)
    assert (await works(get_conversation, chat.id, by=ada)).status == "budget_spent"
    assert len(works.model.requests) == 1
    mine, other = await seen(works, ada), await seen(works, bob)
    assert mine.reached.startswith("Ada has reached their monthly spending limit")
    assert (mine.project, mine.can, [each.person.name for each in mine.people]) == (None, [], ["Ada"])
    assert (other.reached, other.people[0].spent.month.estimated_usd) == (None, 0)

    await limit(works, ada.person, day=50)
    assert (await seen(works, ada)).reached  # her month is still that of each member
    await limit(works, ada.person, month=50)
    assert (await seen(works, ada)).reached is None


async def test_a_summary_that_is_asked_for_in_a_shared_chat_is_the_askers_spending(works):
    ada, bob = await works.person("member", "Ada"), await works.person("admin", "Bob")
    await works(create_provider, NewProvider(kind="anthropic", url=works.model.url, key="sk-shared"))
    works.model.then(say("Hello.").using(100, 10), say("The notes.").using(700, 30))
    [agent] = await works(list_agents, works.project, by=ada)
    hello = NewConversation(text="Hello", options={"model": PRICED.name})
    chat = await works(start_conversation, agent.id, hello, by=ada)
    await works.runtime.deliveries.finished(chat.id)
    await works(invite_to_conversation, chat.id, bob.person, by=ada)

    await limit(works, bob.person, day=0)
    with pytest.raises(LimitReached, match="Bob has reached"):
        await works(summarize_conversation, chat.id, SummaryRequest(), by=bob)
    assert not (await works(compact_conversation, chat.id, by=bob)).changed  # it is free, so not refused
    await limit(works, bob.person)
    await limit(works, ada.person, day=0)
    assert (await works(summarize_conversation, chat.id, SummaryRequest(), by=bob)).changed
    spent = {each.person.name: each.spent.day.output_tokens for each in (await seen(works)).people}
    assert (spent["Ada"], spent["Bob"]) == (10, 30)


async def test_a_summary_that_fails_is_charged_for_the_replies_that_it_got(works):
    works.model.then(say("Hello.").using(100, 10), say(" ").using(700, 30))
    [agent] = await works(list_agents, works.project)
    hello = NewConversation(text="Hello", options={"model": PRICED.name})
    chat = await works(start_conversation, agent.id, hello)
    await works.runtime.deliveries.finished(chat.id)
    with pytest.raises(WorkyardError, match="wrote none"):
        await works(summarize_conversation, chat.id, SummaryRequest())
    assert [each.spent.day.input_tokens for each in (await seen(works)).people] == [800]


async def test_a_day_and_a_month_each_start_afresh(works, clock):
    await works.finish(script=[costly(say("Done."))])
    await limit(works, "project", day=0.01)
    clock[0] = NOON.replace(hour=23, minute=59)
    assert (await seen(works)).reached
    clock[0] += timedelta(minutes=1)
    assert (await seen(works)).reached is None

    await limit(works, "project", month=0.01)
    clock[0] = NOON.replace(day=31)
    assert (await seen(works)).reached
    clock[0] += timedelta(hours=12)
    assert (await seen(works)).reached is None


async def test_only_admins_set_limits_and_each_change_is_audited(works):
    manager, admin = await works.person("manager"), await works.person("admin")
    with pytest.raises(NotFound):
        await limit(works, manager.person, by=manager, day=1_000)
    with pytest.raises(NotFound, match="one member by their id"):
        await limit(works, "u_nobody", day=1)
    for amount in (-1, float("nan"), float("inf")):
        with pytest.raises(ValidationError):
            NewSpendingLimits(day=amount)

    assert (await limit(works, "members", by=admin, day=0, month=1_500)).reached
    assert (await limit(works, "members", by=admin)).reached is None
    entries = (await works(list_audit, works.project)).entries
    assert [(entry.action, entry.subject) for entry in entries[:2]] == [
        ("spending_limit.removed", "Each member"),
        ("spending_limit.set", "Each member: $0.00 a day and $1,500.00 a month"),
    ]
