"""`workflows`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.assign import Wait, report_queued
from workyard.cli.command import Exit, Json, Yes, add, group
from workyard.cli.flags import gathering
from workyard.cli.workflow_flags import Cron, Tz, WorkflowFlags, cron_trigger, instant
from workyard.errors import InvalidInput, NotFound

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.workflows.records import Workflow

Named = Annotated[str, Argument(metavar="ID", help="The workflow's id or name.")]
Seen = Annotated[int | None, Option(metavar="N", help="Only if it is still the version that `show` gave.")]


@gathering(WorkflowFlags)
async def create(
    at: "Target",
    flags: WorkflowFlags,
    name: Annotated[str, Argument(metavar="NAME")],
    activate: Annotated[bool, Option("--activate", help="Turn it on at once.")] = False,
    json: Json = False,
) -> None:
    """Write a workflow. It is a draft until it is activated.

    \b
    Examples:
      workyard workflows create Triage --cron '0 9 * * MON-FRI' --tz Europe/Paris --prompt "Sort new issues"
      workyard workflows create Updates --every 1w --repo . --mode unattended --prompt "Update the lockfile"
      workyard workflows create Reviews --webhook --tool-off 'web_*' --prompt "Summarise this pull request"
    """
    from workyard.cli.output import report
    from workyard.cli.printed.resources import CreatedWorkflow, extended
    from workyard.cli.workflow_blocks import standing_words, warn_of_unknown_tools
    from workyard.workflows.hooks import create_workflow_secret
    from workyard.workflows.keeping import create_workflow
    from workyard.workflows.proposing import NewWorkflow

    if not {"trigger", "instructions"} <= (given := await flags.given(at)).keys():
        raise InvalidInput("Give --prompt, and say when: --cron with --tz, --every, --at or --webhook.")
    new = NewWorkflow(name=name, activate=activate, **given)
    made = await at.api(create_workflow, await at.project(), new)
    secret, words = None, f"Created {made.id}: {made.schedule}. {standing_words(at, made)}"
    if made.hook_url:
        secret = (await at.api(create_workflow_secret, made.id)).secret
        words += f"\nSign each POST to {made.hook_url} with this secret, which is not shown again:\n{secret}"
    report(extended(made, CreatedWorkflow, has_secret=bool(secret), secret=secret), words, json)
    await warn_of_unknown_tools(at, made)


async def list_(at: "Target", json: Json = False) -> None:
    """List the project's workflows."""
    from workyard.cli.output import complain, print_json, print_table
    from workyard.cli.workflow_blocks import NO_SERVER, firing_words, next_words, warn_of_paused
    from workyard.workflows.listing import list_workflows

    found = await at.api(list_workflows, await at.project())
    if json:
        print_json(found)
    else:
        latest = {one.id: firing_words(firing) for one in found if (firing := one.running or one.latest)}
        rows = ((w.id, w.name, w.state, w.schedule, next_words(w), latest.get(w.id, "")) for w in found)
        empty = "None yet. See: workyard workflows create --help"
        print_table(("id", "name", "state", "when", "next", "latest"), rows, empty=empty)
    await warn_of_paused(at)
    if at.api.in_process and any(one.state == "active" for one in found):
        complain(NO_SERVER, "note")


async def show(at: "Target", workflow: Named, json: Json = False) -> None:
    """Print a workflow, with its next fire times."""
    from workyard.cli.output import console, print_json
    from workyard.cli.workflow_blocks import about_block

    found = await _find(at, workflow)
    if json:
        print_json(found)
    else:
        console().print(about_block(found))


@gathering(WorkflowFlags)
async def edit(
    at: "Target",
    flags: WorkflowFlags,
    workflow: Named,
    name: Annotated[str | None, Option("--name", metavar="NAME")] = None,
    take_over: Annotated[bool, Option("--take-over", help="Make it yours, to run with your rights.")] = False,
    if_version: Seen = None,
    json: Json = False,
) -> None:
    """Change a workflow. What no flag names stays as it is, and '' clears --repo, --folder or --tool-off.

    \b
    Examples:
      workyard workflows edit Triage --cron '30 8 * * MON-FRI'
      workyard workflows edit Triage --profile Careful     # after that run profile has been changed
    """
    from workyard.cli.output import report
    from workyard.cli.task_input import present
    from workyard.cli.workflow_blocks import standing_words, warn_of_unknown_tools
    from workyard.workflows.keeping import update_workflow
    from workyard.workflows.proposing import WorkflowChange

    old = await _find(at, workflow)
    if not (given := await flags.given(at, old) | present(name=name)) and not take_over:
        raise InvalidInput("Name something to change. See: workyard workflows edit --help")
    if "take_over" in old.can and not take_over:
        raise InvalidInput(
            f"It runs as {old.owner.name}, who alone can change it. Add --take-over to make it yours."
        )
    change = WorkflowChange(**given, take_over="take_over" in old.can, version=if_version or old.version)
    new = await at.api(update_workflow, old.id, change)
    words = f"Saved: {new.schedule}. {standing_words(at, new)}"
    unsigned = f" Its webhook needs a secret: workyard workflows secret {new.id}"
    report(new, words + unsigned * bool(new.hook_url and not new.has_secret), json)
    if flags.tools_off:
        await warn_of_unknown_tools(at, new)


async def activate(at: "Target", workflow: Named, if_version: Seen = None, json: Json = False) -> None:
    """Turn a workflow on. It fires while a server runs."""
    from workyard.cli.output import report
    from workyard.cli.workflow_blocks import standing_words
    from workyard.workflows.keeping import activate_workflow

    active = await at.api(activate_workflow, (await _find(at, workflow)).id, if_version)
    report(active, f"{active.name} is active. {standing_words(at, active)}", json)


async def pause(at: "Target", workflow: Named, json: Json = False) -> None:
    """Turn a workflow off. A run that it has started goes on."""
    from workyard.cli.output import report
    from workyard.workflows.keeping import pause_workflow

    paused = await at.api(pause_workflow, (await _find(at, workflow)).id)
    report(paused, "Paused." if paused.state == "paused" else "It is a draft, and does not fire.", json)


async def run(at: "Target", workflow: Named, wait: Wait = False, json: Json = False) -> int:
    """Queue a run of a workflow now, whatever its state. With --json, it prints the run."""
    from workyard.runs.evidence import get_run
    from workyard.workflows.starting import run_workflow

    firing = await at.api(run_workflow, (await _find(at, workflow)).id)
    return await report_queued(at, await at.api(get_run, firing.run or ""), wait=wait, as_json=json)


async def history(
    at: "Target",
    workflow: Named,
    limit: Annotated[int, Option(metavar="N", min=1, max=200, help="How many to list.")] = 20,
    json: Json = False,
) -> None:
    """List a workflow's firings, latest first, with those that were skipped or missed.

    \b
    Example:
      workyard workflows history Triage --limit 5
    """
    from workyard.cli.output import print_json, print_table
    from workyard.cli.workflow_blocks import CAUSES, firing_words, when
    from workyard.workflows.listing import list_firings

    found = (await at.api(list_firings, (await _find(at, workflow)).id, limit=limit)).firings
    if json:
        print_json(found)
        return
    rows = ((when(f.due_at), CAUSES[f.cause], firing_words(f), f.run or "", f.reason or "") for f in found)
    print_table(("due", "by", "status", "run", "reason"), rows, empty="It has not fired yet.")


async def secret(at: "Target", workflow: Named, json: Json = False) -> None:
    """Print a new secret for a workflow's webhook. The old one stops working."""
    from workyard.cli.output import report
    from workyard.workflows.hooks import create_workflow_secret

    made = await at.api(create_workflow_secret, (await _find(at, workflow)).id)
    report(made, made.secret, json)


async def delete(at: "Target", workflow: Named, yes: Yes = False, json: Json = False) -> int:
    """Delete a workflow. Its runs stay, under a task of its name."""
    from workyard.cli.output import report
    from workyard.cli.printed import Removed
    from workyard.cli.prompts import confirm
    from workyard.workflows.keeping import delete_workflow

    found = await _find(at, workflow)
    if not await confirm(f'Delete the workflow "{found.name}"?', yes=yes, as_json=json):
        return Exit.FAILED
    await at.api(delete_workflow, found.id)
    report(Removed(id=found.id), "Deleted.", json)
    return Exit.DONE


async def preview(
    cron: Cron = None,
    tz: Tz = None,
    after: Annotated[str | None, Option(metavar="ISO", help="[default: now]")] = None,
    count: Annotated[int, Option(metavar="N", min=1, max=1_000, help="How many to print.")] = 5,
    json: Json = False,
) -> None:
    """Print the times at which a cron expression would fire, each with its offset.

    \b
    Example:
      workyard workflows preview --cron '30 1 * * *' --tz America/New_York --after 2026-10-31
    """
    from workyard.cli.output import console, report, say
    from workyard.workflows import listing

    trigger, start = cron_trigger(cron, tz), None if after is None else instant(after, tz, "--after")
    found = listing.preview(listing.TriggerTrial(trigger=trigger, after=start, count=count))
    if console().is_terminal and not json:
        say(found.schedule, "dim")
    report(times := [at.isoformat() for at in found.fires], "\n".join(times), json)


async def _find(at: "Target", named: str) -> "Workflow":
    from workyard.workflows.listing import get_workflow, list_workflows

    try:
        return await at.api(get_workflow, named)
    except (NotFound, InvalidInput):
        for found in await at.api(list_workflows, await at.project()):
            if found.name.casefold() == named.strip().casefold():
                return found
    raise NotFound(f"There is no workflow {named!r}. See `workyard workflows list`.")


app = group(
    "Start runs on a schedule, or from a webhook. They fire while a server runs.\n\n\b\nExamples:\n"
    "  workyard workflows create Triage --cron '0 9 * * *' --tz Europe/Paris --prompt 'Sort new issues'\n"
    "  workyard workflows run Triage --wait\n"
    "  workyard workflows activate Triage"
)
add(app, create, list_, show, edit, activate, pause, run, history, secret, delete, preview)
