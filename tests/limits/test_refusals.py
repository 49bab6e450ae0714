"""The limits that no feature's own tests reach. One that would be slow to reach is lowered."""

import asyncio
import socket
from datetime import UTC, datetime, timedelta
from inspect import get_annotations
from io import BytesIO
from types import SimpleNamespace

import pytest
from mcp.types import Tool
from PIL import Image
from pydantic import ValidationError

from tests.support.scripted import call
from tests.support.team import ok, refused
from workyard.app import all_routes
from workyard.computer import placing
from workyard.computer.descriptors import open_folder
from workyard.computer.edits import MAX_MATCHES, apply_edit
from workyard.computer.protocol import Replace
from workyard.conversations.composing import pictures
from workyard.conversations.composing.polishing import MAX_DRAFT_CHARS
from workyard.engine.acp import intents
from workyard.engine.acp.reports import Report
from workyard.errors import WorkyardError
from workyard.instance.accounts import MAX_KEY_CHARS, MAX_URL_CHARS
from workyard.instance.keys import MAX_MODEL_CHARS
from workyard.mcp import forms
from workyard.mcp.configs import MAX_ENTRIES, MAX_LOOSE_CHARS, entries_in
from workyard.mcp.sdk import lists
from workyard.packages import building
from workyard.packages.gathering import as_zip, from_zip
from workyard.packages.manifest import MAX_OF_A_KIND
from workyard.policy.hosts import parse_entry
from workyard.policy.remotes import MAX_BRANCH_CHARS, MAX_REMOTE_CHARS, Remote, branch_name
from workyard.server.stream import MAX_FOLLOWED
from workyard.skills.reading import MAX_FRONT_CHARS, read_skill
from workyard.tools import searchers, shell, talk, web_search
from workyard.workspaces.git import tools as git_tools
from workyard.workspaces.git.github import GitHub
from workyard.workspaces.git.tokens import MAX_TOKEN_CHARS


def over(limit):
    return "a" * (limit + 1)


def built(manifest, size):
    files = {"workyard.toml": f'name = "kit"\n{manifest}'.encode(), "a": b"a" * size, "b": b"b"}
    return building.build(files.get, "project")


@pytest.fixture
def ask(works):
    """Calls an operation by its name, with its body as plain data."""
    named = {function.__name__: function for function in all_routes()}

    def ask(name, /, *path, **more):
        if isinstance(more.get("body"), dict):
            more["body"] = get_annotations(named[name])["body"](**more["body"])
        return works(named[name], *path, **more)

    return ask


def test_what_is_read_or_parsed_is_refused_past_its_limit():
    servers = ", ".join(f'"s{number}": {{"command": "true"}}' for number in range(MAX_ENTRIES + 1))
    cases = {
        "over 100,000 times": lambda: apply_edit("a", over(MAX_MATCHES).encode(), Replace("a", "b", True)),
        "the limit is 100": lambda: entries_in(f'{{"mcpServers": {{{servers}}}}}'),
        "over 100,000 characters": lambda: entries_in(over(MAX_LOOSE_CHARS)),
        "over the limit of 500 bytes": lambda: from_zip(as_zip({"a/" * 250 + "a": b""})),
        "a name in it over 255": lambda: from_zip(as_zip({over(255): b""})),
        "is not a host": lambda: parse_entry("a." * 126 + "io"),
        "front matter is over 8,000": lambda: read_skill(
            "a", f"---\n{over(MAX_FRONT_CHARS)}\n---\n".encode()
        ),
        "at most 200 characters": lambda: branch_name(over(MAX_BRANCH_CHARS)),
        "at most 2,000 characters": lambda: Remote.parse(f"https://git.example/{over(MAX_REMOTE_CHARS)}"),
        "rules.*20 kB": lambda: built('rules = "a"', building.MAX_RULES_BYTES + 1),
        "together.*100 kB": lambda: built('documents = ["a", "b"]', building.MAX_DOCUMENTS_BYTES),
        "file.*2,?000 kB|2 MB": lambda: built(
            '[widgets.w]\ntitle = "W"\ndock = false\nfile = "a"', building.MAX_PAGE_BYTES + 1
        ),
        "skills.*50": lambda: built(f"skills = {['a'] * (MAX_OF_A_KIND + 1)}", 1),
    }
    for words, attempt in cases.items():
        with pytest.raises(WorkyardError, match=words):
            attempt()


def test_a_file_too_large_to_keep_is_not_replaced(tmp_path):
    with (tmp_path / "a").open("wb") as file:
        file.truncate(placing.MAX_BYTES + 1)
    with open_folder(str(tmp_path)) as root, pytest.raises(placing.InTheWay, match="over 100 MB"):
        placing.version_at(root, "a")


def test_a_picture_of_too_many_pixels_is_not_decoded(monkeypatch):
    Image.new("1", (9_000, 2)).save(wide := BytesIO(), "PNG")
    assert pictures.picture_for_model("a.png", wide.getvalue())
    monkeypatch.setattr(pictures, "MAX_PIXELS", 17_999)
    assert pictures.picture_for_model("a.png", wide.getvalue()) is None


async def test_what_another_program_sends_is_turned_down_past_its_limit(monkeypatch):
    fields = {str(number): {"type": "string"} for number in range(forms.MAX_FIELDS + 1)}
    with pytest.raises(forms.Declined):
        await forms.fill(None, "A form", {"properties": fields})

    large = Tool(name="a", input_schema={"type": "object", "title": over(lists.MAX_SCHEMA_CHARS)})
    assert lists._tools([large], notes := []) == []
    assert notes == ["a is left out: its schema is over 50,000 characters."]

    report = Report(kind="read", locations=tuple(map(str, range(intents.MAX_PATHS + 1))))
    computer = SimpleNamespace(boundary=SimpleNamespace(root="/"))
    assert (await intents.intent_of(report, computer)).effects == [intents.CallsEngine()]

    async def page(*_, **__):
        return {"check_runs": [{}] * 100, "total_count": 2_001}

    monkeypatch.setattr(GitHub, "_ask", page)
    with pytest.raises(WorkyardError, match="over 2,000 checks"):
        await GitHub(None, None, [], "").checks("abc")


def test_a_site_that_says_nothing_is_given_up(yard, monkeypatch):
    for module in ("web", "searchers"):
        monkeypatch.setattr(f"workyard.tools.{module}.TIMEOUT_S", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        host = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(WorkyardError, match="did not answer within"):
            asyncio.run(searchers.search(searchers.Searcher("searxng", f"http://{host}", None), "a"))
        fetched = yard.run("--allow-host", host, script=[call("web_fetch", url=f"http://{host}")])
    assert "did not answer in time" in fetched.results[0]["text"]


def test_a_tools_arguments_are_refused_past_their_limits():
    for arguments, given, limit in [
        (shell.ShellArguments, {"command": over(shell.MAX_COMMAND_CHARS)}, shell.MAX_COMMAND_CHARS),
        (shell.ShellArguments, {"timeout_s": shell.MAX_TIMEOUT_S + 1}, shell.MAX_TIMEOUT_S),
        (talk.TodosArguments, {"steps": [*over(talk.MAX_STEPS)]}, talk.MAX_STEPS),
        (talk.AskArguments, {"options": [*over(talk.MAX_OPTIONS)]}, talk.MAX_OPTIONS),
        (web_search.SearchArguments, {"query": over(web_search.MAX_QUERY_CHARS)}, web_search.MAX_QUERY_CHARS),
        (
            git_tools.CommitArguments,
            {"message": over(git_tools.MAX_MESSAGE_CHARS)},
            git_tools.MAX_MESSAGE_CHARS,
        ),
    ]:
        with pytest.raises(ValidationError, match=f"(at most|equal to) {limit} "):
            arguments.model_validate(given)


async def test_what_a_person_types_is_refused_past_its_limit(works, ask):
    project, day = works.project, datetime(2020, 1, 1, tzinfo=UTC)
    [agent] = (each.id for each in await ask("list_agents", project))
    long_url, long_model = f"http://127.0.0.1/{over(MAX_URL_CHARS)}", {"model": over(MAX_MODEL_CHARS)}
    for words, name, path, body in [
        ("2,000 characters", "create_provider", [], {"kind": "compatible", "url": long_url}),
        ("too long for an API key", "create_provider", [], {"kind": "openai", "key": over(MAX_KEY_CHARS)}),
        ("200 characters", "start_conversation", [agent], {"text": "Go", "options": long_model}),
        ("20,000 characters", "polish_draft", [agent], {"text": over(MAX_DRAFT_CHARS)}),
        ("60 characters", "update_agent", [agent], {"name": over(60)}),
        ("100 printable", "create_workspace", [agent], {"name": over(100)}),
        ("4,000 ASCII", "store_git_token", [], {"host": "git.example", "token": over(MAX_TOKEN_CHARS)}),
    ]:
        with pytest.raises(WorkyardError, match=words):
            await ask(name, *path, body=body)
    with pytest.raises(WorkyardError, match="1 to 200 characters"):
        await ask("add_pin", agent, name=over(200), body=b"Text")
    with pytest.raises(WorkyardError, match="200 days"):
        await ask("get_calendar", project, day, day + timedelta(days=201))


async def test_one_thing_too_many_is_refused(works, ask, monkeypatch):
    project, mcp = works.project, {"spec": {"command": "true"}, "enabled": False}
    [agent] = (each.id for each in await ask("list_agents", project))
    run = await works.finish(script=[call("fs_write", path="a", content="a")])
    [file] = (await ask("get_run_changes", run.id)).files
    await ask("update_run_queue", project, body={"paused": True})
    works.model.then(call("ask", question="Which?"))
    chat = (await ask("start_conversation", agent, body={"text": "Go"})).id
    await works.runtime.deliveries.finished(chat)
    hook = {"instructions": "Go", "trigger": {"kind": "webhook"}}
    for limit, name, path, body in [
        ("runs.assigning.enqueuing.MAX_QUEUED", "assign_run", [project], lambda n: {"task": {"title": n}}),
        (
            "runs.reviewing.comments.MAX_COMMENTS",
            "add_comment",
            [run.id],
            lambda n: {"file": file.id, "line": 1, "text": n},
        ),
        ("workflows.proposing.MAX_WORKFLOWS", "create_workflow", [project], lambda n: hook | {"name": n}),
        (
            "workspaces.git.tokens.MAX_GIT_TOKENS",
            "store_git_token",
            [],
            lambda n: {"host": f"{n}.example", "token": n},
        ),
        ("hosting.keys.MAX_KEYS", "create_hosted_key", [agent], lambda n: {"name": n}),
        ("mcp.servers.MAX_SERVERS", "add_mcp_server", [project], lambda n: mcp | {"name": n}),
        (
            "packages.managing.MAX_PACKAGES",
            "upload_package",
            [project],
            lambda n: as_zip({"workyard.toml": f'name = "{n}"'.encode()}),
        ),
        (
            "conversations.composing.inbox_rows.MAX_UNREAD",
            "send_message",
            [chat],
            lambda n: {"text": n, "delivery": "queue"},
        ),
    ]:
        monkeypatch.setattr(f"workyard.{limit}", 1)
        await ask(name, *path, body=body("first"))
        with pytest.raises(WorkyardError, match=r"at most 1 |\b1 .*which is the limit"):
            await ask(name, *path, body=body("second"))

    monkeypatch.setattr("workyard.runs.reviewing.work.MAX_WORK_BYTES", 0)
    with pytest.raises(WorkyardError, match="which is the limit"):
        await ask("get_run_work", run.id)
    monkeypatch.setattr("workyard.conversations.composing.staging.MAX_WAITING_BYTES", 3)
    await ask("add_upload", name="a", body=b"aa")
    with pytest.raises(WorkyardError, match="MB together"):
        await ask("add_upload", name="b", body=b"bb")


async def test_a_stream_follows_and_a_person_pairs_only_so_many(team, monkeypatch):
    follow = {"follow": [f"c_{number}:0" for number in range(MAX_FOLLOWED + 1)]}
    assert "at most 100 conversations" in refused(await team.owner.get("/stream", params=follow), 400)

    monkeypatch.setattr("workyard.computers.codes.MAX_COMPUTERS", 0)
    begun = ok(await team.browser().post("/pairings", json={"name": "a", "system": "Linux", "account": "a"}))
    assert "at most 0" in refused(
        await team.owner.post("/pairings/confirm", json={"code": begun["code"]}), 409
    )
