import pytest

from tests.support.works import works  # noqa: F401
from workyard.agents.roster import list_agents


@pytest.fixture
async def agent(works):  # noqa: F811
    return (await works(list_agents, works.project))[0].id
