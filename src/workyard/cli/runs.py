"""`runs`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.assign import follow_up
from workyard.cli.command import Exit, Json, RunId, Yes, add, group
from workyard.cli.review import apply, diff
from workyard.cli.task_input import present

if TYPE_CHECKING:
    from workyard.cli.target import Target


async def list_(
    at: "Target",
    ended: Annotated[bool, Option("--ended", help="Only those that have ended.")] = False,
    task: Annotated[str | None, Option(metavar="ID", help="Only this task's.")] = None,
    workflow: Annotated[str | None, Option(metavar="ID", help="Only those that it started.")] = None,
    tag: Annotated[str | None, Option(metavar="NAME", help="Only those with this tag.")] = None,
    search: Annotated[str | None, Option(metavar="TEXT", help="Only those with this in the title.")] = None,
    limit: Annotated[int, Option(metavar="N", min=1, max=200, help="How many to list.")] = 50,
    json: Json = False,
) -> None:
    """List runs, latest first.

    \b
    Examples:
      workyard runs list
      workyard runs list --ended --tag release --json
    """
    from workyard.cli.output import print_json, print_table
    from workyard.cli.run_blocks import status_words
    from workyard.display.blocks import cost_words
    from workyard.runs.evidence import get_run
    from workyard.runs.listing import list_runs

    only = present(task=task, workflow=workflow, tag=tag, search=search)
    page = await at.api(list_runs, await at.project(), ended=ended, limit=limit, **only)
    if json:
        print_json([await at.api(get_run, run.id) for run in page.runs])
        return
    rows = (
        (
            run.id,
            status_words(run),
            f"{run.created_at.astimezone():%b %d %H:%M}",
            f"{run.files_changed} (+{run.lines_added} -{run.lines_removed})" * bool(run.files_changed),
            cost_words(run.usage),
            run.title,
        )
        for run in page.runs
    )
    empty = "None match." if ended or only else 'None yet. Try: workyard assign "…"'
    print_table(("id", "status", "assigned", "files", "cost", "title"), rows, empty=empty)


async def show(at: "Target", run: RunId, json: Json = False) -> None:
    """Print a run with its evidence. `conversations show` prints each of its steps."""
    from workyard.cli.output import console, print_json
    from workyard.cli.run_blocks import about_block, outcome_block
    from workyard.runs.evidence import get_run

    found = await at.api(get_run, run)
    if json:
        print_json(found)
    else:
        console().print(about_block(found), outcome_block(found), sep="\n")


async def wait(at: "Target", run: RunId, json: Json = False) -> int:
    """Follow a run to its end. With no server, this carries it out.

    Ctrl-C stops it. It exits as `run` does: with 3 if the run waits on a person, or the queue is paused.
    With --json it asks nothing, and prints the run as it ends up.

    \b
    Example:
      workyard runs wait "$(workyard assign "Fix the build" --repo . --json | jq -r .id)"
    """
    from workyard.cli.waiting import wait_for
    from workyard.runs.evidence import get_run

    return await wait_for(at.api, await at.api(get_run, run), as_json=json)


async def stop(at: "Target", run: RunId, json: Json = False) -> None:
    """End a run, and keep its files."""
    from workyard.cli.follow import until_at_rest
    from workyard.cli.output import report
    from workyard.conversations.listing import get_conversation
    from workyard.runs.control import stop_run
    from workyard.runs.evidence import get_run

    had_ended = (await at.api(get_run, run)).ended_at
    if not (found := await at.api(stop_run, run)).ended_at and "inspect" in found.can:
        await until_at_rest(at.api, run, (await at.api(get_conversation, run)).seq, lambda _: None)
        found = await at.api(get_run, run)
    words = "It had ended already." if had_ended else "Stopped."
    report(found, f"{words} {found.reason}" if found.stop_unconfirmed else words, json)


async def retry(at: "Target", run: RunId, json: Json = False) -> None:
    """Try a blocked run again, once its cause is mended."""
    from workyard.cli.output import report
    from workyard.runs.control import resume_run

    report(await at.api(resume_run, run), f"It will be tried again. Next: workyard runs wait {run}", json)


async def tag(
    at: "Target",
    run: RunId,
    names: Annotated[list[str], Argument(metavar="NAME")],
    remove: Annotated[bool, Option("--remove", help="Take them off instead.")] = False,
    json: Json = False,
) -> None:
    """Add tags to a run, to find it by.

    \b
    Examples:
      workyard runs tag r_7c1v5b9n3mqx release
      workyard runs tag r_7c1v5b9n3mqx release --remove
    """
    from workyard.cli.output import report
    from workyard.runs.control import RunChange, update_run
    from workyard.runs.evidence import get_run

    had, named = set((await at.api(get_run, run)).tags), set(RunChange(tags=names).tags)
    tagged = await at.api(update_run, run, RunChange(tags=sorted(had - named if remove else had | named)))
    report(tagged, f"Its tags: {', '.join(tagged.tags) or 'none'}.", json)


async def delete(at: "Target", run: RunId, yes: Yes = False, json: Json = False) -> int:
    """Delete a run, with its checkout. Your own folders stay as they are."""
    from workyard.cli.output import report
    from workyard.cli.printed import Removed
    from workyard.cli.prompts import confirm
    from workyard.runs.deleting import delete_run
    from workyard.runs.evidence import get_run

    found = await at.api(get_run, run)
    loss = "" if found.kind == "folder" else " Work that was neither pushed nor applied is lost."
    if not await confirm(f'Delete this run of "{found.title}"?{loss}', yes=yes, as_json=json):
        return Exit.FAILED
    await at.api(delete_run, run)
    report(Removed(id=found.id), "Deleted.", json)
    return Exit.DONE


async def pause(at: "Target", json: Json = False) -> None:
    """Pause the project's queue. No run starts, and those at work halt before their next step."""
    from workyard.cli.output import report
    from workyard.runs.control import RunQueueChange, update_run_queue

    queue = await at.api(update_run_queue, await at.project(), RunQueueChange(paused=True))
    report(queue, "Paused. To go on: workyard runs resume", json)


async def resume(at: "Target", json: Json = False) -> None:
    """Let a paused queue go on."""
    from workyard.cli.output import report
    from workyard.runs.control import RunQueueChange, update_run_queue

    queue = await at.api(update_run_queue, await at.project(), RunQueueChange(paused=False))
    unserved = " No server is running, so each run goes on with `workyard runs wait ID`."
    report(queue, "Resumed." + unserved * (not queue.served), json)


async def slots(
    at: "Target", count: Annotated[int | None, Argument(metavar="N")] = None, json: Json = False
) -> None:
    """Show or set how many runs work at once.

    \b
    Example:
      workyard runs slots 2
    """
    from workyard.cli.output import report
    from workyard.errors import InvalidInput
    from workyard.runs.control import RunQueueChange, update_run_queue
    from workyard.runs.listing import get_run_queue
    from workyard.runs.queueing.line import MAX_SLOTS

    project = await at.project()
    if count is None:
        queue = await at.api(get_run_queue, project)
    elif 1 <= count <= MAX_SLOTS:
        queue = await at.api(update_run_queue, project, RunQueueChange(slots=count))
    else:
        raise InvalidInput(f"There can be from 1 to {MAX_SLOTS} slots.")
    each = f" for each of {queue.workers} workers" * (queue.workers > 1)
    words = f"Slots: {queue.slots}{each}, with {queue.slots_in_use} in use."
    report(queue, words + " The queue is paused." * queue.paused, json)


async def profiles(at: "Target", json: Json = False) -> None:
    """List your run profiles, for `assign --profile`. They are made in the web app's Settings."""
    from workyard.cli.output import complain, print_json, print_table
    from workyard.runs.profiles.keeping import list_run_profiles

    found = (await at.api(list_run_profiles, await at.project())).profiles
    if json:
        print_json(found)
        return
    rows = (
        (
            profile.name + " (default)" * profile.default,
            profile.settings.model.label if profile.settings.model else "auto",
            *(getattr(profile.settings, name) for name in ("mode", "git", "access_profile", "network")),
        )
        for profile in found
    )
    print_table(("name", "model", "mode", "git", "access", "network"), rows, empty="None.")
    for profile in found:
        if profile.remedy:
            complain(f"{profile.name}: {profile.remedy}", "warning")


app = group(
    "Follow, review and manage the runs that `assign` queues.\n\n\b\nExamples:\n"
    "  workyard runs list\n"
    "  workyard runs wait r_7c1v5b9n3mqx\n"
    "  workyard runs diff r_7c1v5b9n3mqx\n"
    "  workyard runs apply r_7c1v5b9n3mqx -C ~/code/app"
)
add(app, list_, show, wait, stop, diff, apply, follow_up, retry, tag, delete, pause, resume, slots, profiles)
