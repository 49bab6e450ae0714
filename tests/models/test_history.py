import pytest

from tests.models.exchange import DIALECTS
from tests.support.scripted import call, say, think
from workyard.models.protocol import AssistantMessage, ResultMessage, UserMessage
from workyard.values.content import Attached, Call, Image, Text, Thinking

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

PIXEL = Image(
    media_type="image/png",
    base64="iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==",
)
THOUGHTFUL = think("A private plan.") + say("Looking.") + call("shell", command="ls")


def calling(*ids):
    return AssistantMessage(tuple(Call(id=i, tool="shell", arguments={}) for i in ids), "another")


async def test_thinking_goes_back_to_the_model_that_wrote_it(serve, provider):
    exchange = serve(provider, THOUGHTFUL, effort="low")
    await exchange.step()
    await exchange.step()
    field = {
        "anthropic": b'"signature"',
        "openai": b'"encrypted_content"',
        "compatible": b'"reasoning_content"',
    }
    assert field[provider] in exchange.sent.raw
    assert b"A private plan." in exchange.sent.raw


@pytest.mark.parametrize("successor", DIALECTS)
async def test_another_model_gets_the_history_without_the_thinking(serve, provider, successor):
    first = serve(provider, THOUGHTFUL)
    await first.step()
    second = serve(successor, name=f"{successor}:other")
    second.messages = first.messages
    await second.step()
    assert second.sent.results == ["ran {'command': 'ls'}"]
    assert "Looking." in second.sent.text
    assert b"A private plan." not in second.sent.raw


async def test_call_ids_of_any_shape_are_made_acceptable(serve, provider):
    ids = ["functions.shell:0", "functions.shell.0", "x" * 200, "é"]
    exchange = serve(provider)
    exchange.messages += [calling(*ids), *(ResultMessage(i, "shell", i) for i in ids)]
    await exchange.step()
    assert exchange.sent.results == ids


async def test_a_reply_of_only_thinking_is_left_out(serve, provider):
    exchange = serve(provider, think("Out of room").finishing("length"))
    await exchange.step()
    await exchange.step()
    assert b"Out of room" not in exchange.sent.raw


async def test_what_stops_and_steering_leave_behind_is_accepted(serve, provider):
    exchange = serve(provider)
    name = exchange.model.name
    exchange.messages += [
        UserMessage(" "),
        AssistantMessage((Thinking(text="Unsigned"), Text(text="Half a")), name),
        UserMessage("caf\udce9"),
        AssistantMessage((Text(text="\n"),), name),
        AssistantMessage((), name),
        calling("a", "b"),
        ResultMessage("a", "shell", "", failed=True),
        ResultMessage("b", "shell", 'Denied: "no"', failed=True),
        UserMessage("Steer"),
    ]
    await exchange.step()
    said = ["Hello", "(empty)", "Half a", "caf\ufffd", "(empty)", 'Denied: "no"', "Steer"]
    assert exchange.sent.text.splitlines() == said


async def test_images_go_with_messages_and_with_results(serve, provider):
    exchange = serve(provider)
    exchange.messages = [
        UserMessage("", (Attached(name="dot.png", **dict(PIXEL)),)),
        calling("a", "b"),
        ResultMessage("a", "shell", "A picture", (PIXEL,)),
        ResultMessage("b", "shell", "Words"),
    ]
    await exchange.step()
    assert exchange.sent.raw.count(PIXEL.base64.encode()) == 2
    assert "A picture" in exchange.sent.results[0]


async def test_each_request_begins_with_the_whole_of_the_last(serve, provider):
    exchange = serve(provider, call("shell"), THOUGHTFUL, say("Found."), call("shell"), THOUGHTFUL)
    field = "input" if provider == "openai" else "messages"
    earlier = []
    for _ in range(6):
        await exchange.step()
        history = exchange.sent.body[field]
        assert repr(history[: len(earlier)]) == repr(earlier)
        earlier = history


async def test_a_changed_history_and_changed_tools_are_sent_as_they_now_are(serve, provider):
    exchange = serve(provider)
    exchange.messages += [
        calling("a", "b"),
        ResultMessage("a", "shell", "Long"),
        ResultMessage("b", "shell", "B"),
    ]
    await exchange.step()
    exchange.messages[2] = ResultMessage("a", "shell", "Pruned")
    await exchange.step(functions=[])
    assert (exchange.sent.results, exchange.sent.tools) == (["Pruned", "B"], [])
