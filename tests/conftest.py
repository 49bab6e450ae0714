import gc
import os
import shutil
import socket
import tempfile
from contextlib import suppress
from functools import cache

import pytest
import typer.testing
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests.support.compiling import share_compiled_statements
from tests.support.postgres import kind_of_database, pytest_configure  # noqa: F401
from tests.support.scripted import ScriptedModel
from tests.support.server import Server
from tests.support.site import serving
from tests.support.works import works  # noqa: F401
from tests.support.yard import THOROUGH, Yard
from workyard.store.database import Database

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Even when seeded, Hypothesis draws on the literals of whichever of our modules the earlier tests imported.
providers.is_local_module_file = lambda _: False

Yard.forks = True
typer.testing._get_command = cache(typer.testing._get_command)  # or it rebuilds the commands for each call
gc.set_threshold(400_000)  # as `workyard` itself does
share_compiled_statements()


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests spend much of their time waiting for other processes."""
    return (yield) + 1


def pytest_collection_modifyitems(config, items):
    if not THOROUGH:
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("thorough")])
        items[:] = [item for item in items if not item.get_closest_marker("thorough")]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so a skip there would hide a broken set-up."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def migrated(tmp_path_factory):
    Database(path := tmp_path_factory.mktemp("migrated") / "workyard.db").close()
    return path


@pytest.fixture(autouse=True)
def copied_migrations(migrated):
    """A database that this process creates starts as a copy. Other processes, and tests/store, migrate."""
    set_up = Database.__init__

    def copy_first(self, path, url=None):
        if not url and not path.exists() and not path.with_suffix(".postgres").exists():
            with suppress(OSError), tempfile.NamedTemporaryFile(dir=path.parent) as copy:
                shutil.copy(migrated, copy.name)
                os.link(copy.name, path)  # whole, and only if no other process got there first
        set_up(self, path, url)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Database, "__init__", copy_first)
        yield


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted
    assert scripted.refused == [], "a provider would have refused one of the histories"


@pytest.fixture
def yard(tmp_path, model):
    return Yard(tmp_path, model)


@pytest.fixture
def site():
    with serving() as served:
        yield served


@pytest.fixture
def public_site(site, monkeypatch):
    """The site as `docs.example`: an ordinary, unlisted host, with no packet leaving the machine."""
    lookup = socket.getaddrinfo

    def local_lookup(host, *arguments, **options):
        assert host in ("docs.example", "127.0.0.1", b"127.0.0.1")
        return lookup("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", local_lookup)
    monkeypatch.setattr("workyard.policy.hosts.is_public", lambda address: address == "127.0.0.1")
    site.host = f"docs.example:{site.server_port}"
    site.url = f"http://{site.host}"
    return site


@pytest.fixture
def server(yard):
    with Server(yard) as running:
        yield running
