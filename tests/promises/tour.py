"""Runs each command with `--json`, to see which model it prints."""

import shlex
import shutil
from pathlib import Path
from typing import Literal, get_args
from unittest.mock import patch

from pydantic import create_model
from pydantic_core import to_jsonable_python

from tests.promises.surface import without_words
from tests.support import pairing
from tests.support.scripted import ScriptedModel, call, say
from tests.support.server import Server
from tests.support.yard import Yard, eventually
from workyard.events import Event

EXAMPLE = Path(__file__).parents[2] / "examples/plain-writing"
LEFT_OUT = {"serve", "worker", "demo", "tui", "pair", "database move", "mcp sign-in", "engines check"}
LEFT_OUT |= {"engines sign-in", "paired show", "paired allow", "paired disallow", "paired forget"}
LEFT_OUT |= {"mcp sign-out", "processes", "conversations export"}
"""They last, need more than a server, or pass on a file. Their own tests read their fields."""


class Tour:
    def __init__(self, yard):
        self.yard, self.printed = yard, {}

    def __call__(self, line, *values, script=()):
        """Each `{}` takes one of the values. What it printed is noted under `line`, so never reword one."""
        given = iter(values)
        words = [next(given) if word == "{}" else word for word in shlex.split(line)]
        self.yard.model.then(*script)
        with patch("workyard.cli.output.to_jsonable_python", wraps=to_jsonable_python) as printing:
            outcome = self.yard(*words, "--json")
        shapes = {_shape_of(each.args[0]) for each in printing.call_args_list}
        assert len(shapes) == 1, f"{line} printed {shapes}: {outcome.err}"
        self.printed[line] = shapes.pop()
        return outcome.events[0]

    def each(self, noun, verbs, *values):
        for verb in verbs.split(", "):
            self(f"{noun} {verb}", *values)


def _shape_of(value):
    if isinstance(value, list):
        return list[_shape_of(value[0])] if value else None
    return Literal["an event a line"] if isinstance(value, get_args(get_args(Event)[0])) else type(value)


def printed(folder):
    """It has a property for each command line."""
    folder.mkdir()
    with ScriptedModel() as model:
        tour = Tour(Yard(folder, model))
        for leg in (_chats, _runs, _workflows, _agents, _packages, _the_server):
            leg(tour)
    empty = [line for line, shape in tour.printed.items() if shape is None]
    assert not empty, f"These listed nothing: {empty}"
    schema = create_model("Printed", **tour.printed).model_json_schema(mode="serialization")
    return {"--json": without_words(schema)}


def _chats(tour):
    root, write = tour.yard.root, call("fs_write", path="a", content="a")
    tour.each("defaults", "set -C {} --guard safe, show -C {}", root)
    chat = tour("run Go -C {}", root, script=[write])["conversation"]
    tour("approve {}", tour("decisions")[0]["id"])
    tour("resume {}", chat, script=[call("fs_write", path="b", content="b")])
    tour("deny {}", tour("decisions")[0]["id"])
    tour("resume {}", chat, script=[call("ask", question="Which?")])
    tour("answer {} Both", tour("decisions")[0]["id"])
    tour("resume {}", chat, script=[say("Done.")])
    tour.each("undo", "{}, {} --yes", chat)
    tour.each("conversations", "list, show {}, set {} --guard auto, goal {} Win", chat)
    tour.each("conversations", "compact {}, stop {}", chat)
    tour("conversations summarize {}", chat, script=[say("In short.")])
    tour("conversations delete {} --yes", chat)
    tour("defaults reset -C {}", root)
    tour.each("rules", "list, remove {}", tour("rules add 'make *' -C {}", root)["id"])


def _runs(tour):
    (folder := tour.yard.folder / "work").mkdir()
    task = tour("tasks create Tidy")["id"]
    tour.each("tasks", "list, show {}, edit {} --tier low", task)
    run = tour("assign --task {} --folder {}", task, folder)["id"]
    folder.rmdir()
    tour("runs wait {}", run)
    folder.mkdir()
    tour("runs retry {}", run)
    tour("runs wait {}", run, script=[call("fs_write", path="a", content="a"), say("Done.")])
    tour.each("runs", "list, show {}, diff {}, tag {} kept, pause, resume, slots, profiles", run)
    tour("runs apply {} -C {}", run, tour.yard.root)
    tour.each("runs", "stop {}, delete {} --yes", tour("runs follow-up {}", run)["id"])
    tour("tasks delete {} --yes", task)


def _workflows(tour):
    tour.each("workflows", "create W --webhook --prompt Go, list, show W, edit W --prompt Stop, secret W")
    tour.each("workflows", "activate W, pause W, run W, history W, delete W --yes")
    tour("workflows preview --cron @daily --tz UTC")


def _agents(tour):
    tour.each("agents", "create A, list, permissions A, init-script A, delete A --yes")
    tour.each("grants", "set project --deny shell, show, show project, reset project")
    tour.each("hosted", "list, revoke {}, tools", tour("hosted create Editor")["id"])
    tour.each("tokens", "list, revoke {}", tour("tokens create Script")["id"])
    (tour.yard.home / "engines.toml").write_text('[own]\ncommand = ["true"]\nterminal = ["true"]\n')
    tour.each("engines", ", list, open own -C {}, sign-out own", tour.yard.root)
    for line in ("tools", "clean"):
        tour(line)
    tour("doctor -C {}", tour.yard.root, script=[say("Here.")])


def _packages(tour):
    tour.each("packages", "check {}, add {}", shutil.copytree(EXAMPLE, tour.yard.folder / "package"))
    tour.each("packages", "list, show {}, reload {}, disable {}, enable {}, remove {}", "plain-writing")
    (file := tour.yard.folder / "mcp.json").write_text('{"mcpServers": {"first": {"command": "true"}}}')
    tour("mcp import {}", file)
    tour.each("mcp", "add M true, list, show M, check M, set M --off, remove M")


def _the_server(tour):
    program = 'import socket, time; s = socket.create_server(("127.0.0.1", 0)); time.sleep(99)'
    with Server(tour.yard) as server:
        tour("passwords reset {}", server.owner.email)
        tour("computers confirm {} --yes", pairing.begin(server)["code"])
        tour.each("computers", "list, rename laptop desk, revoke desk --yes")
        script = [call("shell", command=f"python3 -ISc '{program}'", background=True), say("It listens.")]
        chat = tour("run Go -C {}", tour.yard.root, script=script)["conversation"]
        [listed] = eventually(lambda: tour("conversations forward {}", chat))
        tour("conversations forward {} {}", chat, listed["port"])
        tour("backup {}", backup := tour.yard.folder / "backup")
    tour.yard.env |= {"WORKYARD_HOME": str(tour.yard.folder / "restored"), "WORKYARD_DATABASE_URL": None}
    tour("restore {}", backup)
