import pytest

from tests.agents.test_secrets import noise
from workyard.agents.roster import get_agent
from workyard.agents.studio import AgentChange, update_agent
from workyard.errors import Conflict, InvalidInput


@pytest.fixture
async def agent(office):
    return await office.agent(office.member, init_script="\ufeffset -e\r\nmake\r\n")


async def saved(office, agent, **change):
    return (await update_agent(office, office.member, agent.id, AgentChange(**change))).init_script


async def test_it_is_stored_clean_left_alone_when_omitted_and_cleared_by_a_blank(office, agent):
    assert agent.init_script == await saved(office, agent, name="renamed") == "set -e\nmake\n"
    for blank in ("", " \r\n\t", "\ufeff", None):
        await saved(office, agent, init_script="make")
        assert await saved(office, agent, init_script=blank) is None


async def test_what_is_refused_names_its_cause_and_changes_nothing(office, agent):
    key = f"ghp_{noise(36)}"
    for change, cause in [
        ({"init_script": "é" * 8192 + "a"}, "16,385 bytes, and the limit is 16,384"),
        ({"init_script": "m\0a\0k\0e\0"}, "NUL"),
        ({"init_script": f"make\r\nexport T={key}"}, "Line 2 of the init script"),
        ({"prompt": f"Use {key}"}, "Line 1 of the prompt"),
    ]:
        with pytest.raises(InvalidInput, match=cause):
            await saved(office, agent, name="renamed", **change)
        with pytest.raises(InvalidInput, match=cause):
            await office.agent(office.member, "other", **change)
    assert await get_agent(office, office.member, agent.id) == agent
    assert await saved(office, agent, init_script="é" * 8192) == "é" * 8192


async def test_an_editor_who_began_from_an_older_script_does_not_replace_the_newer(office, agent):
    await saved(office, agent, init_script="first", init_script_was=agent.init_script)
    for was in (agent.init_script, None):
        with pytest.raises(Conflict, match="Someone else has changed"):
            await saved(office, agent, init_script="second", init_script_was=was)
    assert await saved(office, agent, init_script="second", init_script_was="first") == "second"
