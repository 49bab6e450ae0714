import socket
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from traceback import format_exception

import pytest

from tests.models.exchange import DIALECTS, KEY
from tests.support.scripted import Failure, call, calls, chunk, chunks, cut, fail, hang, say
from tests.support.scripted.replies import Reply, Say
from workyard.models.protocol import ModelError, Request, UserMessage
from workyard.models.providers import open_model
from workyard.values.terms import ModelChoice


async def failure_of(exchange):
    with pytest.raises(ModelError) as caught:
        await exchange.step()
    assert len(exchange.server.requests) == 1, "only the loop may retry"
    return caught.value


@pytest.mark.parametrize(
    ("status", "kind"),
    [
        (400, "rejected"),
        (401, "auth"),
        (402, "rejected"),
        (404, "rejected"),
        (413, "overflow"),
        (429, "rate_limit"),
        (500, "unavailable"),
        (529, "unavailable"),
    ],
)
async def test_a_status_has_a_kind_and_quotes_the_server(serve, provider, status, kind):
    error = await failure_of(serve(provider, fail(status, "In its own words")))
    assert error.kind == kind
    assert str(error).endswith(f"(HTTP {status}: In its own words)")


async def test_retry_after_is_read_in_seconds(serve, provider):
    assert (await failure_of(serve(provider, fail(429, retry_after=4)))).retry_after == 4


async def test_retry_after_is_read_as_a_date(serve, provider):
    date = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert 3000 < (await failure_of(serve(provider, fail(503, retry_after=date)))).retry_after <= 3600


async def test_a_refused_key_is_named_by_its_variable_and_never_shown(serve, provider):
    error = await failure_of(serve(provider, fail(401, f"Incorrect key: {KEY}")))
    assert "_API_KEY. Set a key" in str(error)
    assert KEY not in str(error)
    assert error.__cause__ is None


async def test_a_dropped_connection_yields_no_half_call(serve, provider):
    error = await failure_of(
        serve(provider, cut(say("Removing.") + call("shell", command="rm -r build/tmp")))
    )
    assert error.kind == "connection"


@pytest.mark.parametrize("provider", [*DIALECTS, "openrouter"])
async def test_a_stream_that_a_proxy_closes_cleanly_but_early_is_not_a_reply(serve, provider):
    error = await failure_of(serve(provider, cut(call("shell", command="ls"), cleanly=True)))
    assert error.kind == "connection"


async def test_an_error_within_a_stream_can_be_retried(serve, provider):
    event = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    error = await failure_of(serve(provider, say("So far") + chunks(event)))
    assert error.kind == "unavailable"
    assert "Overloaded" in str(error)


@pytest.mark.parametrize("provider", ["compatible", "openrouter"])
async def test_a_reply_that_finishes_in_error_is_not_a_reply(serve, provider):
    assert (await failure_of(serve(provider, chunks(chunk("error", content="So far"))))).kind == "unavailable"


async def test_an_overflow_tells_the_window_where_the_server_does(serve, provider):
    exchange = serve(provider, window=500)
    exchange.messages = [UserMessage("word " * 1000)]
    error = await failure_of(exchange)
    assert (error.kind, error.window) == ("overflow", None if provider == "openai" else 500)


@pytest.mark.parametrize(
    ("message", "window"),
    [
        ("request (6010 tokens) exceeds the available context size (2048 tokens), try increasing it", 2048),
        ("The input token count (9000) exceeds the maximum number of tokens allowed (8192).", 8192),
        ("the input length exceeds the context length", None),
    ],
)
async def test_other_servers_overflows_are_known_by_their_words(serve, message, window):
    error = await failure_of(serve("compatible", fail(400, message)))
    assert (error.kind, error.window) == ("overflow", window)


async def test_too_many_tools_are_named_as_the_cause(serve):
    said = "Invalid 'tools': array too long. Expected an array with maximum length 128, but got 130."
    assert "has more tools than" in str(await failure_of(serve("compatible", fail(400, said))))


async def test_a_spent_quota_is_not_a_rate_limit(serve):
    body = {"error": {"message": "You exceeded your current quota", "code": "insufficient_quota"}}
    error = await failure_of(serve("openai", Failure(429, body)))
    assert error.kind == "rejected"
    assert "out of credit" in str(error)


@pytest.mark.parametrize("status", [200, 502])
async def test_a_web_page_in_place_of_a_reply_gives_a_short_error(serve, provider, status):
    error = await failure_of(serve(provider, Failure(status, "<html>\n" + "<p>Gateway</p>\n" * 1000)))
    assert error.kind == "unavailable"
    assert len(str(error)) < 600


async def test_ollama_says_how_to_fetch_a_missing_model(serve):
    assert "ollama pull qwen3:8b" in str(await failure_of(serve("ollama", fail(404))))


async def test_a_server_that_is_not_running_is_named():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"
        model = open_model(ModelChoice(name="local", base_url=url), {})
        with pytest.raises(ModelError, match=f"Cannot reach {url}") as caught:
            await model.reply(Request("", [UserMessage("Hello")]), print)
        await model.close()
    assert caught.value.kind == "connection"


@pytest.mark.parametrize(
    "echo",
    [
        chunks({"type": "error", "error": {"type": "api_error", "message": KEY}}),
        chunks({"type": "response.failed", "response": {"error": {"code": "bad", "message": KEY}}}),
        chunks({"type": "error", "code": KEY, "message": KEY}),
        chunks({"type": "message_delta", "delta": KEY, "choices": KEY, "candidates": KEY}),
        chunks(f"Bad key {KEY}"),
        Failure(200, f"<p>Bad key {KEY}"),
        Failure(400, {"detail": [{"input": f"{'x' * 380} {KEY}"}]}),
    ],
    ids=range(7),
)
async def test_however_a_server_echoes_the_key_the_failure_is_explained_without_it(serve, provider, echo):
    error = await failure_of(serve(provider, echo if isinstance(echo, Failure) else cut(echo, cleanly=True)))
    assert KEY[:5] not in "".join(format_exception(error))


@pytest.mark.parametrize(
    "endless",
    [say("a" * 60, "b" * 60, "c" * 60), call("shell", command="a" * 300), calls(*[call("list_agents")] * 20)],
)
async def test_a_reply_that_goes_on_and_on_is_given_up(serve, provider, endless, monkeypatch):
    monkeypatch.setattr("workyard.models.adapter.MAX_REPLY_CHARS", 100)
    assert "wrote over 100 characters" in str(await failure_of(serve(provider, endless)))


async def test_a_silent_model_is_given_up_and_may_be_tried_again(serve, monkeypatch):
    monkeypatch.setattr("workyard.models.connect.SILENCE_SECONDS", 0.05)
    with pytest.raises(ModelError) as caught:
        await serve("openai", hang()).step()
    assert (caught.value.kind, "took too long" in str(caught.value)) == ("connection", True)


async def test_a_fault_of_whoever_reads_the_tokens_is_not_blamed_on_the_provider(serve, provider):
    exchange = serve(provider, say("Hello", " there"))
    with pytest.raises(KeyError):
        await exchange.model.reply(Request("", [UserMessage("Hi")]), lambda delta: {}[delta.text])


async def test_text_that_is_no_string_is_the_providers_failure(serve):
    error = await failure_of(serve("anthropic", Reply((Say((["a"],)),))))
    assert "sent no usable reply" in str(error)
