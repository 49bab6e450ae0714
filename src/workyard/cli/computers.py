"""`computers`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.command import Exit, Json, Yes, add, group
from workyard.errors import NotFound

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.computers.listing import ComputerDetails

Name = Annotated[str, Argument(metavar="NAME", help="A computer's name or id.")]


async def list_(at: "Target", json: Json = False) -> None:
    """List the server, its workers and your paired computers. The platform's owners see everyone's."""
    from workyard.cli.output import print_json, print_table
    from workyard.computers.listing import list_computers

    found = await at.api(list_computers)
    if json:
        print_json(found)
        return
    rows = ((c.id, c.name, c.kind, c.owner.name if c.owner else "", _state(c), _allowed(c)) for c in found)
    print_table(("id", "name", "kind", "owner", "state", "allowed"), rows, empty="")


async def confirm(
    at: "Target",
    code: Annotated[str, Argument(metavar="CODE", help="As `workyard pair` shows it.")],
    name: Annotated[str | None, Option(metavar="TEXT", help="Default: the computer's own.")] = None,
    yes: Yes = False,
    json: Json = False,
) -> int:
    """Confirm a pairing without the browser. Use only a code that you read off that computer yourself."""
    from workyard.cli import prompts
    from workyard.cli.output import report
    from workyard.computers.codes import PairingCode, PairingConfirmation, confirm_pairing, preview_pairing

    asking = await at.api(preview_pairing, PairingCode(code=code))
    question = f"Pair {asking.name}, which asks from {asking.address}, as your own computer?"
    if not await prompts.confirm(question, yes=yes, as_json=json):
        return Exit.FAILED
    paired = await at.api(confirm_pairing, PairingConfirmation(code=code, name=name))
    report(paired, f"Paired {paired.name}.", json)
    return Exit.DONE


async def rename(
    at: "Target", name: Name, new: Annotated[str, Argument(metavar="NEW")], json: Json = False
) -> None:
    """Give a computer another name.

    \b
    Example:
      workyard computers rename laptop studio
    """
    from workyard.cli.output import report
    from workyard.computers.listing import ComputerChange, update_computer

    renamed = await at.api(update_computer, (await _find(at, name)).id, ComputerChange(name=new))
    report(renamed, f"Renamed to {renamed.name}.", json)


async def revoke(at: "Target", name: Name, yes: Yes = False, json: Json = False) -> int:
    """End a pairing. The computer is cut off at once, and its files stay as they are."""
    from workyard.cli import prompts
    from workyard.cli.output import report
    from workyard.cli.printed import Removed
    from workyard.computers.listing import revoke_computer

    found = await _find(at, name)
    whose = f" of {found.owner.name}" if found.owner and "use" not in found.can else ""
    question = f"Revoke {found.name}{whose}, and end the work on it?"
    if not await prompts.confirm(question, yes=yes, as_json=json):
        return Exit.FAILED
    await at.api(revoke_computer, found.id)
    report(Removed(id=found.id), "Revoked.", json)
    return Exit.DONE


async def _find(at: "Target", wanted: str) -> "ComputerDetails":
    """Names are each person's own, so someone else's is found only by its id."""
    from workyard.computers.listing import list_computers

    for each in reversed(await at.api(list_computers)):
        if each.id == wanted or ("use" in each.can and each.name.casefold() == wanted.casefold()):
            return each
    raise NotFound(
        f"You have no computer {wanted}.", tip="See `workyard computers list`. Name someone else's by its id."
    )


def _state(computer: "ComputerDetails") -> str:
    if computer.online:
        return "online"
    if computer.problem:
        return computer.problem
    seen_at = computer.seen_at
    return f"offline since {seen_at.astimezone():%Y-%m-%d %H:%M}" if seen_at else "not yet connected"


def _allowed(computer: "ComputerDetails") -> str:
    if (report := computer.report) is None:
        return ""
    entries = [f"{f.path} (read{', write' * f.write}{', run' * f.run})" for f in report.folders]
    entries += ["new checkouts"] * report.checkouts
    entries += [*(f"{place} (Git sign-in)" for place in report.git), *report.hosts]
    return ", ".join(entries) or "nothing"


app = group(
    "The computers that work can run on. To pair one, run `workyard pair URL` on it.\n\n"
    "\b\nExamples:\n"
    "  workyard computers list\n"
    "  workyard computers confirm BCDF-GHJK --name laptop\n"
    "  workyard computers revoke laptop"
)
add(app, list_, confirm, rename, revoke)
