"""Against the protocol's own reference server, and its conformance suite."""

import json
import re
import sys

import pytest

from tests.mcp.conformance import run
from tests.support.programs import PROGRAMS
from tests.support.scripted import call, say
from tests.support.works import soon
from workyard.conversations.talk import stop_conversation
from workyard.errors import InvalidInput, NotFound
from workyard.mcp import offers
from workyard.mcp.offers import McpPromptChoice, McpResourceChoice
from workyard.tasks.attachments import download_attachment
from workyard.tasks.writing import NewTask, create_task


async def test_tools_resources_prompts_and_forms_of_the_reference_server(desk, monkeypatch):
    server = await desk.add("everything", command=str(PROGRAMS / "mcp-server-everything"))
    assert (server.health, "STDIO" in server.stderr) == ("ok", True)

    chat = await desk.start(
        call("get-sum", a=2, b=3)
        + call("get-tiny-image")
        + call("get-structured-content", location="Chicago"),
        call("get-sum", a="two"),
        call("trigger-elicitation-request"),
        say("Done"),
    )
    await desk.reply("Ada")
    assert "dark and stormy" in (await desk.reply("Send it")).subject.question
    total, picture, weather, wrong, form = await desk.results(chat)
    assert total.text == "The sum of 2 and 3 is 5."
    assert [image.media_type for image in picture.images] == ["image/png"]
    assert weather.details.structured == json.loads(weather.text)
    assert (wrong.outcome, "Name: Ada" in form.text) == ("error", True)
    assert '"firstLine": "It was a dark and stormy night."' in form.text, "defaults are sent"

    [found] = await desk(offers.list_mcp_resources, desk.project, "everything architecture")
    choice = McpResourceChoice(server=server.id, uri=found.uri)
    upload = await desk(offers.upload_mcp_resource, choice)
    task = await desk(create_task, desk.project, NewTask(title="Read it"))
    attached = await desk(download_attachment, (await desk(offers.attach_mcp_resource, task.id, choice)).id)
    assert (upload.name, upload.bytes) == ("architecture.md", len(attached.content))
    assert attached.content.startswith(b"# Everything Server")
    with pytest.raises(NotFound, match="lists no such resource"):
        await desk(
            offers.upload_mcp_resource,
            McpResourceChoice(server=server.id, uri="demo://resource/dynamic/text/1"),
        )

    async def render(name, **arguments):
        return await desk(
            offers.render_mcp_prompt, McpPromptChoice(server=server.id, name=name, arguments=arguments)
        )

    assert "args-prompt" in [prompt.name for prompt in await desk(offers.list_mcp_prompts, desk.project)]
    assert (await render("args-prompt", city="Oslo", state="")).text == "What's weather in Oslo?"
    with pytest.raises(InvalidInput, match="needs city"):
        await render("args-prompt")
    embedded = await render("resource-prompt", resourceType="Text", resourceId="1")
    assert embedded.text.endswith(f"[{embedded.uploads[0].name}]")
    monkeypatch.setattr(offers, "MAX_PROMPT_CHARS", 5)
    with pytest.raises(InvalidInput, match="limit of 5 characters"):
        await render("args-prompt", city="Oslo")

    chat = await desk.start(call("trigger-long-running-operation", duration=600, steps=6_000))
    assert {event.total for event in await soon(lambda: desk.events(chat, "tool_progressed"))} == {6_000}
    await desk(stop_conversation, chat)
    assert [result.outcome for result in await desk.results(chat)] == ["stopped"]


MODERN = """
from typing import Annotated
from mcp.server.mcpserver import Context, Elicit, MCPServer, Resolve
from pydantic import BaseModel

server = MCPServer("modern")

class Who(BaseModel):
    name: str

def who() -> Elicit[Who]:
    return Elicit("Who is there?", Who)

@server.tool()
async def greet(person: Annotated[Who, Resolve(who)], ctx: Context) -> str:
    server.add_tool(lambda: "Bye", name="leave")
    await ctx.notify_tools_changed()
    return f"Hello, {person.name} ({ctx.protocol_version})"

server.run()
"""


async def test_a_server_of_the_2026_protocol_asks_and_changes_its_list(desk):
    assert (await desk.add("modern", command=sys.executable, args=["-c", MODERN])).problem is None
    chat = await desk.start(call("greet"), say("Done"))
    await desk.reply("Ada")
    assert [result.text for result in await desk.results(chat)] == ["Hello, Ada (2026-07-28)"]

    async def has_grown():
        return len((await desk.server()).tools) == 2

    await soon(has_grown)


async def test_the_conformance_suite_accepts_a_second_sign_in_for_more_scopes(desk):
    passed, report = await run(desk, "auth/scope-step-up")
    assert passed, report
    assert re.search(r"Passed: [1-9]", report)
