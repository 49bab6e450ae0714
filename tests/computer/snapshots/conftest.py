import pytest

from tests.support.folders import Workspace


@pytest.fixture
async def work(tmp_path):
    async with Workspace(tmp_path) as workspace:
        yield workspace
