"""The `workyard` command."""

import gc
import io
import sys
from typing import Annotated

import typer

from workyard.cli import (
    agents,
    assign,
    backups,
    computers,
    conversations,
    database,
    decisions,
    defaults,
    doctor,
    engines,
    grants,
    hosted,
    mcp,
    packages,
    pair,
    people,
    rules,
    runs,
    serve,
    tasks,
    tui,
    undo,
    work,
    workflows,
)
from workyard.cli.command import Project, Server, add, group

app = group(
    "Hand work to an AI agent. It works in a sandbox, asks when it must, and can be undone.\n\n"
    "\b\nExamples:\n"
    '  workyard run "Fix the failing test"\n'
    "  workyard tui\n"
    "  workyard undo c_k3v9x2m7q1ab\n"
    '  workyard assign "Upgrade the linter" --repo . --wait\n'
    "  workyard serve\n\n"
    "\b\nExit codes:\n"
    "  0 done, 1 failed, 2 wrong usage, 3 waiting on a person, 4 budget spent, 130 stopped",
    completion=True,
)
add(app, work.run, work.resume, tui.tui, undo.undo, under="Working")
add(app, conversations=conversations.app, defaults=defaults.app, under="Working")
add(app, decisions.decisions, decisions.approve, decisions.deny, decisions.answer, under="Deciding")
add(app, rules=rules.app, under="Deciding")
add(app, assign.assign, runs=runs.app, tasks=tasks.app, workflows=workflows.app, under="In the background")
add(app, grants.tools, agents=agents.app, grants=grants.app, packages=packages.app, under="Agents and tools")
add(app, mcp=mcp.app, hosted=hosted.app, engines=engines.app, under="Agents and tools")
add(app, serve.serve, serve.demo, serve.worker, serve.processes, pair.pair, under="Servers and computers")
add(app, paired=pair.app, computers=computers.app, under="Servers and computers")
add(app, doctor.doctor, doctor.clean, backups.backup, backups.restore, under="Administering")
add(app, tokens=people.tokens, passwords=people.passwords, database=database.app, under="Administering")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"workyard {version('workyard')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
    server: Server = None,
    project: Project = None,
) -> None:
    pass


def _keep_only(name: str) -> None:
    """Typer builds every command before it looks at the arguments."""
    commands = [each for each in app.registered_commands if each.name == name]
    groups = [each for each in app.registered_groups if each.name == name]
    if commands or groups:
        app.registered_commands, app.registered_groups = commands, groups


def main() -> None:
    # Starting up makes many objects and next to no garbage, and the default would scan them over and over.
    gc.set_threshold(400_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    _keep_only("".join(sys.argv[1:2]))
    try:
        app(prog_name="workyard")
    finally:
        gc.freeze()  # nor need they be scanned on the way out
