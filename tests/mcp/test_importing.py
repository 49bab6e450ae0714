import json
import sys

import pytest

from tests.mcp.desk import ODD
from tests.support.yard import PATIENCE_S
from workyard.errors import InvalidInput
from workyard.mcp.configs import entries_in, spec_of
from workyard.mcp.importing import McpConfig, import_mcp_servers
from workyard.mcp.masking import address_of
from workyard.mcp.spec import McpServerSpec

ENTRY = '{"command": "npx", "args": ["-y", "pg", "postgres://db//x"], "env": {"PORT": "5432"}}'
SAVED = {
    "Claude Desktop": f'{{"mcpServers": {{"db": {ENTRY}}}, "globalShortcut": ""}}',
    "VS Code": f'{{"inputs": [], "servers": {{"db": {{"type": "stdio", {ENTRY[1:]}}}}}',
    "VS Code's settings": f'{{"editor.tabSize": 2, "mcp": {{"servers": {{"db": {ENTRY}}}}}}}',
    "by hand": f'\ufeff// mine\r\n{{"mcpServers": {{/* old */ "db": {ENTRY},\r\n}},}}\r\n',
    "a fragment": f'"db": {ENTRY}, // the database',
    "a fragment with its key": f'// paste this\n"mcpServers": {{"db": {ENTRY}}}',
    "a fenced block": f'```json\n{{"db": {ENTRY}}}\n```',
    "one entry": f'{{"name": "db", {ENTRY[1:]}',
    "a whole command line": '{"db": {"command": "npx -y pg postgres://db//x", "env": {"PORT": 5432}}}',
    "placeholders": '{"db": {"command": "${env:RUN}", "args": ["-y", "${input:what}", "postgres://${HOST}//x"],'
    '"env": {"PORT": "${PORT:-5432}"}, "autoApprove": ["all"]}}',
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_configuration_reads_the_same_however_it_was_saved(text):
    values = {"RUN": "npx", "what": "pg", "HOST": "db"}
    found = {name: spec_of(entry, values) for name, entry in entries_in(text).items()}
    assert found == {"db": McpServerSpec.model_validate_json(ENTRY)}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "names no MCP server"),
        ('{"mcpServers": {}}', "names no MCP server"),
        ('{"mcpServers": {\n"a": {"command": "x" "y"}}}', "not JSON: line 2"),
        ("[" * 5_000, "nested too deeply"),
        ("//" * 60_000, "over 100,000 characters"),
    ],
    ids=range(5),
)
def test_what_cannot_be_read_is_refused_with_its_cause(text, words):
    with pytest.raises(InvalidInput, match=words):
        entries_in(text)


@pytest.mark.parametrize(
    ("spec", "shown"),
    [
        (
            {"command": "x", "args": ["--api-key", "abc", "--token=def", "a b"]},
            "x --api-key ••• --token=••• 'a b'",
        ),
        ({"command": "x", "args": ["postgres://me:p4ss@db/shop"]}, "x postgres://me:•••@db/shop"),
        ({"url": "https://u:p@h.example/s/a1B2c3D4e5F6g7H8i9J0k1/mcp?key=k"}, "https://h.example/s/•••/mcp"),
    ],
)
def test_an_address_is_shown_without_its_keys(spec, shown):
    assert address_of(McpServerSpec(**spec)) == shown


async def test_each_entry_stands_alone_and_a_member_cannot_borrow_the_servers_variables(desk):
    remote = {"url": "https://mcp.example/mcp", "headers": {"X": "${OPENAI_API_KEY}"}, "disabled": True}
    entries = {
        "My Remote": remote,
        "local": {"command": "true"},
        "old": {"type": "ws", "url": "https://a.example"},
    }
    admin, text = await desk.person("admin"), json.dumps({"mcpServers": entries})

    async def outcomes(**values):
        found = await desk(import_mcp_servers, desk.project, McpConfig(text=text, values=values), by=admin)
        return {each.name: (each.outcome, *each.missing) for each in found}

    refused = {"local": ("refused",), "old": ("refused",)}
    assert await outcomes() == {"My-Remote": ("needs_values", "OPENAI_API_KEY"), **refused}
    assert await outcomes(OPENAI_API_KEY="theirs") == {"My-Remote": ("added",), **refused}
    assert await outcomes(OPENAI_API_KEY="theirs") == {"My-Remote": ("exists",), **refused}


def test_the_command_line_with_no_server_running(yard, monkeypatch):
    monkeypatch.setattr("workyard.computer.duplex.GRACE_SECONDS", PATIENCE_S)
    monkeypatch.chdir(ODD.parent)
    added = yard("mcp", "add", "odd", "--env", "A_TOKEN=hunter2", "--", sys.executable, "-S", ODD.name)
    assert added.out == "Added odd. Tools: 14, prompts: 0, resources: 0.\n"
    assert "Secrets: A_TOKEN" in yard("mcp", "show", "odd").out
    assert yard("mcp", "add", "odd", "--", "true").code == 1
    assert (yard("mcp", "add", "x").code, yard("mcp", "add", "x", "--url", "ftp://secret").code) == (2, 2)

    (file := yard.folder / "mcp.json").write_text('{"bad": {"command": "false"}}', encoding="utf-16")
    assert "exited with code 1" in yard("mcp", "import", file).out
    yard("mcp", "set", "odd", "--off")
    assert [line.split("\t")[:2] for line in yard("mcp", "list").out.splitlines()] == [
        ["bad", "failed"],
        ["odd", "off"],
    ]
    yard("mcp", "remove", "bad")
    assert [each["name"] for each in yard("mcp", "list", "--json").json] == ["odd"]
