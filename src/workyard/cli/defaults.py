"""`defaults`."""

from typing import TYPE_CHECKING

from workyard.cli.command import Json, add, group
from workyard.cli.flags import Changeable, Fixed, Folder, with_flags
from workyard.display.flags import as_flags
from workyard.errors import InvalidInput

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.conversations.options import Options


async def show(at: "Target", folder: Folder = None, json: Json = False) -> None:
    """Print a folder's saved flags.

    \b
    Example:
      workyard defaults show -C ~/code/app
    """
    from workyard.cli.output import report

    root, saved = await _saved(at, folder)
    flags = as_flags(saved.given())
    report(saved, f"{root}: {flags}" if flags else f"{root} has no saved flags.", json)


@with_flags(Changeable, Fixed)
async def set_(at: "Target", options: "Options", folder: Folder = None, json: Json = False) -> None:
    """Save flags for every new conversation in a folder."""
    if not options.given():
        raise InvalidInput("Say what to save, as in --guard safe.")
    root, saved = await _saved(at, folder)
    await _save(at, root, options.over(saved))
    await show(at, folder, json)


async def reset(at: "Target", folder: Folder = None, json: Json = False) -> None:
    """Forget a folder's saved flags.

    \b
    Example:
      workyard defaults reset -C ~/code/app
    """
    root, saved = await _saved(at, folder)
    await _save(at, root, type(saved)())
    await show(at, folder, json)


async def _saved(at: "Target", folder: str | None) -> tuple[str, "Options"]:
    from workyard.conversations.defaults import get_folder_defaults

    root = at.path(folder)
    return root, await at.api(get_folder_defaults, await at.project(), root)


async def _save(at: "Target", root: str, options: "Options") -> None:
    from workyard.conversations.defaults import set_folder_defaults

    await at.api(set_folder_defaults, await at.project(), root, options)


app = group(
    "Save flags of `run` for a folder. They are kept in Workyard's data, out of any agent's reach.\n\n"
    "\b\nExample:\n  workyard defaults set --guard safe --allow-host docs.python.org"
)
add(app, show, set_, reset)
