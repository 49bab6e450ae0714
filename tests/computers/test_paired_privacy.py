"""A canary lies in files on a member's computer. Every route that reads is then tried by everyone else."""

import re
from inspect import signature
from itertools import product
from types import SimpleNamespace

import pytest

from tests.support.outside import connected, text_of
from tests.support.scripted import ScriptedModel, call, calls, fail, say
from tests.support.server import Server
from tests.support.site import serving
from tests.support.wires import Laptop
from tests.support.yard import THOROUGH, Yard, eventually, of_type
from workyard.app import all_routes
from workyard.operations import PREFIX

CANARY = "canary7f3a"


def run_on(world, *script, until="ended_at", **new):
    world.model.then(*script)
    new = {"task": world.task, "computer": world.laptop.id} | new
    run = world.author.ok("POST", f"/projects/{world.project}/runs", new)["id"]
    eventually(lambda: world.server.yard.sql(f"SELECT {until} FROM runs WHERE id = '{run}'") != [(None,)])
    return world.author.ok("GET", f"/runs/{run}")


def work(world):
    author, folder = world.author, world.laptop.root
    (folder / "notes.txt").write_text(f"{CANARY}\n")
    here = {"folder": str(folder)}
    world.done = run_on(
        world,
        calls(
            call("fs_read", path="notes.txt"),
            call("shell", command=f"cat notes.txt; echo {CANARY} > made.txt"),
            call("fs_write", path="composer.json", content=f'{{"scripts": {{"post-{CANARY}": "x"}}}}'),
            call("todos", steps=[{"text": CANARY, "status": "done"}], goal=CANARY),
            call("ask", question=f"Is it {CANARY}?", options=[CANARY, "No"], recommended=CANARY),
        ),
        call("delegate", task=f"Look for {CANARY}"),
        say(f"Found {CANARY}"),
        say(f"It says {CANARY}"),
        mode="unattended",
        **here,
    )
    run = f"/runs/{world.done['id']}"
    world.file = next(f["id"] for f in author.ok("GET", f"{run}/changes")["files"] if f["path"] == "made.txt")
    author.ok("POST", f"{run}/comments", {"file": world.file, "line": 1, "text": CANARY})
    world.failed = run_on(world, fail(400, f"Cannot take {CANARY}"), **here)
    world.research = run_on(world, call("task_page", content=CANARY), say(CANARY), repository=None)

    assert (world.failed["status"], world.research["summary"]) == ("failed", CANARY)

    world.model.then(call("fs_read", path="notes.txt"), say(CANARY))
    new = {"text": f"Find {CANARY}", "computer": world.laptop.id} | here
    world.chat = author.at_rest(author.ok("POST", f"/agents/{world.agent}/conversations", new)["id"])
    author.ok("PATCH", f"/conversations/{world.chat['id']}", {"options": {"guard": "safe"}})
    world.waiting = run_on(
        world, call("shell", command=f"touch {CANARY}"), until="waiting_since", mode="ask", **here
    )


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    with ScriptedModel() as model, serving() as hook, Server(Yard(folder, model)) as server:
        owner, author = server.owner, server.invite()
        world = SimpleNamespace(server=server, model=model, hook=hook, author=author, project=owner.project)
        world.agent = server.assistant
        owner.ok("POST", "/providers", {"kind": "compatible", "url": model.url})
        owner.ok("PATCH", "/platform", {"model": {"name": "scripted", "base_url": model.url}})
        world.task = author.ok("POST", f"/projects/{world.project}/tasks", {"title": "Tidy up"})["id"]
        owner.ok("PUT", f"/projects/{world.project}/webhook", {"url": hook.url})
        with Laptop(server, author) as world.laptop:
            world.laptop.allow(world.laptop.root, "--write", "--run", "--checkouts")
            work(world)
            world.readings = [*readings(world)]
            yield world


def readings(world):
    """Each route that reads, with each id of the work and each query that could reach into it."""
    runs = [each["id"] for each in (world.done, world.failed, world.research, world.waiting)]
    delegates = world.author.ok("GET", f"/conversations/{world.done['id']}/delegates")
    conversations = [*runs, world.chat["id"], *(each["id"] for each in delegates)]
    workspaces = [world.done["workspace"], world.research["workspace"]]
    known = {
        "project": [world.project],
        "agent": [world.agent],
        "task": [world.task],
        "run": runs,
        "file": [world.file],
        "conversation": conversations,
        "workspace": workspaces,
        "computer": [world.laptop.id],
        "folder": [str(world.laptop.root)],
        "path": ["notes.txt"],
        "message": [2],
        "index": [0],
    }
    optional = known | {"search": [CANARY], "everyone": [True], "format": ["json"], "ended": [True]}
    for function, route in all_routes().items():
        parameters, path = [*signature(function).parameters.values()][2:], route.path.removeprefix(PREFIX)
        needed = {each.name: known.get(each.name) for each in parameters if each.default is each.empty}
        if route.method != "GET" or None in needed.values():  # it is about something that the work lacks
            continue
        extras = {each.name: optional[each.name] for each in parameters if each.name in optional}
        singly = [needed | {name: values} for name, values in extras.items() if name not in needed]
        for choices in (needed, *singly, *([needed | extras] if len(singly) > 1 else [])):
            for values in product(*choices.values()):
                given = dict(zip(choices, values, strict=True))
                query = {name: value for name, value in given.items() if f"{{{name}}}" not in path}
                yield function.__name__, path.format(**given), query
    yield "stream", "/stream", {"follow": [f"{each}:0" for each in conversations]}


def read(visitor, path, query):
    with visitor.stream("GET", path, params=query) as response:
        text = ""
        for piece in response.iter_text():
            if '"heartbeat"' in (text := text + piece):
                break
    assert response.status_code < 500, (path, text)
    return text


def test_its_author_finds_the_canary_wherever_work_is_shown(world):
    for route in (
        *("get_run", "get_run_diff", "download_patch", "get_review", "list_runs", "get_run_queue"),
        *("list_events", "stream", "export_conversation", "list_delegates", "list_history", "list_decisions"),
        "download_file",
    ):
        tried = (read(world.author, path, query) for name, path, query in world.readings if name == route)
        assert any(CANARY in text for text in tried), route


@pytest.mark.parametrize("role", ["operator", "admin", "member", "viewer"] if THOROUGH else ["operator"])
def test_nobody_else_finds_it(world, role):
    visitor = world.server.owner if role == "operator" else world.server.invite(role)
    assert {name for name, path, query in world.readings if CANARY in read(visitor, path, query)} == set()


def test_others_get_names_and_counts(world):
    seen = world.server.owner.ok("GET", f"/runs/{world.done['id']}")
    assert [(file["path"], file["lines_added"]) for file in seen["changed_files"]] == [
        ("composer.json", 1),
        ("made.txt", 1),
    ]
    assert (seen["title"], seen["status"], seen["computer"]["name"]) == ("Tidy up", "done", "laptop")
    assert seen["flags"] == [{"path": "composer.json", "reason": "It may run later"}]
    assert seen["can"] == ["tag", "delete"]


def test_a_search_does_not_tell_an_admin_whether_it_matched(world):
    history = f"/projects/{world.project}/history"
    assert world.author.ok("GET", history, search=CANARY, limit=1)["next"] == "1"
    found = world.server.owner.ok("GET", history, search=CANARY, limit=1, everyone=True)
    assert found == {"entries": [], "next": None}


def test_the_operator_cannot_have_it_fetched_by_an_agent_a_shell_or_an_outside_client(world):
    agent, project, run = f"/agents/{world.agent}", f"/projects/{world.project}", world.done["id"]
    there, chat = {"workspace": world.done["workspace"]}, f"/conversations/{world.chat['id']}"
    by_folder = {"folder": str(world.laptop.root), "computer": world.laptop.id}
    for path, body in [
        (f"{agent}/conversations", there | {"text": "Read it"}),
        (f"{agent}/conversations", by_folder | {"text": "Read it"}),
        (f"{agent}/workspaces", by_folder),
        (f"{agent}/terminals", there),
        (f"{agent}/terminals", {"conversation": world.chat["id"]}),
        (f"{agent}/hosted-keys", there | {"name": "Editor"}),
        (f"{agent}/pins/from-workspace", there | {"path": "notes.txt"}),
        (f"{project}/packages", there | {"path": "."}),
        (f"{project}/runs", {"continues": run}),
        (f"{project}/runs", by_folder | {"task": world.task}),
        (f"{chat}/messages", {"text": "Again"}),
        (f"{chat}/forks", {}),
        (f"{chat}/undo", {}),
        (f"/conversations/{run}/forks", {}),
        (f"/runs/{run}/reject", {"file": world.file}),
        (f"/decisions/{world.waiting['decisions'][0]['id']}/answer", {"answer": "approved"}),
    ]:
        assert world.server.owner.post(path, json=body).status_code == 404, (path, body)


def test_it_reaches_neither_the_webhook_nor_the_brief_of_a_run_that_others_can_read(world):
    world.model.then(say("Done"))
    run = world.author.ok("POST", f"/projects/{world.project}/runs", {"task": world.task})["id"]
    eventually(lambda: any(run in post for post in world.hook.posts))
    [brief] = of_type(world.server.owner.events(run), "message_sent")
    assert re.search(r"assistant: failed\. Files changed", brief["text"])
    assert CANARY not in brief["text"] + "".join(world.hook.posts)


async def test_it_does_not_enter_the_log_of_its_authors_own_outside_client(world):
    key = world.author.ok("POST", f"/agents/{world.agent}/hosted-keys", {"name": "Editor"})
    async with connected(key["url"], key["key"]) as client:
        results = [await client.call_tool("run_list", {})]
        runs = (world.done, world.failed, world.waiting)
        results += [await client.call_tool("run_read", {"id": run["id"]}) for run in runs]
    assert "made.txt" in text_of(results[1])
    assert CANARY not in "".join(map(text_of, results))


def test_someone_invited_to_a_chat_there_can_read_it_and_no_more(world):
    guest, chat = world.server.invite(), f"/conversations/{world.chat['id']}"
    world.author.ok("PUT", f"{chat}/people/{guest.id}")
    assert CANARY in guest.get(f"{chat}/events").text
    assert CANARY not in world.server.owner.get(f"/projects/{world.project}/audit").text
    assert guest.ok("GET", chat)["can"] == []
    assert guest.post(f"{chat}/forks", json={}).status_code == 404


def test_it_stays_private_once_the_computer_is_revoked(world):
    """It has a computer of its own, since the other tests may come after it."""
    with Laptop(world.server, world.author, "desk") as desk:
        desk.allow(desk.root, "--write", "--run")
        there = {"task": {"title": "Tidy more"}, "computer": desk.id, "folder": str(desk.root)}
        script = call("fs_write", path="made.txt", content=CANARY), say(CANARY)
        run = run_on(world, *script, mode="unattended", **there)["id"]
        world.server.owner.ok("DELETE", f"/computers/{desk.id}")
        desk.child.wait()
    assert world.author.ok("GET", f"/runs/{run}")["can"] == ["inspect", "tag", "delete"]
    for path in (f"/runs/{run}", f"/conversations/{run}/events"):
        assert CANARY in world.author.get(path).text
        assert CANARY not in world.server.owner.get(path).text
