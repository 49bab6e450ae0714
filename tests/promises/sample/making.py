"""Makes an installation by using a real server, and backs it up: on SQLite, and then moved to PostgreSQL."""

import gzip
import json
import shutil
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.promises.sample import assigning, setting_up, talking
from tests.promises.sample.desk import Desk
from tests.support import postgres
from tests.support.scripted import ScriptedModel, hang
from tests.support.server import Server
from tests.support.yard import Yard

PLACE = Path("/tmp/workyard-sample")
"""Its paths are stored, so it is the same on every machine."""
STORY = (
    setting_up.set_up,
    talking.work,
    talking.show,
    talking.delegate,
    talking.queue_and_steer,
    talking.use_an_engine,
    setting_up.use_mcp,
    assigning.run_and_review,
    assigning.schedule,
    assigning.lose_a_computer_and_the_server,
    talking.leave_for_later,
    assigning.leave_queued,
)


def make_backups(into):
    PLACE.mkdir()
    with ExitStack() as stack:
        stack.callback(shutil.rmtree, PLACE)
        yard = _anonymous_yard(stack.enter_context(ScriptedModel()))
        desk = Desk(server := stack.enter_context(Server(yard)))
        for chapter in STORY:
            print(f"{chapter.__name__}...", flush=True)
            chapter(desk)
        _back_up(yard, into / "sqlite.tar.gz")
        server.stop()

        (PLACE / "postgres").mkdir()
        database = postgres.PostgresServer(PLACE / "postgres").create()
        database.start()
        stack.callback(lambda: (server.stop(), database.stop()))
        yard.env["WORKYARD_DATABASE_URL"] = database.url("postgres")
        assert yard.move_database().code == 0
        server.start()
        yard.model.hanging.clear()
        desk.start("Still at work", hang())
        assert yard.model.hanging.wait(60)
        _back_up(yard, into / "postgres.tar.gz")


def _anonymous_yard(model):
    yard, agent = Yard(PLACE, model), Path(__file__).parents[2] / "support/acp_agent.py"
    (tools := PLACE / "tools").mkdir()
    (tools / "sitecustomize.py").write_text('import socket\nsocket.gethostname = lambda: "sample"')
    (tools / "script.json").write_text('{"prompts": []}')
    command = ["python3", "-IS", shutil.copy(agent, tools), str(tools / "script.json")]
    yard.home.mkdir()
    (yard.home / "engines.toml").write_text(
        f'[scripted]\ntitle = "Scripted"\ncommand = {json.dumps(command)}\nreads = ["{tools}"]\n'
    )
    yard.env |= {"PATH": "/usr/bin:/bin", "USER": "owner", "PYTHONPATH": str(tools)}
    yard.env |= {"PYTHONDONTWRITEBYTECODE": "1", "WORKYARD_DATABASE_URL": None}
    return yard


def _back_up(yard, file):
    assert yard("backup", file, "--json").json["left_out"] == []
    content = gzip.decompress(file.read_bytes())
    mine = [
        f"{folder}/"
        for folder in (Path.cwd(), Path.home(), sys.prefix, sys.base_prefix)
        if str(folder) != "/usr"
    ]
    assert not [each for each in (*mine, f'"{socket.gethostname()}"') if each.encode() in content]
    file.write_bytes(gzip.compress(content, mtime=0))
