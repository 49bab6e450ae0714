"""`agents`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

from typer import Argument, Option

from workyard.cli.command import Exit, Json, Yes, add, group
from workyard.errors import InvalidInput
from workyard.words import Permission

if TYPE_CHECKING:
    from workyard.cli.target import Target

Name = Annotated[str, Argument(metavar="NAME")]


async def list_(at: "Target", json: Json = False) -> None:
    """List the agents that you can see."""
    from workyard.agents.roster import list_agents
    from workyard.cli.output import print_json, print_table

    found = await at.api(list_agents, await at.project())
    if json:
        print_json(found)
        return
    rows = ((a.name, a.model.label if a.model else "default", a.guard or "default", a.id) for a in found)
    print_table(("name", "model", "guard", "id"), rows, empty="None yet. Try: workyard agents create NAME")


async def create(
    at: "Target", names: Annotated[list[str], Argument(metavar="NAME")], json: Json = False
) -> None:
    """Create agents: all of them, or none."""
    from workyard.agents.studio import NewAgent, NewAgents, create_agents
    from workyard.cli.output import report

    wanted = NewAgents(agents=[NewAgent(name=name) for name in names])
    created = await at.api(create_agents, await at.project(), wanted)
    report(created, f"Created {', '.join(agent.name for agent in created)}.", json)


async def delete(at: "Target", name: Name, yes: Yes = False, json: Json = False) -> int:
    """Delete an agent, with its conversations, runs, workflows and managed files. Your own folders stay."""
    from workyard.cli.output import report
    from workyard.cli.printed import Removed
    from workyard.cli.prompts import confirm
    from workyard.conversations.deleting import delete_agent

    agent = await at.agent(name)
    if not await confirm(
        f"Delete {name}, with all its conversations and managed files?", yes=yes, as_json=json
    ):
        return Exit.FAILED
    await at.api(delete_agent, agent)
    report(Removed(id=agent), "Deleted.", json)
    return Exit.DONE


async def permissions(
    at: "Target",
    name: Name,
    on: Annotated[list[str] | None, Option(metavar="PERMISSION", help="Switch one on. Repeatable.")] = None,
    off: Annotated[list[str] | None, Option(metavar="PERMISSION", help="Switch one off. Repeatable.")] = None,
    json: Json = False,
) -> None:
    """List an agent's permissions, or switch some on or off."""
    from workyard.agents.studio import AgentChange, update_agent
    from workyard.cli.output import print_json, print_table
    from workyard.cli.printed.resources import ListedPermission, extended
    from workyard.conversations.equipping.capabilities import get_capabilities

    switches = dict.fromkeys(on or (), True) | dict.fromkeys(off or (), False)
    for permission in switches:
        if permission not in get_args(Permission):
            raise InvalidInput(
                f"There is no permission {permission!r}. Use {', '.join(get_args(Permission))}."
            )
        if permission in (on or ()) and permission in (off or ()):
            raise InvalidInput(f"{permission} cannot be both on and off.")
    agent = await at.agent(name)
    if switches:
        await at.api(update_agent, agent, AgentChange.model_validate({"permissions": switches}))
    found = (await at.api(get_capabilities, agent)).permissions
    if json:
        print_json([extended(row, ListedPermission, id=row.permission) for row in found])
        return
    rows = ((row.permission, "on" if row.on else "off", row.label, ", ".join(row.tools)) for row in found)
    print_table(("permission", "state", "lets it", "tools"), rows, empty="")


async def init_script(
    at: "Target",
    name: Name,
    file: Annotated[
        Path | None, Argument(metavar="FILE", help="The new script, or - to read it from stdin.")
    ] = None,
    clear: Annotated[bool, Option("--clear", help="Remove the script.")] = False,
    json: Json = False,
) -> None:
    """Print or replace the script that sets up an agent's workspaces."""
    from workyard.agents.roster import get_agent
    from workyard.agents.studio import AgentChange, update_agent
    from workyard.cli.output import complain, print_file, report
    from workyard.cli.printed import InitScript

    if file and clear:
        raise InvalidInput("Give FILE or --clear, not both.")
    if file or clear:
        change = AgentChange(init_script=_script_in(file) if file else "")
        agent = await at.api(update_agent, await at.agent(name), change)
        told = "Saved." if agent.init_script else "Cleared."
    else:
        agent = await at.api(get_agent, await at.agent(name))
        told = ""
    if told or json:
        report(InitScript(id=agent.id, init_script=agent.init_script), told, json)
    elif script := agent.init_script:
        print_file(script.removesuffix("\n").encode() + b"\n")
    else:
        complain(f"{name} has no init script.", "note")


def _script_in(file: Path) -> str:
    from workyard.agents.init_scripts import MAX_SCRIPT_BYTES

    piped = str(file) == "-"
    try:
        with open(0 if piped else file, encoding="utf-8-sig", closefd=not piped) as script:
            text = script.read(MAX_SCRIPT_BYTES + 1)
    except UnicodeDecodeError:
        raise InvalidInput(f"{'The script' if piped else file} is not UTF-8 text.") from None
    if len(text) > MAX_SCRIPT_BYTES:
        raise InvalidInput(f"The init script is over the limit of {MAX_SCRIPT_BYTES:,} bytes.")
    return text


app = group(
    "List, create, set up and delete agents.\n\n\b\nExamples:\n"
    "  workyard agents create reviewer writer\n"
    "  workyard agents permissions reviewer --off commit --off pull_requests\n"
    "  workyard agents init-script writer setup.sh\n"
    '  workyard run "Review the last commit" --agent reviewer'
)
add(app, list_, create, permissions, init_script, delete)
