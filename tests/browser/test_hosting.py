import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.yard import PATIENCE_S


@pytest.mark.thorough
def test_a_key_is_made_its_call_approved_and_undone_and_then_it_is_revoked(page, server, axe):
    page.goto(f"/agents/{server.assistant}?view=config#hosted-mcp")
    section = page.get_by_role("region", name="Hosted MCP")
    with page.expect_response(lambda response: response.request.method == "PATCH"):
        section.get_by_role("checkbox", name="fs_write").check()
    section.get_by_role("button", name="New key").click()
    page.get_by_role("dialog").get_by_label("Name").fill("Editor")
    page.get_by_role("checkbox", name="Allow changes").check()
    page.get_by_role("combobox", name="Guard", exact=True).select_option("safe")
    page.get_by_role("button", name="Create key").click()
    entry = json.loads(page.get_by_label("Client configuration").input_value())["mcpServers"]["workyard"]
    page.get_by_role("button", name="Done").click()
    expect(section).to_contain_text("Allows changes, Safe guard")
    axe(page)

    params = {"name": "fs_write", "arguments": {"path": "note.txt", "content": "From outside\n"}}
    write = partial(
        httpx2.post,
        entry["url"],
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params},
        headers=entry["headers"] | {"Accept": "application/json, text/event-stream"},
        timeout=PATIENCE_S,
        trust_env=False,
    )
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        page.goto("/runs")
        needs_you = page.get_by_role("region", name="Needs you")
        expect(needs_you).to_contain_text("Outside client “Editor” asks for this, not the agent.")
        expect(needs_you).to_contain_text("Waiting · assistant")
        axe(page)
        needs_you.get_by_role("link", name="Outside client “Editor”").click()
        expect(page.get_by_text("These calls come from an outside MCP client")).to_be_visible()
        page.get_by_role("button", name="Allow once").click()
        assert '"isError":false' in writing.result().text
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("dialog").get_by_role("button", name="Undo").click()
    expect(page.get_by_text("Undone", exact=True)).to_be_visible()

    page.get_by_role("button", name="Config").click()
    section.get_by_role("button", name="Revoke Editor").click()
    page.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(section).to_contain_text("Ended")
    assert write().status_code == 401
    section.get_by_role("link", name="Calls of Editor").click()
    expect(page.get_by_text("These calls come from an outside MCP client")).to_be_visible()
