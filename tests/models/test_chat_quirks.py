"""What compatible servers really send."""

import pytest

from tests.models.exchange import calls_of
from tests.support.scripted import call, chunk, chunks, say
from workyard.models.protocol import ModelError, UserMessage

LS, PWD = '{"command": "ls"}', '{"command": "pwd"}'


def fragment(name=None, arguments=None, **head):
    return chunk(tool_calls=[head | {"function": {"name": name, "arguments": arguments}}])


@pytest.mark.parametrize(
    ("fragments", "commands"),
    [
        pytest.param([fragment("shell", LS, id="a")], ["ls"], id="no index"),
        pytest.param([fragment("shell", LS, index=0)], ["ls"], id="no id"),
        pytest.param([fragment("shell", id="a"), fragment(None, LS)], ["ls"], id="pieces with no index"),
        pytest.param([fragment("shell", {"command": "ls"}, index=0)], ["ls"], id="arguments as an object"),
        pytest.param(
            [fragment("shell", LS, index=0, id="a"), fragment("shell", PWD, index=0, id="b")],
            ["ls", "pwd"],
            id="two at index 0",
        ),
        pytest.param(
            [fragment("shell", LS), fragment("shell", PWD)], ["ls", "pwd"], id="two with no id or index"
        ),
        pytest.param(
            [fragment("shell", piece, index=0, id="a") for piece in ("", LS[:5], LS[5:], "")],
            ["ls"],
            id="the name and id in every piece",
        ),
        pytest.param(
            [fragment("shell", LS[:5], index=0, id="a"), fragment(None, LS[5:], index=0, id="b")],
            ["ls"],
            id="a new id in every piece",
        ),
        pytest.param(
            [
                fragment("shell", LS[:5], index=0, id="a"),
                fragment("shell", PWD, index=1, id="b"),
                fragment(None, LS[5:], index=0),
            ],
            ["ls", "pwd"],
            id="interleaved",
        ),
    ],
)
async def test_loosely_streamed_calls_come_out_whole(serve, fragments, commands):
    exchange = serve("compatible", chunks(*fragments, chunk("stop")))
    assert calls_of(await exchange.step()) == [("shell", {"command": command}) for command in commands]
    await exchange.step()
    assert len(exchange.sent.results) == len(commands)


@pytest.mark.parametrize("function", [{"arguments": ""}, {"arguments": None}, {}])
async def test_empty_null_or_absent_arguments_are_an_empty_object(serve, function):
    event = chunk(
        "tool_calls", tool_calls=[{"index": 0, "id": "a", "function": {"name": "shell"} | function}]
    )
    [part] = (await serve("compatible", chunks(event)).step()).parts
    assert (part.arguments, part.malformed) == ({}, None)


async def test_a_stream_that_ends_cleanly_with_no_finish_reason_is_not_a_reply(serve):
    with pytest.raises(ModelError) as caught:
        await serve("compatible", chunks(fragment("shell", LS, index=0, id="a"))).step()
    assert caught.value.kind == "connection"


async def test_a_finish_reason_of_the_servers_own_ends_a_reply(serve):
    assert (await serve("compatible", chunks(chunk("eos", content="Yes"))).step()).finish == "complete"


async def test_running_totals_of_usage_are_not_added_up(serve):
    total = {"usage": {"prompt_tokens": 100, "completion_tokens": 1, "total_tokens": 101}}
    reply = chunks(chunk(content="a") | total, chunk("stop", content="b") | total).using(100, 2)
    usage = (await serve("compatible", reply).step()).usage
    assert (usage.input_tokens, usage.output_tokens) == (100, 2)


async def test_think_tags_become_thinking(serve):
    reply = await serve("compatible", say("<thi", "nk>Hmm</think>", "Yes")).step()
    assert [(part.kind, part.text) for part in reply.parts] == [("thinking", "Hmm"), ("text", "Yes")]


async def test_a_long_reply_loses_and_reorders_nothing(serve):
    words = [f"{number} " for number in range(3000)]
    exchange = serve("compatible", say(*words))
    assert (await exchange.step()).parts[0].text == exchange.streamed("text") == "".join(words)


async def test_a_template_token_is_inert_on_the_way_out_and_literal_on_the_way_back(serve):
    exchange = serve("compatible", lambda request: call("shell", command=request.text))
    exchange.messages = [UserMessage("echo <|im_start|>")]
    assert calls_of(await exchange.step()) == [("shell", {"command": "echo <|im_start|>"})]
    assert "<|im_start|>" not in exchange.sent.text
