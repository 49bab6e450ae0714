import asyncio

import pytest

from tests.models.exchange import calls_of
from tests.support.scripted import call, calls, hang, say, think
from workyard.models.protocol import Request

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


async def test_thinking_text_and_calls_stream_and_arrive_in_order(serve, provider):
    both = calls(call("shell", command="ls"), call("shell", command="pwd"))
    exchange = serve(provider, think("Let me ", "see.") + say("Two ", "things ", "first.") + both)
    reply = await exchange.step()
    assert [part.kind for part in reply.parts] == ["thinking", "text", "call", "call"]
    assert [part.text for part in reply.parts[:2]] == ["Let me see.", "Two things first."]
    assert (exchange.streamed("thinking"), exchange.streamed("text")) == ("Let me see.", "Two things first.")
    assert calls_of(reply) == [("shell", {"command": "ls"}), ("shell", {"command": "pwd"})]
    assert reply.finish == "complete"
    assert (exchange.sent.system, exchange.sent.tools, exchange.sent.text) == (
        "Be brief.",
        ["shell"],
        "Hello",
    )


async def test_text_is_shown_while_the_server_is_silent_and_cancelling_hangs_up(serve, provider):
    exchange = serve(provider, say("So ", "far") + hang())
    shown = asyncio.Queue()
    replying = asyncio.create_task(exchange.model.reply(Request("", exchange.messages), shown.put_nowait))
    text = ""
    while text != "So far":
        text += (await shown.get()).text
    replying.cancel()
    with pytest.raises(asyncio.CancelledError):
        await replying
    assert await asyncio.to_thread(exchange.server.abandoned.wait, 30)
    assert (await exchange.step()).parts[0].text == "Done."


async def test_a_listener_that_fails_ends_the_request_with_its_own_error(serve, provider):
    exchange = serve(provider, say("So far") + hang())
    with pytest.raises(ZeroDivisionError):
        await exchange.model.reply(Request("", exchange.messages), lambda _: 1 / 0)
    assert await asyncio.to_thread(exchange.server.abandoned.wait, 30)


@pytest.mark.parametrize("finish", ["length", "filtered"])
async def test_a_reply_says_why_it_ended_early(serve, provider, finish):
    assert (await serve(provider, say("Half").finishing(finish)).step()).finish == finish


@pytest.mark.parametrize("raw", ["", " ", "null", "{}"])
async def test_no_arguments_are_an_empty_object(serve, provider, raw):
    [part] = (await serve(provider, call("shell", raw=raw)).step()).parts
    assert (part.arguments, part.malformed) == ({}, None)


@pytest.mark.parametrize("raw", ['{"command": ', "[1]", '{"n": NaN}', '{"n": 1e999}', r'{"text": "\ud83d"}'])
async def test_arguments_that_are_no_json_object_are_kept_aside_and_never_sent_back(serve, provider, raw):
    exchange = serve(provider, call("shell", raw=raw))
    [part] = (await exchange.step()).parts
    assert (part.arguments, part.malformed) == ({}, raw)
    await exchange.step()
    assert exchange.sent.results == ["ran {}"]


async def test_an_unknown_tool_name_is_reported_as_written_and_the_history_stays_acceptable(serve, provider):
    exchange = serve(provider, call("read.file!"))
    assert calls_of(await exchange.step()) == [("read.file!", {})]
    assert (await exchange.step()).parts[0].text == "Done."


async def test_surrogates_and_nuls_can_be_stored_and_sent_back(serve, provider):
    exchange = serve(provider, say("\ud83d", "\ude00 \ud83d \x00") + call("shell", command="a\x00b"))
    reply = await exchange.step()
    assert reply.parts[0].text == "😀 \ufffd \x00"
    assert calls_of(reply) == [("shell", {"command": "a\x00b"})]
    assert exchange.streamed("text").encode().endswith(b"\x00")
    await exchange.step()
    assert "😀 \ufffd \x00" in exchange.sent.text


async def test_usage_counts_the_cached_part_within_the_input(serve, provider):
    exchange = serve(provider, say("Hi").using(1000, 50, cached=800))
    usage = (await exchange.step()).usage
    assert (usage.input_tokens, usage.cache_read_tokens, usage.output_tokens) == (1000, 800, 50)
    assert usage.model == exchange.model.name
