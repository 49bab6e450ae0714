"""`rules`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument

from workyard.cli.command import Json, add, group
from workyard.cli.flags import Folder

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from workyard.app import App


async def list_(app: "App", json: Json = False) -> None:
    """List your rules, in every workspace."""
    from workyard.cli.blocks import rule_words
    from workyard.cli.output import print_json, print_table
    from workyard.conversations.rules import list_rules

    found = await app.runtime.database.read(lambda db: list_rules(db, app.operator.person))
    if json:
        print_json(found)
        return
    rows = ((rule.id, rule_words(rule), rule.root) for rule in found)
    print_table(("id", "always allows", "workspace"), rows, empty='No rules yet. "Always allow" stores them.')


async def add_(
    app: "App",
    pattern: Annotated[
        str, Argument(metavar="PATTERN", help="A command. A last * stands for any arguments.")
    ],
    folder: Folder = None,
    json: Json = False,
) -> None:
    """Always allow a sandboxed command in a workspace."""
    from workyard.cli.blocks import rule_words
    from workyard.cli.output import report
    from workyard.conversations.rules import StoredRule, list_rules, store_rules
    from workyard.policy.patterns import parse_pattern
    from workyard.projects.workspaces import real_folder, workspace_at
    from workyard.values import Rule

    caller, root = app.operator, real_folder(folder or ".")
    rule = Rule(kind="command", pattern=parse_pattern(pattern))

    def store(db: "Connection") -> StoredRule:
        store_rules(db, caller.person, workspace_at(db, caller.project, root), [rule])
        stored = list_rules(db, caller.person)
        return next(r for r in stored if (r.root, r.kind, r.pattern) == (root, rule.kind, rule.pattern))

    report(await app.runtime.database.write(store), f"Always allowing {rule_words(rule)} in {root}.", json)


async def remove(app: "App", rule: Annotated[str, Argument(metavar="ID")], json: Json = False) -> None:
    """Remove a rule."""
    from workyard.cli.output import report
    from workyard.conversations.rules import remove_rule

    await app.runtime.database.write(lambda db: remove_rule(db, app.operator.person, rule))
    report({"id": rule}, "Removed.", json)


app = group(
    "Manage what is always allowed.\n\n\b\nExamples:\n  workyard rules add 'pytest *'\n  workyard rules list"
)
add(app, list_, add_, remove)
