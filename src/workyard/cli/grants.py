"""`tools` and `grants`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.command import Json, add, group
from workyard.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.conversations.equipping.granting import Grants

SCOPES = "instance, organization, project or agent:NAME"

Scope = Annotated[str, Argument(metavar="SCOPE", help=f"{SCOPES}.")]


async def tools(
    at: "Target",
    agent: Annotated[str | None, Option(metavar="NAME", help="[default: assistant]")] = None,
    json: Json = False,
) -> None:
    """List an agent's tools: whether a new chat has each, and why.

    \b
    Example:
      workyard tools --agent reviewer
    """
    from workyard.cli.output import print_json, print_table
    from workyard.cli.printed.resources import ListedTool, extended
    from workyard.conversations.equipping.capabilities import get_capabilities

    found = (await at.api(get_capabilities, await at.agent(agent))).tools
    if json:
        print_json([extended(row, ListedTool, id=row.name) for row in found])
        return
    rows = ((row.name, "yes" if row.effective else "no", row.source, row.reason) for row in found)
    print_table(("name", "effective", "source", "reason"), rows, empty="There are no tools.")


async def show(
    at: "Target",
    scope: Annotated[str | None, Argument(metavar="SCOPE", help=f"{SCOPES}.")] = None,
    json: Json = False,
) -> None:
    """Print a scope's lists or, with none, those above the agents.

    \b
    Example:
      workyard grants show agent:reviewer
    """
    from workyard.cli.output import print_json
    from workyard.conversations.equipping.granting import list_grants

    if scope is not None:
        _report(await _find(at, scope), json)
    elif not (found := await at.api(list_grants, await at.project())):
        raise NotFound("You may not change this project's grants. Try: workyard grants show agent:NAME")
    elif json:
        print_json(found)
    else:
        for grants in found:
            _report(grants, as_json=False)


async def set_(
    at: "Target",
    scope: Scope,
    allow: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Allow only these. Repeatable.")
    ] = None,
    deny: Annotated[list[str] | None, Option(metavar="PATTERN", help="Deny these. Repeatable.")] = None,
    allow_nothing: Annotated[bool, Option("--allow-nothing", help="Grant no tool at all.")] = False,
    json: Json = False,
) -> None:
    """Replace both of a scope's lists.

    With no --allow, the scope allows what it inherits. With no --deny, it denies nothing.
    A pattern is a tool's name, a prefix such as 'fs_*', or '*'. Case does not matter.
    """
    if allow and allow_nothing:
        raise InvalidInput("Give --allow or --allow-nothing, not both.")
    if not (allow or deny or allow_nothing):
        raise InvalidInput("Give --allow, --deny or --allow-nothing. To inherit: workyard grants reset SCOPE")
    _report(await _replace(at, scope, [] if allow_nothing else allow or None, deny or []), json)


async def reset(at: "Target", scope: Scope, json: Json = False) -> None:
    """Clear both of a scope's lists, so that it inherits."""
    _report(await _replace(at, scope, None, []), json)


async def _find(at: "Target", scope: str) -> "Grants":
    from workyard.conversations.equipping.capabilities import get_capabilities
    from workyard.conversations.equipping.granting import list_grants

    kind, _, name = scope.partition(":")
    if kind == "agent" and name:
        found = (await at.api(get_capabilities, await at.agent(name))).grants
    elif scope in ("instance", "organization", "project"):
        upper = await at.api(list_grants, await at.project())
        found = next((grants for grants in upper if grants.scope == scope), None)
    else:
        raise InvalidInput(f"There is no scope {scope!r}. Use {SCOPES}.")
    if found is None:
        raise NotFound(f"You may not change the grants of this {kind}. See their effect: workyard tools")
    return found


async def _replace(at: "Target", scope: str, allow: Sequence[str] | None, deny: Sequence[str]) -> "Grants":
    from workyard.conversations.equipping.granting import NewGrants, set_grants

    old = await _find(at, scope)
    new = NewGrants.model_validate({"version": old.version, "allow": allow, "deny": deny})
    return await at.api(set_grants, old.id, new)


def _report(grants: "Grants", as_json: bool) -> None:
    from workyard.cli.output import complain, report

    if grants.allow is None:
        allowed = "every tool" if grants.scope == "instance" else "what it inherits"
    else:
        allowed = f"only {', '.join(grants.allow)}" if grants.allow else "no tool at all"
    denied = ", ".join(grants.deny) or "none"
    report(grants, f"The {grants.scope} allows {allowed}, and denies {denied}.", as_json)
    for note in grants.notes:
        complain(f"{note.entry}: {note.text}", "note")
    if grants.warning:
        complain(grants.warning, "warning")


app = group(
    "Choose which tools exist for agents. A tool needs every scope's allow, and no scope's deny.\n\n"
    "\b\nExamples:\n"
    "  workyard grants set project --deny 'web_*'\n"
    "  workyard grants set agent:reviewer --allow fs_read --allow fs_grep\n"
    "  workyard tools --agent reviewer\n"
    "  workyard grants reset agent:reviewer"
)
add(app, show, set_, reset)
