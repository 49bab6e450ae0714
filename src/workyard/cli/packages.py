"""`packages`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.command import Json, add, group
from workyard.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.packages.listing import PackageSummary

Name = Annotated[str, Argument(metavar="NAME")]
Place = Annotated[str, Argument(metavar="PATH", help="A folder with a workyard.toml, or a zip file of one.")]

_ADDED = {
    "installed": "Installed for every project. Its commands run on this machine, outside the sandbox.",
    "project": "Added to the project. Its commands run only in the sandbox.",
}


async def list_(at: "Target", json: Json = False) -> None:
    """List the project's packages, the most trusted first."""
    from workyard.cli.output import print_json, print_table
    from workyard.display.packages import TRUST_WORDS, gist
    from workyard.packages.listing import list_packages

    found = await at.api(list_packages, await at.project())
    if json:
        print_json(found)
        return
    rows = (
        (
            each.id,
            TRUST_WORDS[each.trust],
            "problem" if each.problem else "on" if each.enabled else "off",
            each.problem or gist(each.contributes),
        )
        for each in found
    )
    print_table(("name", "trust", "state", "gives"), rows, empty="There are no packages.")


async def show(at: "Target", name: Name, json: Json = False) -> None:
    """Show what a package contributes."""
    from workyard.packages.listing import list_packages

    found = [each for each in await at.api(list_packages, await at.project()) if each.id == name]
    if not found:
        raise NotFound(f"There is no package {name}.", tip="See `workyard packages list`.")
    _report(found[0], "", json)


async def check(path: Place, json: Json = False) -> None:
    """Check a package without adding it. Nothing in it is run."""
    from workyard.cli.output import console, print_json
    from workyard.display.packages import package_block
    from workyard.packages.listing import PackageContents, summary_of
    from workyard.packages.managing import vetted

    built = vetted(await _files(path))
    summary = summary_of(built.package)
    gives = summary.contributes.model_copy(update={"servers": list(built.servers)})
    summary = summary.model_copy(update={"contributes": gives})
    if json:
        print_json(PackageContents(**dict(summary)))
    else:
        console().print(package_block(summary, trust=False))


async def add_(
    at: "Target",
    path: Place,
    sandboxed: Annotated[
        bool, Option("--sandboxed", help="Add it to one project, with its commands in the sandbox.")
    ] = False,
    replace: Annotated[
        bool, Option("--replace", help="Take the place of the project's one of that name.")
    ] = False,
    json: Json = False,
) -> None:
    """Add a copy of a package.

    A folder is installed for every project, and its commands run unconfined. With --sandboxed, from a zip
    file, or with --server, it is added to one project instead.
    """
    from workyard.packages.gathering import as_zip
    from workyard.packages.managing import PackageInstall, install_package, upload_package

    project = await at.project()
    if sandboxed or at.server or _real(path).is_file():
        added = await at.api(upload_package, project, as_zip(await _files(path)), replace)
    elif replace:
        raise InvalidInput("--replace goes with --sandboxed. To renew an installed package, use `reload`.")
    else:
        added = await at.api(install_package, project, PackageInstall(folder=str(_real(path))))
    _report(added, _ADDED[added.trust], json)


async def reload(at: "Target", name: Name, json: Json = False) -> None:
    """Copy a package from its folder again."""
    from workyard.packages.managing import reload_package

    _report(await at.api(reload_package, await at.project(), name), "Reloaded.", json)


async def enable(at: "Target", name: Name, json: Json = False) -> None:
    """Switch a package on again."""
    await _switch(at, name, json, on=True)


async def disable(at: "Target", name: Name, json: Json = False) -> None:
    """Switch a package off for everyone, and keep it."""
    await _switch(at, name, json, on=False)


async def remove(at: "Target", name: Name, json: Json = False) -> None:
    """Remove a package. The folder that it came from stays."""
    from workyard.cli.output import report
    from workyard.cli.printed import Removed
    from workyard.packages.managing import remove_package

    await at.api(remove_package, await at.project(), name)
    report(Removed(id=name), f"Removed {name}.", json)


async def _switch(at: "Target", name: str, as_json: bool, *, on: bool) -> None:
    from workyard.cli.output import report
    from workyard.packages.managing import PackageChange, update_package

    changed = await at.api(update_package, await at.project(), name, PackageChange(enabled=on))
    report(changed, f"{name} is {'on' if on else 'off'}.", as_json)


def _real(path: str) -> Path:
    """Naming the manifest names its folder."""
    if not path:
        raise InvalidInput("The path is empty.")
    real = Path(os.path.realpath(os.path.expanduser(path)))
    return real.parent if real.name == "workyard.toml" and real.is_file() else real


async def _files(path: str) -> dict[str, bytes]:
    from workyard.computer.folders import real_folder
    from workyard.computer.visiting import visit
    from workyard.packages.gathering import from_folder, from_zip_file
    from workyard.settings import load_settings

    if (real := _real(path)).is_file():
        return from_zip_file(real)
    home = load_settings(os.environ).home
    return await from_folder(await visit(real_folder(real), home=home, environ=os.environ))


def _report(package: "PackageSummary", text: str, as_json: bool) -> None:
    from workyard.cli.output import console, print_json, say
    from workyard.display.packages import package_block

    if as_json:
        print_json(package)
        return
    console().print(package_block(package))
    if text:
        say(f"\n{text}")


app = group(
    "Manage packages of tools, skills, rules, personas and cards.\n\n\b\nExamples:\n"
    "  workyard packages check ./plain-writing\n"
    "  workyard packages add ./plain-writing --sandboxed\n"
    "  workyard packages list"
)
add(app, list_, show, check, add_, reload, enable, disable, remove)
