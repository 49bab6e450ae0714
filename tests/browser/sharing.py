"""A module that takes these as its fixtures has one server for all its tests."""

import os

import pytest

from tests.support.scripted import ScriptedModel
from tests.support.server import Server
from tests.support.yard import Yard


@pytest.fixture(scope="module")
def model():
    with ScriptedModel() as scripted:
        yield scripted
    assert scripted.refused == []


@pytest.fixture(scope="module")
def yard(tmp_path_factory, model):
    yard = Yard(tmp_path_factory.mktemp("shared"), model)
    yard.env["WORKYARD_WEB_DIR"] = os.environ.get("WORKYARD_WEB_DIR")
    return yard


@pytest.fixture(scope="module")
def server(yard):
    with Server(yard) as running:
        yield running
