"""`rules`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from workyard.cli.command import Json, add, group
from workyard.cli.flags import Folder

if TYPE_CHECKING:
    from workyard.cli.target import Target


async def list_(at: "Target", json: Json = False) -> None:
    """List your rules, in every workspace."""
    from workyard.cli.output import print_json, print_table
    from workyard.conversations.rules import list_rules
    from workyard.display.blocks import rule_words

    found = await at.api(list_rules)
    if json:
        print_json(found)
        return
    rows = ((rule.id, rule_words(rule), rule.root) for rule in found)
    print_table(("id", "always allows", "workspace"), rows, empty='No rules yet. "Always allow" stores them.')


async def add_(
    at: "Target",
    pattern: Annotated[
        str, Argument(metavar="PATTERN", help="A command. A last * stands for any arguments.")
    ],
    folder: Folder = None,
    json: Json = False,
) -> None:
    """Always allow a sandboxed command in a workspace."""
    from workyard.cli.output import report
    from workyard.conversations.rules import NewRule, create_rule
    from workyard.display.blocks import rule_words

    rule = await at.api(create_rule, await at.project(), NewRule(pattern=pattern, folder=at.path(folder)))
    report(rule, f"Always allowing {rule_words(rule)} in {rule.root}.", json)


async def remove(at: "Target", rule: Annotated[str, Argument(metavar="ID")], json: Json = False) -> None:
    """Remove a rule."""
    from workyard.cli.output import report
    from workyard.cli.printed import Removed
    from workyard.conversations.rules import delete_rule

    await at.api(delete_rule, rule)
    report(Removed(id=rule), "Removed.", json)


app = group(
    "Manage what is always allowed.\n\n\b\nExamples:\n  workyard rules add 'pytest *'\n  workyard rules list"
)
add(app, list_, add_, remove)
