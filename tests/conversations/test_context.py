import asyncio
from datetime import date

import pytest
from pydantic import ValidationError

from tests.support.scripted import call, hang, say
from tests.support.yard import eventually
from workyard.agents.roster import list_agents
from workyard.conversations.composing.messages import NewMessage
from workyard.conversations.context import NewGoal, NewSummaryTerms, get_context, set_goal, set_summary_terms
from workyard.conversations.listing import get_conversation
from workyard.conversations.metering.usage import get_usage
from workyard.conversations.options import Options
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.talk import (
    ConversationChange,
    send_message,
    stop_conversation,
    update_conversation,
)
from workyard.conversations.upkeep import SummaryRequest, compact_conversation, summarize_conversation
from workyard.errors import NotFound
from workyard.projects.audit import list_audit

WINDOW = 40_000


async def chat(works, *script):
    works.model.then(*script)
    [agent] = await works(list_agents, works.project)
    body = NewConversation(text="Begin", options=Options(context_window=WINDOW))
    return await at_rest(works, (await works(start_conversation, agent.id, body)).id)


async def go_on(works, conversation, *script):
    works.model.then(*script)
    await works(send_message, conversation, NewMessage(text="Go on"))
    await at_rest(works, conversation)


async def at_rest(works, conversation):
    await works.runtime.deliveries.finished(conversation)
    assert (await works(get_conversation, conversation)).status == "done"
    return conversation


async def logged(works, conversation, kind):
    return [event for event in await works.runtime.log.read(conversation) if event.type == kind]


def words(tokens):
    return say("abc " * tokens)


async def test_the_context_is_that_of_the_last_step_with_the_last_accepted_todos(works):
    todos = [call("todos", steps=["First"]), call("todos", steps=["Second"]), call("todos", steps=3)]
    conversation = await chat(works, *todos, say('"details":{"kind":"todos"'))
    usage = (await logged(works, conversation, "model_replied"))[-1].usage

    context = await works(get_context, conversation)
    assert (context.tokens, context.context_window) == (usage.input_tokens + usage.output_tokens, WINDOW)
    assert [step.text for step in context.todos.steps] == ["Second"]
    assert (context.summary, context.goal, context.terms.threshold) == (None, None, 0.8)

    await works(update_conversation, conversation, ConversationChange(options=Options(context_window=9_000)))
    assert (await works(get_context, conversation)).context_window == 9_000


async def test_a_change_of_settings_is_audited_whether_it_comes_alone_or_with_a_message(works):
    conversation = await chat(works, say("One."), say("Two."), say("Three."))
    await works(update_conversation, conversation, ConversationChange(options=Options(guard="safe")))
    for guard in ("safe", "auto"):
        await works(send_message, conversation, NewMessage(text="Go on", options=Options(guard=guard)))
        await at_rest(works, conversation)
    trail = (await works(list_audit, works.project)).entries
    assert [each.subject for each in trail if each.action == "conversation.changed"] == [
        "Begin: auto guard, scripted",
        "Begin: safe guard, scripted",
    ]


async def test_pruning_and_a_summary_each_lower_the_meter_by_what_they_freed(works):
    conversation = await chat(works, call("shell", command="seq 3000"), words(2_000))
    await go_on(works, conversation, say("Short."))
    before = await works(get_context, conversation)

    await works(compact_conversation, conversation)
    works.model.then(say("NOTES"))
    await works(summarize_conversation, conversation, SummaryRequest())

    after, [pruned] = (
        await works(get_context, conversation),
        await logged(works, conversation, "context_compacted"),
    )
    assert 1_900 < after.summary.tokens_freed < 2_300
    assert after.tokens == before.tokens - pruned.tokens_freed - after.summary.tokens_freed > 0


async def test_a_goal_starts_no_turn_and_outlasts_every_summary_until_it_is_cleared(works):
    conversation = await chat(works, call("todos", steps=["Write it"], goal="A parser"), words(500))
    for _ in range(2):
        assert (
            await works(set_goal, conversation, NewGoal(goal=" Ship by Friday "))
        ).goal == "Ship by Friday"
    assert len(await logged(works, conversation, "goal_set")) == 1
    for _ in range(2):
        await go_on(works, conversation, words(500))
        works.model.then(say("NOTES"))
        await works(summarize_conversation, conversation, SummaryRequest())
    await go_on(works, conversation, say("Done."))

    assert "```\nShip by Friday\n```" in works.model.requests[-1].text
    assert (
        "**Todos**\n\nA parser\n\n- Write it (pending)"
        in (await works(get_context, conversation)).summary.text
    )
    assert (await works(get_conversation, conversation)).turns == 4
    assert (await works(set_goal, conversation, NewGoal(goal=" "))).goal is None


async def test_a_lower_threshold_summarizes_sooner_and_every_summary_has_the_focus(works):
    conversation = await chat(works, words(WINDOW // 2))
    await go_on(works, conversation, say("Still room."))
    assert not await logged(works, conversation, "context_summarized")

    await works(set_summary_terms, conversation, NewSummaryTerms(threshold=0.5, focus="the schema"))
    await works(update_conversation, conversation, ConversationChange(options=Options(guard="auto")))
    await go_on(works, conversation, *[lambda request: words(500) if request.tools else say("NOTES")] * 5)
    assert "the schema" in works.model.requests[-2].system
    assert (await works(get_context, conversation)).summary.mode == "automatic"

    await works(summarize_conversation, conversation, SummaryRequest(focus="the parser"))
    assert all(focus in works.model.requests[-1].system for focus in ("the schema", "the parser"))
    assert (await works(get_context, conversation)).terms.threshold == 0.5


async def test_pruning_that_would_stay_above_a_lowered_threshold_is_not_enough(works):
    conversation = await chat(works, call("shell", command="seq 2000"), words(WINDOW * 2 // 5))
    await works(set_summary_terms, conversation, NewSummaryTerms(threshold=0.5))
    await go_on(works, conversation, *[say("NOTES")] * 4)
    assert await logged(works, conversation, "context_summarized")
    assert not await logged(works, conversation, "context_compacted")


async def test_a_stop_ends_a_summary_that_was_asked_for_and_the_conversation_goes_on(works):
    conversation = await chat(works, words(500))
    works.model.then(hang())
    summary = asyncio.create_task(works(summarize_conversation, conversation, SummaryRequest()))
    await asyncio.to_thread(eventually, lambda: len(works.model.requests) == 2)
    await works(stop_conversation, conversation)

    assert (await summary).model_dump() == {"changed": False, "stopped": True}
    await go_on(works, conversation, say("Done."))
    assert (await works(get_context, conversation)).summary is None


async def test_a_summary_that_is_stopped_part_way_is_charged_for_the_pieces_that_were_written(works):
    conversation = await chat(works, words(WINDOW // 2).using(10, 1))
    works.model.then(say("NOTES").using(700, 30), hang())
    summary = asyncio.create_task(works(summarize_conversation, conversation, SummaryRequest()))
    await asyncio.to_thread(eventually, lambda: len(works.model.requests) == 3)
    await works(stop_conversation, conversation)

    assert (await summary).stopped
    [person] = (await works(get_usage, works.project, since=date.min)).people
    assert person.input_tokens == 710


async def test_someone_who_takes_no_part_can_neither_read_nor_set_it(works):
    conversation, stranger = await chat(works, say("Hi.")), await works.person("member")
    for operation, *body in [
        [get_context],
        [set_goal, NewGoal(goal="Mine")],
        [set_summary_terms, NewSummaryTerms()],
    ]:
        with pytest.raises(NotFound):
            await works(operation, conversation, *body, by=stranger)


@pytest.mark.parametrize("terms", [{"threshold": 0.49}, {"threshold": 80}, {"treshold": 0.6}])
def test_terms_out_of_range_or_misspelt_are_refused(terms):
    with pytest.raises(ValidationError):
        NewSummaryTerms(**terms)


def test_a_script_sets_reads_and_clears_a_goal(yard):
    conversation = yard.run(script=[say("Hi.")]).conversation
    assert yard("conversations", "goal", conversation, "Ship it").code == 0
    assert yard("conversations", "goal", conversation).out == "Goal: Ship it\n"
    assert yard("conversations", "goal", conversation, "").out == "It has no goal.\n"
