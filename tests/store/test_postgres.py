import asyncio
from pathlib import Path

import pytest
from sqlalchemy.exc import IntegrityError

from tests.support import postgres
from tests.support.folders import bytes_under
from tests.support.postgres import on_postgres, sql
from tests.support.rows import add_log, held_up, log_names
from tests.support.scripted import call, say
from tests.support.works import works  # noqa: F401
from workyard.errors import DatabaseAway

pytestmark = on_postgres


def admit(database, allowed):
    """To its clients, it is as if the server had stopped, or started again."""
    name, server = database.name.split()[0], postgres.shared().url("postgres")
    sql(server, f"ALTER DATABASE {name} ALLOW_CONNECTIONS {allowed}")
    if not allowed:
        sql(server, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s", name)


async def test_a_frozen_writer_is_cut_off_and_its_work_is_done_again_afterwards(database, other, monkeypatch):
    monkeypatch.setattr("workyard.store.postgres.FROZEN_SECONDS", 0.2)
    async with held_up(other.write, add_log("frozen"), log_names) as frozen:
        await database.write(add_log("awake"))
        assert await database.read(log_names) == ["awake"]
    assert await frozen == await database.read(log_names) == ["awake", "frozen"]


async def test_work_waits_for_a_database_that_restarts_but_not_for_ever(database, monkeypatch, caplog):
    async with held_up(database.write, add_log("a"), add_log("b")) as writing:
        admit(database, False)
        reading = asyncio.create_task(database.read(log_names))
        await asyncio.sleep(0)
        admit(database, True)
    await asyncio.gather(writing, reading)
    assert await database.read(log_names) == ["a", "b"]

    monkeypatch.setattr("workyard.store.postgres.RECONNECT_SECONDS", 0.05)
    admit(database, False)
    with pytest.raises(DatabaseAway) as away:
        await database.write(add_log("c"))
    assert str(away.value) == "The database cannot be reached. Try again in a moment."
    assert database.name in caplog.text
    assert "not currently accepting connections" in caplog.text
    admit(database, True)
    assert await database.read(log_names) == ["a", "b"]


async def test_a_commit_that_goes_unanswered_is_not_made_again(database):
    postgres.drop_a_commit(database.url, "logs")
    tries = []
    with pytest.raises(DatabaseAway, match="may or may not have been saved"):
        await database.write(lambda db: tries.append(add_log("a")(db)))
    assert len(tries) == 1


async def test_a_lost_commit_interrupts_a_run_and_does_not_fail_it(works):  # noqa: F811
    postgres.drop_a_commit(works.runtime.database.url, "events", "NEW.type = 'tool_finished'")
    run = await works.finish(script=[call("shell", command="echo ran >> count"), say("Done.")])
    assert (run.status, Path(run.folder, "count").read_text()) == ("done", "ran\n")
    assert works.model.requests[-1].results[0].startswith("Interrupted, outcome unknown")


async def test_work_that_ignores_a_failed_statement_is_not_taken_for_saved(database):
    def careless(db):
        add_log("a")(db)
        with pytest.raises(IntegrityError):
            add_log("a")(db)

    with pytest.raises(RuntimeError, match="after a failed statement"):
        await database.write(careless)


def test_a_wrong_url_is_explained_without_its_password(yard):
    good = yard.env["WORKYARD_DATABASE_URL"]
    signed_in, place = good.split("@")
    foreign, latin = postgres.fresh("template0"), postgres.fresh("template0 ENCODING LATIN1")
    sql(foreign, "CREATE TABLE alembic_version (version_num text)")
    for url, cause in {
        f"postgresql://workyard:canary@{place}": "password authentication failed",
        f"postgresql://workyard:a@canary@{place}": "write @ as %40",
        f"postgresql://workyard:a/canary@{place}": "/ as %2F",
        f"postgresql://workyard:canary%zz@{place}": "stray %",
        f"mysql://workyard:canary@{place}": "must look like postgresql://",
        f'"{good}"': "must look like postgresql://",
        f"{good}&canary=1": "an option that PostgreSQL does not know",
        f"{signed_in}@/missing?{place.partition('?')[2]}": '"missing" does not exist',
        f"{signed_in}@/workyard?host={yard.folder}": "No such file or directory",
        foreign: "another program's tables",
        latin: "its encoding is LATIN1",
    }.items():
        yard.env["WORKYARD_DATABASE_URL"] = url
        refused = yard("decisions")
        assert (cause in refused.err, "canary" in refused.err) == (True, False), refused.err

    yard.env["WORKYARD_DATABASE_URL"] = f" {good.replace('postgresql:', 'postgres:')}\r"
    assert yard("decisions").code == 0


def test_the_password_is_in_no_sandbox_no_file_and_no_report(yard):
    looked = yard.run(script=[call("shell", command="env; cat /proc/*/environ"), say("Done")])
    assert "PATH=" in looked.results[0]["text"]
    assert "no sandbox is given it" in yard.run("--env", "WORKYARD_DATABASE_URL").err

    yard.model.then(say("Ready"))
    doctor = yard("doctor", "-C", yard.root, "--json")
    [check] = [check for check in doctor.json if check["id"] == "database"]
    assert (check["status"], check["fix"]) == ("reduced", "Turn on fsync.")
    assert "answers: PostgreSQL" in check["detail"]

    assert b"canary" not in bytes_under(yard.home) + (looked.out + doctor.out).encode()
    assert not (yard.home / "state/workyard.db").exists()
