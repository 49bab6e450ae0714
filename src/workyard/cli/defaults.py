"""`defaults`."""

from pathlib import Path
from typing import TYPE_CHECKING

from workyard.cli.command import Json, add, group
from workyard.cli.flags import Changeable, Fixed, Folder, as_flags, with_flags
from workyard.errors import InvalidInput

if TYPE_CHECKING:
    from workyard.app import App
    from workyard.conversations.options import Options


async def show(app: "App", folder: Folder = None, json: Json = False) -> None:
    """Print a folder's saved flags."""
    from workyard.cli.output import report

    root, saved = await _saved(app, folder)
    flags = as_flags(saved.given())
    report(saved.given(), f"{root}: {flags}" if flags else f"{root} has no saved flags.", json)


@with_flags(Changeable, Fixed)
async def set_(app: "App", options: "Options", folder: Folder = None, json: Json = False) -> None:
    """Save flags for every new conversation in a folder."""
    if not options.given():
        raise InvalidInput("Say what to save, as in --guard safe.")
    root, saved = await _saved(app, folder)
    await _save(app, root, options.over(saved))
    await show(app, folder, json)


async def reset(app: "App", folder: Folder = None, json: Json = False) -> None:
    """Forget a folder's saved flags."""
    root, saved = await _saved(app, folder)
    await _save(app, root, type(saved)())
    await show(app, folder, json)


async def _saved(app: "App", folder: Path | None) -> tuple[str, "Options"]:
    from workyard.conversations.talk import saved_options
    from workyard.projects.workspaces import real_folder

    root = real_folder(folder or ".")
    return root, await saved_options(app.runtime, app.operator, root)


async def _save(app: "App", root: str, options: "Options") -> None:
    from workyard.projects.workspaces import save_defaults

    await app.runtime.database.write(
        lambda db: save_defaults(db, app.operator.project, root, options.given())
    )


app = group(
    "Save flags of `run` for a folder. They are kept in Workyard's data, out of any agent's reach.\n\n"
    "\b\nExample:\n  workyard defaults set --guard safe --allow-host docs.python.org"
)
add(app, show, set_, reset)
