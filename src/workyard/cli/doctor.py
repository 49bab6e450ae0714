"""Looking after an installation."""

from typing import TYPE_CHECKING

from workyard.cli.command import Exit, Json
from workyard.cli.flags import Folder, ModelFlags, with_flags

if TYPE_CHECKING:
    from workyard.app import App
    from workyard.conversations.options import Options

_MARKS = {"ok": ("✓", "green"), "reduced": ("!", "yellow"), "failed": ("✗", "red")}


@with_flags(ModelFlags)
async def doctor(app: "App", options: "Options", folder: Folder = None, json: Json = False) -> int:
    """Check the model, sandbox, Git and database.

    The model gets one short request. The exit code is 1 if anything needs fixing.

    \b
    Example:
      workyard doctor --model ollama:qwen3
    """
    from workyard.cli.output import print_json, say
    from workyard.conversations.health import check_health
    from workyard.projects.workspaces import real_folder

    checks = await check_health(app.runtime, app.operator, real_folder(folder or "."), options)
    if json:
        print_json(checks)
    for check in () if json else checks:
        mark, colour = _MARKS[check.status]
        words = "\n".join(filter(None, [check.detail, check.fix])).replace("\n", "\n" + " " * 12)
        say(f"{mark} {check.id:<10}{words}", "" if check.status == "ok" else colour)
    return Exit.FAILED if any(check.status == "failed" for check in checks) else Exit.DONE


async def clean(app: "App", json: Json = False) -> None:
    """Free the disk space that nothing needs.

    It drops snapshots that no conversation refers to, and old temporary files. It also runs daily by itself.
    """
    from workyard.cli.output import report
    from workyard.conversations import cleaning

    freed = await cleaning.clean(app.runtime)
    report({"snapshot_bytes_freed": freed}, f"Freed {freed / 1e6:.1f} MB of snapshots.", json)
