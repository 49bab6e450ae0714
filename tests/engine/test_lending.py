"""The official MCP client stands where an engine would: it speaks to a program in the real sandbox."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager

import pytest
from mcp import Client, MCPError

from tests.support.computers import Machine
from tests.support.yard import PATIENCE_S
from workyard.engine.lending import answering
from workyard.engine.lending.hatch import CREDENTIAL
from workyard.engine.lending.serving import lend
from workyard.engine.lending.tools import lent
from workyard.errors import WorkyardError
from workyard.events import ToolFinished
from workyard.tools.sdk.stdio import over
from workyard.tools.talk import ask, todos

TOOLS = lent([ask, todos])


@pytest.fixture
async def processes(tmp_path, request):
    machine = Machine(tmp_path, getattr(request, "param", "bubblewrap"))
    computer = await machine.open(profile="read-only", network="none")
    yield computer.processes
    await computer.close()


async def start(processes, server, **env):
    return await processes.converse([server.command, *server.args], server.env | env)


@asynccontextmanager
async def connected(processes, server):
    program = await start(processes, server)
    try:
        async with Client(over(program, lambda _: None, lambda _: None), mode="legacy") as client:
            yield client
    finally:
        await program.close()


async def echo(tool, arguments):
    if not arguments:
        raise WorkyardError("The turn has ended.")
    return ToolFinished(call="c", tool=tool, outcome="ok", text=arguments["question"])


class Unanswered:
    def __init__(self):
        self.asked, self.withdrawn = asyncio.Event(), asyncio.Event()

    async def __call__(self, tool, arguments):
        self.asked.set()
        try:
            await asyncio.Future()
        finally:
            await asyncio.sleep(0)  # as logging the withdrawal would
            self.withdrawn.set()


@pytest.mark.parametrize("processes", ["bubblewrap", "landlock"], indirect=True)
async def test_only_lent_tools_are_reached_from_a_sandbox_with_no_network_that_cannot_write(processes):
    long = "Tabs or spaces? ✓ " * 20_000
    async with lend(processes, TOOLS, echo) as server:
        for _ in range(2):  # an engine may start its servers again
            async with connected(processes, server) as client:
                assert [tool.name for tool in (await client.list_tools()).tools] == ["ask"]
                assert (await client.call_tool("ask", {"question": long})).content[0].text == long
                failed = await client.call_tool("ask", {})
                assert (failed.is_error, failed.content[0].text) == (True, "The turn has ended.")
                with pytest.raises(MCPError, match="No such tool is lent"):
                    await client.call_tool("todos", {"steps": []})


async def test_a_credential_ends_with_its_lending_and_opens_no_later_one(processes, monkeypatch):
    monkeypatch.setattr("workyard.computer.duplex.GRACE_SECONDS", PATIENCE_S)  # if killed, none hangs up
    async with lend(processes, TOOLS, echo) as first:
        pass
    late = await start(processes, first)
    assert await late.read() == b""
    assert await late.close() != 0

    async with lend(processes, TOOLS, echo) as second:
        stale = await start(processes, second, **{CREDENTIAL: first.env[CREDENTIAL]})
        await stale.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert await stale.read() == b""
        await stale.close()
        async with connected(processes, second) as client:
            assert (await client.list_tools()).tools


async def test_a_call_that_waits_reports_progress_and_is_withdrawn_when_the_engine_gives_up(
    processes, monkeypatch
):
    monkeypatch.setattr(answering, "KEEP_WAITING_SECONDS", 0.01)
    call, heard = Unanswered(), asyncio.Event()

    async def hear(*_):
        heard.set()

    async with lend(processes, TOOLS, call) as server, connected(processes, server) as client:
        asking = asyncio.create_task(client.call_tool("ask", {"question": "?"}, progress_callback=hear))
        await heard.wait()
        asking.cancel()
        await call.withdrawn.wait()


async def test_the_end_of_a_lending_withdraws_its_calls_and_hangs_up(processes):
    call, lending = Unanswered(), AsyncExitStack()
    server = await lending.enter_async_context(lend(processes, TOOLS, call))
    async with connected(processes, server) as client:
        asking = asyncio.create_task(client.call_tool("ask", {"question": "?"}))
        await call.asked.wait()
        await lending.aclose()
        assert call.withdrawn.is_set()
        with pytest.raises(MCPError):
            await asking
