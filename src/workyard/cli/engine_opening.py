"""`engines open`."""

import os
import shutil
import signal
import sys
from typing import Annotated

from typer import Argument, Option

from workyard.cli.command import Exit, Yes
from workyard.cli.flags import Folder
from workyard.errors import InvalidInput, WorkyardError


async def open_(
    name: Annotated[str, Argument(metavar="NAME", help="The engine.")],
    folder: Folder = None,
    yes: Yes = False,
    json: Annotated[bool, Option("--json", help="Print what would be started, and start nothing.")] = False,
) -> int:
    """Hand a folder to an engine's own terminal program.

    Workyard's gate and sandbox do not apply there. It runs on this machine, with the tool's own sign-in.

    \b
    Example:
      workyard engines open claude-code -C ~/code/app
    """
    from workyard.cli.output import complain, print_json
    from workyard.cli.printed import EngineCommand
    from workyard.cli.prompts import confirm

    title, root, command = _chosen(name, folder)
    complain(
        "Workyard's gate and sandbox do not apply there, and nothing is recorded or can be undone. "
        f"{title} acts as you, and obeys any settings in the folder, which an agent may have written.",
        "warning",
    )
    if json:
        print_json(EngineCommand(command=command, folder=root))
    elif await confirm(f"Open {root} in {title}?", yes=yes, as_json=False):
        _become(command, root)
    return Exit.DONE if json else Exit.FAILED


def _chosen(name: str, folder: str | None) -> tuple[str, str, list[str]]:
    """The engine's title, the real folder, and the command."""
    from workyard.computer.engines.entries import entry_of
    from workyard.computer.toolchains import trusted_path
    from workyard.settings import load_settings

    data = load_settings(os.environ).home
    entry = entry_of(data, name)
    if folder == "" or not os.path.isdir(root := os.path.realpath(os.path.expanduser(folder or "."))):
        raise InvalidInput(f"There is no folder {folder!r} on this machine.")
    if not entry.terminal:
        raise InvalidInput(f"{entry.title} has no `terminal` command in its entry.")
    # An agent may have left a program of the same name in the folder. The home folder is no workspace.
    written = [str(data), *[root] * (root != os.path.realpath(os.path.expanduser("~")))]
    first, *arguments = entry.terminal
    if not (program := shutil.which(os.path.expanduser(first), path=trusted_path(os.environ, written))):
        how = f" Install it with `{entry.install}`." if entry.install else ""
        raise WorkyardError(f"`{first}` is not installed, or is not on the PATH.{how}")
    return entry.title, root, [os.path.abspath(program), *arguments]


def _become(command: list[str], root: str) -> None:
    sys.stdout.flush()
    os.chdir(root)
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):  # by Python, and a program would inherit that
        signal.signal(ignored, signal.SIG_DFL)
    os.execve(command[0], command, os.environ | {"PWD": root})
