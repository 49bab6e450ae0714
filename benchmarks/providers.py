"""What each provider's SDK costs in CPU: for a request, as its history grows, and for a token.

`peers` uses chat completions, and these are the figures to add for another provider. Only this thread's
CPU is counted, since the scripted model has its own. The scripted Gemini sends each text whole.
"""

import asyncio
import time
from collections.abc import Iterator
from statistics import median

from benchmarks.figures import Figure
from tests.models.exchange import NAMES, Exchange
from tests.support.scripted import ScriptedModel, call, say
from workyard.models.protocol import AssistantMessage, Message, ResultMessage
from workyard.values.content import Call

STEPS, TOKENS, REQUESTS = 200, 5_000, 7
OUTPUT = "123\n" * 400


def steps(count: int) -> Iterator[Message]:
    for number in range(count):
        yield AssistantMessage((Call(id=f"c{number}", tool="shell", arguments={"command": "seq 400"}),), "")
        yield ResultMessage(f"c{number}", "shell", OUTPUT)


async def cpu_seconds(exchange: Exchange) -> float:
    began = time.thread_time()
    await exchange.step()
    exchange.server.requests.clear()
    return time.thread_time() - began


async def figures_of(provider: str, scale: int) -> list[Figure]:
    words = [f"word{number % 100} " for number in range(TOKENS * scale)]
    replies = [call("shell", command="true")] * 2 * REQUESTS
    with ScriptedModel(say("Ready."), say(*words), *replies) as server:
        exchange = Exchange(provider, server)
        await exchange.step()
        token = await cpu_seconds(exchange) / len(words)
        del exchange.messages[1:]
        short = median([await cpu_seconds(exchange) for _ in range(REQUESTS)])
        exchange.messages += steps(STEPS * scale)
        long = median([await cpu_seconds(exchange) for _ in range(REQUESTS)])
        await exchange.model.close()
    return [
        Figure(f"{provider}: a first request", 1e3 * short, "ms"),
        Figure(f"{provider}: one after those steps", 1e3 * long, "ms"),
        *([] if provider == "google" else [Figure(f"{provider}: a token", 1e6 * token, "µs")]),
    ]


def measure(scale: int) -> Iterator[Figure]:
    yield Figure("Steps in the history", STEPS * scale)
    for provider in NAMES:
        yield from asyncio.run(figures_of(provider, scale))
