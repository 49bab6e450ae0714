"""`agents`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from workyard.cli.command import Exit, Json, Yes, add, group

if TYPE_CHECKING:
    from workyard.cli.target import Target


async def list_(at: "Target", json: Json = False) -> None:
    """List the agents that you can see."""
    from workyard.agents.roster import list_agents
    from workyard.cli.output import print_json, print_table

    found = await at.api(list_agents, await at.project())
    if json:
        print_json(found)
        return
    rows = ((a.name, a.model.name if a.model else "default", a.guard or "default", a.id) for a in found)
    print_table(("name", "model", "guard", "id"), rows, empty="None yet. Try: workyard agents create NAME")


async def create(
    at: "Target", names: Annotated[list[str], Argument(metavar="NAME...")], json: Json = False
) -> None:
    """Create agents: all of them, or none."""
    from workyard.agents.studio import NewAgent, NewAgents, create_agents
    from workyard.cli.output import report

    wanted = NewAgents(agents=[NewAgent(name=name) for name in names])
    created = await at.api(create_agents, await at.project(), wanted)
    report(created, f"Created {', '.join(agent.name for agent in created)}.", json)


async def delete(
    at: "Target", name: Annotated[str, Argument(metavar="NAME")], yes: Yes = False, json: Json = False
) -> int:
    """Delete an agent, with its conversations and managed files. Your own folders stay as they are."""
    from workyard.cli.output import report
    from workyard.cli.prompts import confirm
    from workyard.conversations.deleting import delete_agent

    agent = await at.agent(name)
    if not await confirm(
        f"Delete {name}, with all its conversations and managed files?", yes=yes, as_json=json
    ):
        return Exit.FAILED
    await at.api(delete_agent, agent)
    report({"id": agent, "name": name}, "Deleted.", json)
    return Exit.DONE


app = group(
    "List, create and delete agents.\n\n\b\nExamples:\n"
    "  workyard agents create reviewer writer\n"
    '  workyard run "Review the last commit" --agent reviewer'
)
add(app, list_, create, delete)
