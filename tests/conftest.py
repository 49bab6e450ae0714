import os
import socket

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests.support.scripted import ScriptedModel
from tests.support.server import Server
from tests.support.site import serving
from tests.support.yard import Yard

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Even when seeded, Hypothesis draws on the literals of whichever of our modules the earlier tests imported.
providers.is_local_module_file = lambda _: False


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so a skip there would hide a broken set-up."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Skipped in CI: {report.longrepr[-1]}"
    return report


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
