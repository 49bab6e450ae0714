"""`pair` and `paired`."""

import os
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.command import Json, add, group
from workyard.errors import InvalidInput, NotFound, WorkyardError

if TYPE_CHECKING:
    from workyard.computer.paired.allowed import Allowed
    from workyard.computer.paired.records import Records

Folder = Annotated[str | None, Argument(metavar="DIR", help="A folder, with all that is below it.")]
Checkouts = Annotated[
    bool, Option("--checkouts", help="Checkouts and scratch workspaces, in Workyard's data folder.")
]
Hosts = Annotated[
    list[str] | None,
    Option("--host", metavar="HOST", help="A private address, such as localhost:5432. Repeatable."),
]
Git = Annotated[
    list[str] | None,
    Option(
        "--git",
        metavar="HOST/PATH",
        help="Repositories for which your Git sign-in is used, such as github.com/acme. Repeatable.",
    ),
]


async def pair(
    url: Annotated[
        str | None, Argument(metavar="URL", help="The server. Default: the one that it is paired with.")
    ] = None,
    name: Annotated[
        str | None, Option(metavar="NAME", help="For a new pairing. Default: the host name.")
    ] = None,
    json: Json = False,
) -> None:
    """Let a server hand work to this computer, for as long as this command runs.

    The first time, it shows a code to confirm in the browser. The server can touch nothing here until you
    allow it, with `workyard paired allow`.

    \b
    Examples:
      workyard pair https://workyard.example.com
      workyard pair
    """
    from workyard.cli.pairing import enrol, stay_connected

    records = _records()
    with records.alone():
        if url is not None:
            await enrol(records, url, name, json)
        await stay_connected(records, json)


async def show(json: Json = False) -> None:
    """Show which server this computer is paired with, and what it may do here."""
    from workyard.cli.output import report
    from workyard.cli.pairing import in_words, standing

    records = _records()
    paired, allowed = records.required(), records.allowed()
    facts, words = await standing(paired, allowed)
    report(facts, f"{words}\n{in_words(allowed)}", json)


async def allow(
    folder: Folder = None,
    write: Annotated[bool, Option("--write", help="Its files may be changed, as well as read.")] = False,
    run: Annotated[bool, Option("--run", help="Commands may run there, in the sandbox.")] = False,
    checkouts: Checkouts = False,
    host: Hosts = None,
    git: Git = None,
    json: Json = False,
) -> None:
    """Add to the list, or set a folder's rights anew."""
    from workyard.cli.output import complain

    records, named = _records(), _named(folder, checkouts, host, git)
    if folder is None and (write or run):
        raise InvalidInput("--write and --run are for a folder. Name one.")

    def widen(old: "Allowed") -> "Allowed":
        if folder is not None:
            old = old.with_folder(folder, records.settings.home, write=write, run=run)
        more = {kind: tuple(sorted(entries | {*getattr(old, kind)})) for kind, entries in named.items()}
        return old.model_copy(update={**more, "checkouts": old.checkouts or checkouts})

    _say(allowed := records.change(widen), json)
    real = os.path.realpath(os.path.expanduser(folder or "/"))  # noqa: ASYNC240
    if folder and (allowed.lets("write", real), allowed.lets("run", real)) != (write, run):
        complain(f"{real} also has the rights of the listed folder above it.", "note")


async def disallow(
    folder: Folder = None,
    checkouts: Checkouts = False,
    host: Hosts = None,
    git: Git = None,
    json: Json = False,
) -> None:
    """Take something off the list. That ends every command that the server has running here."""
    named = _named(folder, checkouts, host, git)

    def narrow(old: "Allowed") -> "Allowed":
        less: dict[str, object] = {"checkouts": old.checkouts and not checkouts}
        for kind, entries in named.items():
            if unknown := entries - {*getattr(old, kind)}:
                raise NotFound(f"{min(unknown)} is not on the list.")
            less[kind] = tuple(sorted({*getattr(old, kind)} - entries))
        return (old if folder is None else old.without_folder(folder)).model_copy(update=less)

    _say(_records().change(narrow), json)


async def forget(json: Json = False) -> None:
    """End the pairing, and empty the list. The server's checkouts are left where they are."""
    from workyard.cli.output import complain, report
    from workyard.cli.pairing import unpair
    from workyard.cli.printed.pairing import Forgotten

    records = _records()
    paired = records.required()
    records.forget()
    try:
        await unpair(paired)
    except WorkyardError as error:
        complain(f"The server was not told, so revoke this computer there too. {error}", "warning")
    data = records.data_folder(paired)
    words = f"No longer paired with {paired.server}. Its checkouts and snapshots are in {data}."
    report(Forgotten(server=paired.server, folder=str(data)), words, json)


def _records() -> "Records":
    from workyard.computer.paired.records import Records
    from workyard.settings import load_settings

    return Records(load_settings(os.environ))


def _named(folder: str | None, checkouts: bool, hosts: Hosts, git: Git) -> dict[str, set[str]]:
    from workyard.computer.paired.allowed import parse_place
    from workyard.policy.hosts import parse_entry

    if folder == "" or not (folder or checkouts or hosts or git):
        raise InvalidInput("Name a folder, or give --checkouts, --git or --host.")
    return {"hosts": set(map(parse_entry, hosts or ())), "git": set(map(parse_place, git or ()))}


def _say(allowed: "Allowed", json: bool) -> None:
    from workyard.cli.output import report
    from workyard.cli.pairing import in_words

    report(allowed, in_words(allowed), json)


app = group(
    "On a paired computer: choose what the server may do here. Nothing on the server can widen that.\n\n"
    "\b\nExamples:\n"
    "  workyard paired allow ~/code/shop --write --run\n"
    "  workyard paired allow ~/notes\n"
    "  workyard paired allow --checkouts --git github.com/acme\n"
    "  workyard paired disallow ~/notes"
)
add(app, show, allow, disallow, forget)
