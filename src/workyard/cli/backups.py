"""`backup` and `restore`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workyard.cli.command import Json
from workyard.errors import InvalidInput

if TYPE_CHECKING:
    from workyard.settings import Settings

File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup, a .tar.gz file.", readable=False)]
MAX_NAMED = 20


async def backup(file: File, json: Json = False) -> None:
    """Save this installation in one file. The server may stay at work.

    It has the database, the keys, the snapshots and all the folders that Workyard manages. So it holds
    secrets, and only you can read it. Your own folders, and those on other computers, are not in it.

    \b
    Example:
      workyard backup ~/workyard.tar.gz
    """
    from rich.filesize import decimal

    from workyard.backups.taking import take_backup
    from workyard.cli.output import complain, console, report

    with console().status("Backing up"):
        taken = take_backup(_settings(), file)
    for each in taken.left_out[:MAX_NAMED]:
        complain(f"Left out: {each}", "warning")
    if more := len(taken.left_out[MAX_NAMED:]):
        complain(f"So were {more:,} more. --json lists them all.", "warning")
    words = (
        f"Backed up to {taken.file} ({decimal(taken.bytes)}).\n"
        "It holds your keys and sign-ins, so only you can read it. Keep any copy as private."
    )
    report(taken, words, json)


async def restore(file: File, json: Json = False) -> None:
    """Put a backup in place in this data folder.

    Stop the server first. What the folder had is set aside in it, and nothing is deleted. On PostgreSQL,
    WORKYARD_DATABASE_URL names a new, empty database. Work that was under way waits for you.

    \b
    Example:
      workyard restore ~/workyard.tar.gz
    """
    from workyard.backups.restoring import restore_backup
    from workyard.cli.output import console, report

    with console().status("Restoring"):
        done = await restore_backup(_settings(), file)
    lines = [f"Restored {done.home} as it was on {done.created_at.astimezone():%Y-%m-%d at %H:%M}."]
    if done.set_aside:
        lines.append(f"What it had is now in {done.set_aside}. Delete that once you are satisfied.")
    if done.stopped:
        lines.append(
            f"Stopped, since they may have gone further after the backup: {', '.join(done.stopped)}."
        )
    if done.paused:
        lines.append(
            f"Paused the queue of {', '.join(done.paused)}, since its runs may have been done after the "
            "backup. Look at `workyard runs list`, then `workyard runs resume`."
        )
    report(done, "\n".join(lines), json)


def _settings() -> "Settings":
    from workyard.settings import load_settings

    if server := os.environ.get("WORKYARD_SERVER"):
        raise InvalidInput(f"This works only on a server's own machine, but WORKYARD_SERVER is {server}.")
    return load_settings(os.environ)
