import os

import pytest

from tests.support.attached import laptop  # noqa: F401
from tests.support.engines import ScriptedEngine
from tests.support.works import works  # noqa: F401


@pytest.fixture
def yard(yard):
    """No engine that this machine happens to have is found."""
    yard.env["PATH"] = os.defpath
    return yard


@pytest.fixture
def engine(yard):
    return ScriptedEngine(yard, sign_in=[".scripted/auth.json"], login=["scripted-login"])


@pytest.fixture
def signed_in(engine, yard):
    """As the operator would be, in the tool itself."""
    (yard.user / ".scripted").mkdir()
    (yard.user / ".scripted/auth.json").write_text('"the operator\'s"')
    return engine
