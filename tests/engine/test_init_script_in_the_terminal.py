import asyncio
import signal

from tests.support.scripted import say
from tests.support.yard import eventually
from workyard.agents.roster import list_agents
from workyard.agents.studio import AgentChange, update_agent
from workyard.app import open_app
from workyard.projects.roles import founding_project
from workyard.settings import load_settings


def give_script(yard, script):
    async def save():
        async with open_app(load_settings(yard.environ), yard.environ) as (runtime, operator):
            [agent] = await list_agents(runtime, operator, await runtime.database.read(founding_project))
            await update_agent(runtime, operator, agent.id, AgentChange(init_script=script))

    asyncio.run(save())


def test_the_terminal_shows_its_output_and_exit_code(yard):
    give_script(yard, "echo ready")
    yard.model.then(say("Done."))
    assert "✓ Init script\n  ready\n  [Exit code 0.]\n" in yard("run", "Do it", "-C", yard.root).out


def test_after_a_kill_it_is_not_run_again_and_the_model_is_told(yard):
    give_script(yard, "echo ran >> tally; sleep 600")
    tally = yard.root / "tally"
    with yard.process(script=[say("Done.")]) as running:
        running.until("tool_started")
        eventually(lambda: tally.exists() and tally.read_text())
        conversation = running.end(signal.SIGKILL).conversation
    resumed = yard.resume(conversation)
    assert (resumed.code, resumed.outcomes, tally.read_text()) == (0, ["interrupted"], "ran\n")
    assert "> Interrupted, outcome unknown" in yard.model.requests[-1].text
