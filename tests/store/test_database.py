import asyncio
import shutil
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import select, update

from tests.support import postgres
from tests.support.postgres import on_both
from tests.support.rows import add_log, held_up, log_names
from workyard.app import all_routes
from workyard.errors import LeaseLost
from workyard.events import GoalSet
from workyard.store import migrate
from workyard.store.database import Database
from workyard.store.log import Log
from workyard.store.schema import logs, metadata


@on_both
async def test_the_migrations_build_the_schema_that_the_code_declares(database):
    all_routes()  # which imports every feature's tables
    assert ScriptDirectory(migrate.SCRIPTS).get_heads() == [migrate.HEAD]
    but_the_search_index = {"include_name": lambda name, *_: not (name or "").startswith("passages")}

    def differences(db):
        return compare_metadata(MigrationContext.configure(db, opts=but_the_search_index), metadata)

    assert await database.read(differences) == []


async def test_commits_to_a_file_are_synced_to_disk(tmp_path):
    def pragmas(db):
        return [db.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("journal_mode", "synchronous")]

    with closing(Database(tmp_path / "workyard.db")) as database:
        assert await database.write(pragmas) == ["wal", 2]


@on_both
async def test_a_write_waits_for_another_process_and_a_failure_spoils_only_itself(database, other):
    def half_done(db):
        add_log("half")(db)
        raise KeyError

    jobs = [add_log("a"), half_done, add_log("first"), add_log("b"), log_names]
    async with held_up(other.write, add_log("first")):
        writes = asyncio.gather(*map(database.write, jobs), return_exceptions=True)
        assert await database.read(log_names) == []

    *results, seen = await writes
    assert [isinstance(result, Exception) for result in results] == [False, True, True, False]
    assert seen == await database.read(log_names) == ["a", "b", "first"]


@on_both
async def test_a_read_sees_one_moment_and_no_write_is_based_on_a_stale_one(database, other):
    async with held_up(database.read, log_names, log_names) as reading:
        await other.write(add_log("a"))
    assert await reading == []

    def count(db):
        db.execute(update(logs).values(epoch=db.scalar(select(logs.c.epoch)) + 1))

    async def count_often(through):
        for _ in range(25):
            await through.write(count)

    await asyncio.gather(count_often(database), count_often(other))
    assert await database.read(lambda db: db.scalar(select(logs.c.epoch))) == 50


@on_both
async def test_two_processes_append_to_one_log_with_no_gap_and_a_stale_epoch_cannot(database, other):
    await database.write(add_log("c"))
    ours, theirs = (Log(each, lambda *_: None, lambda _: None) for each in (database, other))
    goals = [GoalSet(by="p", goal=f"{number}\0") for number in range(20)]
    await asyncio.gather(*((ours, theirs)[n % 2].append("c", goal, epoch=0) for n, goal in enumerate(goals)))
    await other.write(lambda db: db.execute(update(logs).values(epoch=1)))
    with pytest.raises(LeaseLost):
        await ours.append("c", goals[0], epoch=0)

    stored = await theirs.read("c")
    assert [event.seq for event in stored] == [*range(1, 21)]
    assert {event.goal for event in stored} == {event.goal for event in goals}


@on_both
def test_processes_that_start_together_share_one_new_database(yard, kind_of_database):
    if kind_of_database == "postgres":
        yard.env["WORKYARD_DATABASE_URL"] = postgres.fresh("template0")
    starts = [yard.spawn("conversations", "list", "--json") for _ in range(3)]
    for start in starts:
        with start:
            assert (start.stderr.read(), start.wait()) == ("", 0)
    assert yard.sql("SELECT agents.name FROM agents, people, projects") == [("assistant",)]


@on_both
def test_a_newer_or_unreleased_database_is_refused_clearly(yard):
    yard("decisions")
    for revision, cause in {
        "9999": "newer Workyard (schema 9999",
        "0026": "not written by a release",
    }.items():
        yard.sql(f"UPDATE alembic_version SET version_num = '{revision}'")
        for command in (["decisions"], ["backup", yard.folder / "backup"]):
            assert cause in yard(*command).err
        assert yard.sql("SELECT version_num, name FROM alembic_version, agents") == [(revision, "assistant")]


@on_both
def test_an_upgrade_keeps_every_row_or_changes_nothing_and_a_backup_makes_none(yard, monkeypatch):
    def revise(*more):
        lines = [f"revision, down_revision = '9999', '{head}'", "from alembic import op", "def upgrade():"]
        lines += [
            "  with op.batch_alter_table('projects') as table:",
            "    table.alter_column('name', nullable=True)",
        ]
        (scripts / "versions/9999.py").write_text("\n".join([*lines, *more]))

    def state():
        return yard.sql("SELECT version_num, role FROM alembic_version, members")

    yard("decisions")
    head, scripts = migrate.HEAD, shutil.copytree(migrate.SCRIPTS, yard.folder / "scripts")
    monkeypatch.setattr(migrate, "SCRIPTS", scripts)
    monkeypatch.setattr(migrate, "HEAD", "9999")
    revise("  op.execute('DELETE FROM members')", "  op.execute('DELETE FROM no_such_table')")
    assert "no_such_table" in yard("decisions").err
    assert (yard("backup", yard.folder / "backup").code, state()) == (0, [(head, "owner")])
    revise()
    assert (yard("decisions").code, state()) == (0, [("9999", "owner")])

    yard.home = yard.folder / "restored"
    yard.env |= {"WORKYARD_HOME": str(yard.home), "WORKYARD_DATABASE_URL": None}
    assert (yard("restore", yard.folder / "backup").code, state()) == (0, [("9999", "owner")])


def test_a_damaged_file_is_refused_clearly(yard):
    yard.env["WORKYARD_DATABASE_URL"] = None
    (yard.home / "state").mkdir(parents=True)
    (yard.home / "state/workyard.db").write_bytes(b"not a database" * 100)
    assert "file is not a database" in yard("decisions").err
