"""A throwaway PostgreSQL server, which starts when a test first needs it and ends with the test run.

Each `Yard` and `Office` made under `@on_postgres`, `@on_both` or `ON_POSTGRES=1` has a database there.
"""

import fcntl
import os
import shutil
import subprocess
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path
from urllib.parse import quote
from uuid import uuid4

import pytest

PASSWORD = "canary/p@ss"

on_postgres = pytest.mark.parametrize("kind_of_database", ["postgres"], indirect=True)
on_both = pytest.mark.parametrize("kind_of_database", ["sqlite", "postgres"], indirect=True)

_FOLDER = "TESTS_POSTGRES_FOLDER"
_wanted = [bool(os.environ.get("ON_POSTGRES"))]
_made = []


class PostgresServer:
    """It listens on a socket in its folder, and on any `port` of loopback. It sorts as English does."""

    user = "nobody" if os.getuid() == 0 else None  # it refuses to run as root

    def __init__(self, folder, port=None):
        self.folder, self.data, self.port = folder, folder / "data", port

    def create(self, *options):
        (self.folder / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.folder, self.user)
        english = ("--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en")
        signing_in = ("-U", "workyard", "--auth=password", "--pwfile=password")
        self._run("initdb", "--no-sync", *signing_in, *english, *options)
        with (self.data / "postgresql.conf").open("a") as settings:
            settings.write(f"unix_socket_directories = '{self.folder}'\nmax_connections = 300\n")
            settings.write(f"listen_addresses = '{'127.0.0.1' if self.port else ''}'\n")
            settings.write(f"port = {self.port}\n" if self.port else "")
        return self

    def start(self, *, synced=False):
        options = "" if synced else "-c fsync=off -c full_page_writes=off"
        self._run("pg_ctl", "start", "--wait", "--log=log", f"--options={options}")

    def stop(self):
        if (self.data / "postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--mode=immediate")

    def url(self, name):
        place = f"127.0.0.1:{self.port}/{name}" if self.port else f"/{name}?host={self.folder}"
        return f"postgresql://workyard:{quote(PASSWORD, safe='')}@{place}"

    def _run(self, program, *arguments):
        found = [*sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}")), shutil.which(program)]
        if not any(found):
            pytest.skip("PostgreSQL is not installed")
        done = self._execute(next(filter(None, found)), *arguments)
        assert done.returncode == 0, done.stdout + done.stderr

    def _execute(self, program, *arguments):
        command = [program, "--pgdata", self.data, *arguments]
        return subprocess.run(command, user=self.user, cwd=self.folder, capture_output=True, text=True)


@cache
def shared():
    """The one server of all xdist workers."""
    from workyard.store.postgres import Postgres

    server = PostgresServer(Path(os.environ[_FOLDER]))
    with (server.folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not server.data.exists():
            server.create().start()
            sql(server.url("postgres"), "CREATE DATABASE migrated")
            Postgres(server.url("migrated")).close()
    return server


def fresh(template="migrated"):
    """The URL of a new database, which lasts as long as the test. From `template0` it has no tables."""
    name = f"test_{uuid4().hex}"
    sql(shared().url("postgres"), f"CREATE DATABASE {name} TEMPLATE {template} STRATEGY FILE_COPY")
    _made.append(name)
    return shared().url(name)


def if_wanted():
    return fresh() if _wanted[-1] else None


def connect(url):
    import psycopg

    return closing(psycopg.connect(url, autocommit=True))


def sql(url, statement, *parameters):
    """Its rows, if it gives any."""
    with connect(url) as connection:
        cursor = connection.execute(statement, parameters or None)
        return cursor.fetchall() if cursor.description else None


def drop_a_commit(url, table, when="true"):
    """The next connection to insert such a row is lost while it commits, and the commit with it."""
    sql(
        url,
        f"""CREATE SEQUENCE drops;
        CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF nextval('drops') = 1 THEN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(60); END IF;
            RETURN NULL;
        END $$;
        CREATE CONSTRAINT TRIGGER die AFTER INSERT ON {table} INITIALLY DEFERRED
        FOR EACH ROW WHEN ({when}) EXECUTE FUNCTION die()""",
    )


@pytest.fixture(autouse=True)
def kind_of_database(request):
    kind = getattr(request, "param", "postgres" if _wanted[0] else "sqlite")
    _wanted.append(kind == "postgres")
    before = len(_made)
    yield kind
    _wanted.pop()
    while len(_made) > before:
        sql(shared().url("postgres"), f"DROP DATABASE {_made.pop()} WITH (FORCE)")


def pytest_configure(config):
    if not hasattr(config, "workerinput"):
        folder = os.environ[_FOLDER] = tempfile.mkdtemp(prefix="postgres-")
        config.add_cleanup(lambda: shutil.rmtree(folder))
        config.add_cleanup(PostgresServer(Path(folder)).stop)
