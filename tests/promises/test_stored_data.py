import inspect
import json
import socket
import sqlite3
import tarfile
from contextlib import closing, suppress
from functools import cache
from itertools import groupby, product
from operator import itemgetter
from pathlib import Path
from typing import get_args
from urllib.parse import urlsplit

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from tests.promises.releases import KEY, RELEASES
from tests.support import postgres
from tests.support.postgres import on_both
from tests.support.works import Works
from tests.support.yard import THOROUGH
from workyard.app import all_routes, open_app
from workyard.backups.layout import DATABASE
from workyard.backups.relocating import Relocation
from workyard.backups.unpacking import opened, unpack
from workyard.conversations.decisions import DecisionAnswer, answer_decision, list_decisions
from workyard.conversations.talk import ConversationChange, update_conversation
from workyard.conversations.upkeep import UndoRequest, undo_changes
from workyard.errors import WorkyardError
from workyard.events import Event
from workyard.history.browsing import list_history
from workyard.history.passages.gin import copy_from_sqlite
from workyard.instance.vault import unseal
from workyard.settings import load_settings
from workyard.store import moving, whereabouts
from workyard.store.migrate import migrate
from workyard.store.postgres import Postgres
from workyard.store.schema import metadata
from workyard.store.sqlite import alone
from workyard.values.details import Details

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)

IDS = {
    "agent": "agents",
    "attachment": "attachments",
    "conversation": "conversations",
    "project": "projects",
    "run": "runs",
    "skill": "skills",
    "task": "tasks",
    "workflow": "workflows",
    "workspace": "workspaces",
}
"""The table for each name in a route's path."""
LOOK_OUTSIDE = {"list_engines", "list_host_folders", "list_mcp_prompts", "list_mcp_resources", "list_ports"}


@cache
def stored(backup):
    """Each table's rows, read with nothing of Workyard's."""
    with tarfile.open(backup) as archive, closing(sqlite3.connect(":memory:")) as db:
        content = archive.extractfile(DATABASE).read()
        db.deserialize(content[:18] + b"\1\1" + content[20:])  # in memory, it cannot be in WAL mode
        db.row_factory = sqlite3.Row
        tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        return {table: [*map(dict, db.execute(f'SELECT * FROM "{table}"'))] for table in tables}


def test_every_type_of_event_and_of_details_and_every_table_has_a_sample():
    """If this fails, extend tests/promises/sample, raise the version, and run `python -m tests.promises`."""
    all_routes()  # which imports every feature's tables
    backups = [stored(backup) for release in RELEASES for backup in release.glob("*.tar.gz")]
    types = {kind.model_fields["type"].default for kind in get_args(get_args(Event)[0])}
    assert types - {row["type"] for tables in backups for row in tables["events"]} == set()
    kinds = {kind.model_fields["kind"].default for kind in get_args(get_args(Details)[0])}
    details = [json.loads(row["json"]).get("details") for tables in backups for row in tables["events"]]
    assert kinds - {each["kind"] for each in details if each} == set()
    assert {*metadata.tables} - {name for tables in backups for name, rows in tables.items() if rows} == set()


@pytest.fixture
def lay_out(yard, monkeypatch):
    """Puts a backup's data folder and database in place as its release had them, for this one to upgrade."""
    dial = socket.socket.connect

    def dial_only_the_model(self, address):  # the ports that the sample names are anyone's by now
        assert self.family == socket.AF_UNIX or address[1] == urlsplit(yard.model.url).port
        dial(self, address)

    def lay_out(backup):
        yard.home.mkdir()
        with opened(backup) as (archive, manifest):
            unpack(archive, yard.home, (relocation := Relocation(manifest, yard.home)).moved)
        relocation.apply(yard.home)
        if yard.env["WORKYARD_DATABASE_URL"]:
            yard.env["WORKYARD_DATABASE_URL"] = url = postgres.fresh("template0")
            with alone(yard.home / DATABASE) as source, closing(Postgres(url, upgrade=False)) as target:
                target.write(lambda db: migrate(db, manifest.revision))
                target.write(lambda db: (moving.copy_tables(source, db), copy_from_sqlite(source, db)))
                whereabouts.note_postgres(yard.home / DATABASE, target.name)
        return relocation

    monkeypatch.setattr(socket.socket, "connect", dial_only_the_model)
    return lay_out


def lost(was, now, moved):
    """What of the stored JSON is not in what was read."""
    if isinstance(was, dict) and isinstance(now, dict):
        return [each for key in was for each in lost(was[key], now.get(key, ...), moved)]
    if isinstance(was, list) and isinstance(now, list) and len(was) == len(now):
        return [each for pair in zip(was, now, strict=True) for each in lost(*pair, moved)]
    return [] if now == was or (isinstance(was, str) and now == moved(was)) else [was]


async def read_everything(ask, tables):
    """Each thing is got by its id, and every other operation that reads is asked until it answers."""
    for operation, route in all_routes().items():
        parameters = [*inspect.signature(operation).parameters.values()][2:]
        needed = [each.name for each in parameters if each.default is each.empty]
        if route.method == "GET" and {*needed} <= IDS.keys() and operation.__name__ not in LOOK_OUTSIDE:
            answered = False
            for rows in product(*(tables[IDS[name]] for name in needed)):
                with suppress(WorkyardError):  # such as for the diff of a run that has not begun
                    await ask(operation, *(row["id"] for row in rows))
                    answered = True
                if answered and not (THOROUGH or route.path.endswith("}")):
                    break
            assert answered, operation.__name__


def differences(release, db):
    """From the schema that the code declares, in its tables and those that the release had."""
    had = stored(release / "postgres.tar.gz")  # which has none of DBOS's
    names = {*metadata.tables, *(name for name in had if not name.startswith(("passages", "alembic_")))}
    ours = {"include_name": lambda name, kind, _: kind != "table" or name in names}
    return compare_metadata(MigrationContext.configure(db, opts=ours), metadata)


async def compare(runtime, tables, moved):
    def counts(db):
        return {name: len(db.execute(select(table)).all()) for name, table in metadata.tables.items()}

    counted = await runtime.database.read(counts)
    assert [name for name, count in counted.items() if count < len(tables.get(name, ()))] == []
    in_order = sorted(tables["events"], key=itemgetter("conversation", "seq"))
    for log, rows in groupby(in_order, key=itemgetter("conversation")):
        now = [event.model_dump(mode="json") for event in await runtime.log.read(log)]
        assert lost([json.loads(row["json"]) for row in rows], now, moved) == []
        assert (await runtime.journal(log)).state.last.seq == len(now)


@on_both
@each_release
async def test_what_a_release_stored_opens_whole_and_goes_on(yard, lay_out, release, kind_of_database):
    tables = stored(backup := release / f"{kind_of_database}.tar.gz")
    relocation = lay_out(backup)
    chats = {row["title"]: row["id"] for row in tables["conversations"]}
    async with open_app(load_settings(yard.environ), yard.environ) as (runtime, operator):
        works = Works(yard, runtime, operator, tables["projects"][0]["id"])
        changed = await runtime.database.read(lambda db: differences(release, db))
        assert changed == [], "a change of the schema has no revision"
        await compare(runtime, tables, relocation.moved)
        await read_everything(works, tables)
        assert len((await works(list_history, works.project, search="cafe 東京")).entries) == 2

        ours = {"model": "scripted", "base_url": yard.model.url}
        chat = await works(update_conversation, chats["To approve"], ConversationChange(options=ours))
        [decision] = await works(list_decisions)
        runtime.serving = True
        await works(answer_decision, decision.id, DecisionAnswer(answer="approved"))
        await runtime.deliveries.finished(chat.id)
        assert (await runtime.log.read(chat.id))[-1].outcome == "done"
        assert Path(chat.root, "approve.txt").read_text() == "allowed"

        assert Path(chat.root, "undo.txt").exists()
        await works(undo_changes, chats["To undo"], UndoRequest(apply=True))
        assert not Path(chat.root, "undo.txt").exists()

    cells = [cell for rows in tables.values() for row in rows for cell in row.items()]
    assert KEY in [unseal(yard.home / "state", each) for name, each in cells if each and "sealed" in name]


@each_release
def test_what_a_release_backed_up_on_one_database_is_restored_on_the_other(yard, release):
    for backup, url in {"sqlite": postgres.fresh(), "postgres": None}.items():
        yard.home = yard.folder / backup
        yard.env |= {"WORKYARD_HOME": str(yard.home), "WORKYARD_DATABASE_URL": url}
        restored = yard("restore", file := release / f"{backup}.tar.gz", "--json")
        assert len(restored.json["stopped"]) == (backup == "postgres")
        assert yard.sql("SELECT count(*) FROM runs") == [(len(stored(file)["runs"]),)]
