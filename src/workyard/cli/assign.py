"""`assign` and `runs follow-up`: the two ways to put a run in the queue."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from workyard.cli.command import Json, RunId
from workyard.cli.run_flags import RunFlags, with_run_flags
from workyard.errors import InvalidInput
from workyard.words import Tier

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.runs.evidence import RunReport

Wait = Annotated[bool, Option("--wait", help="Go on as `runs wait` does.")]


@with_run_flags
async def assign(
    at: "Target",
    flags: RunFlags,
    title: Annotated[str | None, Argument(metavar="TITLE", help="The new task's title.")] = None,
    description: Annotated[
        str | None, Option(metavar="TEXT", help="Its page, in Markdown, or - to read it from stdin.")
    ] = None,
    tier: Annotated[Tier | None, Option(help="How strong a model it needs. [default: medium]")] = None,
    task: Annotated[
        str | None, Option(metavar="ID", help="Assign a task that exists, with no TITLE.")
    ] = None,
    attach: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Attach a file to the task. Repeatable.")
    ] = None,
    repo: Annotated[str | None, Option(metavar="URL", help="Work in a new checkout of this.")] = None,
    folder: Annotated[str | None, Option(metavar="DIR", help="Work in this folder itself.")] = None,
    branch: Annotated[str | None, Option(metavar="NAME", help="An existing or a new branch.")] = None,
    agent: Annotated[str | None, Option(metavar="NAME", help="[default: the profile's]")] = None,
    instructions: Annotated[str, Option(metavar="TEXT", help="For this run only.", show_default=False)] = "",
    wait: Wait = False,
    json: Json = False,
) -> int:
    """Queue a task for an agent to do in the background.

    With neither --repo nor --folder it works in the task's repository, or else it is research, in an empty
    folder. A setting that is left out is the profile's. With no server, `runs wait` carries it out.

    \b
    Examples:
      workyard assign "Fix the login test" --repo https://github.com/acme/app --git pull-request
      workyard assign "Update the changelog" --folder . --mode unattended --wait
      workyard assign --task t_5d8h2n6w0rzc --profile Careful
    """
    from workyard.cli.work import read_stdin
    from workyard.runs.assigning import MAX_BODY_BYTES, assign_run
    from workyard.runs.planning import NewRun
    from workyard.tasks.records import NewTask

    if (title is None) == (task is None):
        raise InvalidInput("Give either a TITLE for a new task, or --task ID for one that exists.")
    if task is not None and (description is not None or tier):
        raise InvalidInput(f"--description and --tier are for a new task. Use `workyard tasks edit {task}`.")
    if repo is not None and folder is not None:
        raise InvalidInput("Choose one of --repo and --folder.")
    page = read_stdin(MAX_BODY_BYTES + 1) if description == "-" else description
    given = {
        "task": task if title is None else NewTask(title=title, **_present(page=page, tier=tier)),
        "repository": None if repo is None else at.repository(repo),
        "folder": None if folder is None else at.path(folder),
        "agent": None if agent is None else await at.agent(agent),
    }
    project = await at.project()
    new = await flags.set_up(
        at, project, NewRun(**_present(**given, branch=branch), instructions=instructions)
    )
    return await _queued(at, await at.api(assign_run, project, new), wait=wait, as_json=json)


@with_run_flags
async def follow_up(
    at: "Target",
    flags: RunFlags,
    run: RunId,
    instructions: Annotated[
        str, Argument(metavar="[TEXT]", help="What to do next.", show_default=False)
    ] = "",
    send_review: Annotated[
        bool, Option("--send-review", help="Pass on your comments and the changes that you rejected.")
    ] = False,
    wait: Wait = False,
    json: Json = False,
) -> int:
    """Queue a run that goes on from another, in its folder and with its history.

    A setting that is left out stays as it was.

    \b
    Examples:
      workyard runs follow-up r_7c1v5b9n3mqx "Add a test for that" --wait
      workyard runs follow-up r_7c1v5b9n3mqx --allow-host docs.python.org
    """
    from workyard.runs.assigning import assign_run
    from workyard.runs.evidence import get_run
    from workyard.runs.planning import NewRun

    earlier = await at.api(get_run, run)
    new = NewRun(continues=run, instructions=instructions, send_review=send_review)
    new = await flags.set_up(at, earlier.project, new, earlier.settings)
    return await _queued(at, await at.api(assign_run, earlier.project, new), wait=wait, as_json=json)


def _present(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


async def _queued(at: "Target", run: "RunReport", *, wait: bool, as_json: bool) -> int:
    from workyard.cli.output import complain, report
    from workyard.cli.waiting import wait_for
    from workyard.runs.listing import get_queue

    if wait:
        return await wait_for(at.api, run, as_json=as_json)
    served = (await at.api(get_queue, run.project)).served
    lines = [f"Queued {run.id} for {run.agent_name}."]
    if served:
        lines += [run.reason or "", f"To follow it: workyard runs wait {run.id}"]
    else:
        lines += [
            f"No server is running, so it starts with `workyard runs wait {run.id}` or `workyard serve`."
        ]
    report(run, words := " ".join(filter(None, lines)), as_json)
    if as_json and not served:
        complain(words, "note")
    return 0
