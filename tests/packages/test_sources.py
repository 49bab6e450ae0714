"""Switches, picks and approvals, with tools from Python distributions that are really on the path."""

import sys

import pytest

from tests.support.scripted import call, say
from workyard.agents.picks import picks_of
from workyard.agents.studio import NewAgents, create_agents
from workyard.conversations.equipping.capabilities import ToolSourcePick, get_capabilities, set_tool_source
from workyard.conversations.forks.forking import NewFork, fork_conversation
from workyard.conversations.options import Options
from workyard.conversations.talk import ConversationChange, update_conversation
from workyard.errors import InvalidInput
from workyard.events import SettingsChanged
from workyard.packages.listing import list_agent_packages, list_packages
from workyard.runs.listing import list_runs
from workyard.tools.builtin import BUILT_IN
from workyard.tools.catalog import in_order
from workyard.tools.tool import Package

CODE = '''
import sys
from workyard.extension import Context, ToolError, tool

@tool
def publish(title: str, context: Context, schema: str | None, copies: int = 1) -> dict:
    """Publish a page."""
    if not title:
        raise ToolError("It needs a title.")
    return {"by": __name__, "copies": copies, "in": context.conversation}

@tool(read_only=True)
async def todos() -> str:
    """Our own list."""
    return __name__

@tool(read_only=True)
def leave() -> None:
    """Exit."""
    sys.exit(3)
'''


@pytest.fixture(autouse=True)
def installed(tmp_path, monkeypatch):
    codes = {"alpha": CODE, "beta": CODE, "crashing": "import not_there", "unmarked": "publish = 1"}
    for name, code in codes.items():
        (module := tmp_path / "site" / f"wy_{name}").mkdir(parents=True)
        (module / "__init__.py").write_text(code)
        (module / "workyard.toml").write_text(f'name = "{name}"\ntools = ["publish", "todos", "leave"]')
        (about := tmp_path / "site" / f"wy_{name}-1.2.dist-info").mkdir()
        (about / "METADATA").write_text(f"Name: wy-{name}\nVersion: 1.2\n")
        (about / "entry_points.txt").write_text(f"[workyard.packages]\n{name} = wy_{name}\n")
    monkeypatch.syspath_prepend(tmp_path / "site")
    yield
    for name in codes:
        sys.modules.pop(f"wy_{name}", None)


async def pick(chats, tool, source):
    changed = await chats.works(set_tool_source, chats.agent, tool, ToolSourcePick(source=source))
    return next(row for row in changed.tools if row.name == tool)


async def switch(works, chat, **packages):
    return await works(update_conversation, chat.id, ConversationChange(options=Options(packages=packages)))


async def test_a_distributions_tool_passes_the_gate_and_a_broken_one_stops_nothing(works, chats):
    found = {each.id: each for each in await works(list_packages, works.project)}
    assert (found["alpha"].trust, found["alpha"].version, found["alpha"].problem) == (
        "installed",
        "1.2",
        None,
    )
    assert "No module named 'not_there'" in found["crashing"].problem
    assert "`tools[0]`: wy_unmarked has no function publish" in found["unmarked"].problem

    chat = await chats.begin(
        call("leave"), call("publish", copies="many"), call("publish", title="News", schema=None)
    )
    assert (chat.status, (await chats.answer()).verdict.rule) == ("waiting", "package-change")
    left, wrong, published = await chats.results(chat)
    assert left == ("error", "The tool exited with 3.")
    assert wrong[1].endswith("It takes: title, schema, copies.")
    assert published == ("ok", f'{{"by":"wy_alpha","copies":1,"in":"{chat.id}"}}')

    for options, result in [
        ({}, ("error", "It needs a title.")),
        ({"access_profile": "read-only"}, ("refused", "this conversation is read-only.")),
        ({"network": "none"}, ("refused", "this conversation has no network.")),
    ]:
        chat = await chats.begin(call("publish", title=""), guard="auto", **options)
        [(outcome, text)] = await chats.results(chat)
        assert (outcome, text[-len(result[1]) :]) == result


async def test_one_name_is_shown_once_and_a_pick_is_per_agent(works, chats):
    [row] = [row for row in (await works(get_capabilities, chats.agent)).tools if row.name == "todos"]
    assert (row.source, [source.name for source in row.sources]) == (
        "planning",
        ["planning", "alpha", "beta"],
    )
    with pytest.raises(InvalidInput, match="It comes from: planning, alpha, beta"):
        await pick(chats, "todos", "files")

    assert (await pick(chats, "todos", "beta")).description == "Our own list."
    assert await chats.results(await chats.begin(call("todos"))) == [("ok", "wy_beta")]
    assert chats.request.tools.count("todos") == 1
    [other] = await works(create_agents, works.project, NewAgents(agents=[{"name": "other"}]))
    assert ("todos", "planning") in [
        (r.name, r.source) for r in (await works(get_capabilities, other.id)).tools
    ]

    await pick(chats, "todos", "planning")
    assert await works.runtime.database.read(lambda db: picks_of(db, chats.agent)) == {}

    planning = next(each for each in works.runtime.packages if each.name == "planning")
    works.runtime.packages.append(Package("vanishing", planning.tools, trust="project"))
    assert (await pick(chats, "todos", "vanishing")).source == "vanishing"
    works.runtime.packages.pop()
    assert ("todos", "planning") in [
        (r.name, r.source) for r in (await works(get_capabilities, chats.agent)).tools
    ]


def test_a_package_whose_name_is_taken_gives_nothing_through_its_server():
    tools = BUILT_IN[0].tools
    server = Package("mcp:kit:a", tools, trust="project", part_of="kit")
    ordered = in_order(
        [Package("kit", tools, trust="project"), server, Package("kit", tools, trust="installed")]
    )
    assert [(each.trust, each.tools) for each in ordered] == [
        ("installed", tools),
        ("project", ()),
        ("project", ()),
    ]


async def test_an_approval_and_an_always_rule_hold_only_for_their_source(works, chats):
    chat = await chats.begin(call("publish", title="One"))
    await pick(chats, "publish", "beta")
    await works.runtime.dismiss(chat.id)  # so that only the log knows what was asked, as after a restart
    await chats.answer("always")
    assert await chats.results(chat) == [
        ("refused", "Refused: The person was asked about publish of alpha, but it now comes from beta.")
    ]

    assert (await chats.go_on(chat, call("publish", title="Two"))).status == "waiting"
    await chats.answer("denied")
    await pick(chats, "publish", "alpha")
    assert (await chats.go_on(chat, call("publish", title="Three"))).status == "done"
    assert "wy_alpha" in (await chats.results(chat))[-1][1]


async def test_a_switch_is_logged_refuses_a_waiting_call_and_binds_only_its_conversation(works, chats):
    chat = await chats.begin(call("shell", command="touch made"), guard="safe")
    await switch(works, chat, shell=False)
    await chats.at_rest(chat.id)
    [(outcome, text)] = await chats.results(chat)
    assert (outcome, "Shell, is switched off in this conversation" in text) == ("refused", True)
    assert "shell" not in chats.request.tools

    assert (await switch(works, chat, web=False)).packages_off == ("shell", "web")
    assert (await switch(works, chat, shell=True)).packages_off == ("web",)
    log = await works.runtime.log.read(chat.id)
    logged = [event.packages_off for event in log if isinstance(event, SettingsChanged)]
    assert logged == [("shell",), ("shell", "web"), ("web",)]
    await chats.go_on(chat)
    assert {"shell", "web_fetch"} & set(chats.request.tools) == {"shell"}

    here = {each.id: each.on for each in await works(list_agent_packages, chats.agent, conversation=chat.id)}
    assert ([name for name, on in here.items() if not on], {"chat", "crashing"} & here.keys()) == (
        ["web"],
        set(),
    )
    assert all(each.on for each in await works(list_agent_packages, chats.agent))


async def test_delegates_forks_and_runs_follow_the_switches(works, chats):
    script = call("delegate", task="Look"), say("Seen"), say("Done")
    chat = await chats.begin(*script, guard="auto", packages={"web": False, "surfaces": False})
    delegate = works.model.requests[1]
    assert ("web_fetch" in delegate.tools, "canvas" in delegate.system) == (False, False)

    await switch(works, chat, surfaces=True)
    fork = await works(
        fork_conversation, chat.id, NewFork(text="On", options=Options(packages={"planning": False}))
    )
    assert (await chats.at_rest(fork.id)).packages_off == ("planning", "web")
    assert {"ask", "web_fetch", "surface_open"} & set(chats.request.tools) == {"surface_open"}

    await chats.go_on(chat, call("assign_task", title="Later"))
    [run] = (await works(list_runs, works.project)).runs
    await works.until(run, "done")
    assert (await chats.at_rest(run.id)).packages_off == ("web",)
    assert not any("web_fetch" in request.tools for request in works.model.requests)
