"""`runs diff` and `runs apply`."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from workyard.cli.command import Json, RunId
from workyard.errors import Conflict, InvalidInput

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.computer.versions import Version
    from workyard.runs.reviewing.work import RunWork

_STYLES = {"+": "green", "-": "red", "@": "cyan", " ": "", "d": "bold"}


async def diff(
    at: "Target",
    run: RunId,
    whole: Annotated[bool, Option("--all", help="With the runs that it continues.")] = False,
    secrets: Annotated[bool, Option("--secrets", help="With secret files, such as .env.")] = False,
    text: Annotated[bool, Option("--text", help="Write binary files as lines, which `patch` needs.")] = False,
    json: Json = False,
) -> None:
    """Show what a run changed, less what was rejected.

    Into a file or a pipe it writes an exact patch.

    \b
    Examples:
      workyard runs diff r_k3v9x2m7q1ab
      workyard runs diff r_k3v9x2m7q1ab --all > work.patch
    """
    from workyard.cli.output import complain, print_json
    from workyard.cli.printed.work import PatchedFile, RunDiff
    from workyard.computer.descriptors import printable
    from workyard.computer.diffs import kind_of_change
    from workyard.computer.patches import patch_of
    from workyard.conversations.redaction import is_secret
    from workyard.runs.reviewing.work import get_run_work, in_patch_order

    work = await at.api(get_run_work, run, alone=not whole)
    files, left_out = [], list(work.left_out)
    for path, (old, *_, new) in in_patch_order(dict(file.unpacked() for file in work.files)):
        patch = patch_of(path, old, new, as_text=text)
        if patch and is_secret(path) and not secrets:
            left_out.append(f"{printable(path)} (secret file: add --secrets)")
        elif patch:
            files.append((printable(path), kind_of_change(old is not None, new is not None), patch))
        elif old != new:
            left_out.append(f"{printable(path)} (a change of mode that a patch cannot hold)")
    work = work.model_copy(update={"left_out": left_out})
    if json:
        listed = [PatchedFile(path=path, change=how, diff=_readable(patch)) for path, how, patch in files]
        print_json(RunDiff(id=run, files=listed, **work.model_dump(exclude={"files"})))
        return
    for _, _, patch in files:
        _show(patch)
    sys.stdout.flush()
    if not files:
        complain("There are no changes to show.", "note")
    for remark in _remarks(work):
        complain(remark, "note")


async def apply(
    at: "Target",
    run: RunId,
    folder: Annotated[
        str | None,
        Option("-C", "--dir", metavar="DIR", help="[default: here or, for a checkout, the repository's top]"),
    ] = None,
    json: Json = False,
) -> None:
    """Bring a run's work into a folder on this machine: all of it, or nothing.

    It takes the runs that it continues too, and leaves out what was rejected. Your own edits are kept.
    Only files change: nothing is staged, committed or run.

    \b
    Examples:
      workyard runs apply r_k3v9x2m7q1ab
      workyard runs apply r_k3v9x2m7q1ab -C ~/src/shop
    """
    from workyard.cli.output import console, print_json, say
    from workyard.cli.printed.work import AppliedRun, ConflictingFile
    from workyard.computer.applying import Application, apply_to
    from workyard.computer.descriptors import printable
    from workyard.computer.diffs import compare
    from workyard.display.blocks import file_line
    from workyard.runs.reviewing.work import get_run_work
    from workyard.words import counted

    work = await at.api(get_run_work, run)
    histories = dict(file.unpacked() for file in work.files)
    root = _destination(folder, work)
    in_place = at.api.on_this_machine and root == work.folder
    done, since = apply_to(root, histories, write=not in_place), []
    if in_place:  # whatever differs there is later work
        done, since = (
            Application(already=done.already),
            sorted(map(printable, [*done.steps, *done.conflicts])),
        )
    steps = {} if done.conflicts else dict(sorted(done.steps.items()))
    changed = [compare(printable(path), *map(_content, ends), diff=False) for path, ends in steps.items()]
    already = [printable(path) for path in done.already if histories[path][0] != histories[path][-1]]
    conflicts = [
        ConflictingFile(path=printable(path), reason=why) for path, why in sorted(done.conflicts.items())
    ]
    if json:
        print_json(
            AppliedRun(
                id=run,
                folder=root,
                applied=bool(changed),
                files=changed,
                already_there=already,
                changed_since=since,
                conflicts=conflicts,
                **work.model_dump(exclude={"files", "folder"}),
            )
        )
    if conflicts:
        named = "".join(f"\n  {one.path}: {one.reason}" for one in conflicts)
        raise Conflict(
            f"Nothing was applied to {root}, because of {counted(len(conflicts), 'conflict')}:{named}"
        )
    if json:
        return
    if in_place:
        say(f"The work is already there: the run worked in {root} itself.")
        for path in since:
            say(f"  {path} has changed since, and is left as it is.")
    elif changed:
        say(f"Applied {counted(len(changed), 'file')} from {', '.join(work.runs)} to {root}:")
        for change in changed:
            console().print(" ", file_line(change))
    else:
        say(f"The work is already there in {root}." if already else "There are no changes to apply.")
    for remark in _remarks(work):
        say(remark, "yellow")


def _destination(named: str | None, work: "RunWork") -> str:
    """The paths start where the run's folder did, wherever in a copy of it the person stands."""
    if named == "":
        raise InvalidInput("A folder's name is empty.")
    if named:
        return os.path.realpath(os.path.expanduser(named))
    here = Path.cwd()
    for folder in (here, *here.parents):
        if str(folder) == work.folder:
            return str(folder)
        if (folder / ".git").exists() and work.kind == "checkout" and folder != Path.home():
            return str(folder)
    return str(here)


def _content(version: "Version | None") -> bytes | None:
    return version.content if version else None


def _readable(patch: bytes) -> str:
    return patch.decode(errors="backslashreplace")


def _show(patch: bytes) -> None:
    from workyard.cli.output import say

    if not sys.stdout.isatty():
        sys.stdout.buffer.write(patch)
        return
    text, binary, _ = _readable(patch).partition("\nGIT binary patch\n")
    for line in text.removesuffix("\n").split("\n") + ["(a binary file)"] * bool(binary):
        say(line, _STYLES.get(line[:1], "dim"))


def _remarks(work: "RunWork") -> list[str]:
    from workyard.runs.reviewing.flags import NO_GUARANTEE
    from workyard.words import counted

    remarks = [f"Left out: {counted(work.rejections, 'rejected change')}"] * bool(work.rejections)
    remarks += [f"Left out: {what}" for what in work.left_out]
    remarks += [f"May run later: {flag.path} ({flag.reason})" for flag in work.flags]
    return [remark.replace("\n", "\\n") for remark in remarks] + [NO_GUARANTEE] * bool(work.files)
