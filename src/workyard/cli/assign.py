"""`assign` and `runs follow-up`: the two ways to put a run in the queue."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.command import Json, RunId
from workyard.cli.flags import gathering
from workyard.cli.run_flags import RunFlags
from workyard.cli.task_input import Attach, Description, TierFlag, attach_all, page_in, present, read_uploads
from workyard.errors import InvalidInput

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.runs.evidence import RunReport

Wait = Annotated[bool, Option("--wait", help="Go on as `runs wait` does.")]


@gathering(RunFlags)
async def assign(
    at: "Target",
    flags: RunFlags,
    title: Annotated[str | None, Argument(metavar="TITLE", help="The new task's title.")] = None,
    description: Description = None,
    tier: TierFlag = None,
    task: Annotated[str | None, Option(metavar="ID", help="A task that exists, in place of TITLE.")] = None,
    attach: Attach = None,
    repo: Annotated[str | None, Option(metavar="URL", help="Work in a new checkout of this.")] = None,
    folder: Annotated[str | None, Option(metavar="DIR", help="Work in this folder itself.")] = None,
    computer: Annotated[
        str | None, Option(metavar="NAME", help="Where it runs. See `computers list`.")
    ] = None,
    branch: Annotated[str | None, Option(metavar="NAME", help="An existing or a new branch.")] = None,
    agent: Annotated[str | None, Option(metavar="NAME", help="[default: the run profile's]")] = None,
    instructions: Annotated[str, Option(metavar="TEXT", help="For this run only.", show_default=False)] = "",
    wait: Wait = False,
    json: Json = False,
) -> int:
    """Queue a task for an agent to do in the background.

    With neither --repo nor --folder it works in the task's repository, or else it is research, in an empty
    folder. A setting that is left out is the run profile's. With no server, `runs wait` carries it out.

    \b
    Examples:
      workyard assign "Fix the login test" --repo https://github.com/acme/app --git pull-request
      workyard assign "Update the changelog" --folder . --mode unattended --wait
      workyard assign "Speed the app up" --computer laptop --folder '~/code/app'
      workyard assign --task t_5d8h2n6w0rzc --profile Careful
    """
    from workyard.runs.assigning.enqueuing import assign_run, plan_run
    from workyard.runs.assigning.planning import NewRun
    from workyard.tasks.records import NewTask
    from workyard.tasks.writing import create_task

    if (title is None) == (task is None):
        raise InvalidInput("Give either a TITLE for a new task, or --task ID for one that exists.")
    if task is not None and (description is not None or tier):
        raise InvalidInput(f"--description and --tier are for a new task. Use `workyard tasks edit {task}`.")
    if repo is not None and folder is not None:
        raise InvalidInput("Choose one of --repo and --folder.")
    given = present(
        task=task if title is None else NewTask(title=title, **present(page=page_in(description), tier=tier)),
        repository=None if repo is None else at.repository(repo, computer),
        folder=None if folder is None else at.path(folder, computer),
        computer=computer,
        agent=None if agent is None else await at.agent(agent),
        branch=branch,
    )
    project = await at.project()
    new = await flags.set_up(at, project, NewRun(**given, instructions=instructions))
    if uploads := read_uploads(attach):  # they must be there before a server can start the run
        await at.api(plan_run, project, new)
        task = task or (await at.api(create_task, project, given["task"])).id
        await attach_all(at.api, task, uploads)
        new = new.model_copy(update={"task": task})
    return await report_queued(at, await at.api(assign_run, project, new), wait=wait, as_json=json)


@gathering(RunFlags)
async def follow_up(
    at: "Target",
    flags: RunFlags,
    run: RunId,
    instructions: Annotated[str, Argument(metavar="TEXT", help="What to do next.", show_default=False)] = "",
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
    from workyard.runs.assigning.enqueuing import assign_run
    from workyard.runs.assigning.planning import NewRun
    from workyard.runs.evidence import get_run

    earlier = await at.api(get_run, run)
    new = NewRun(continues=run, instructions=instructions, send_review=send_review)
    new = await flags.set_up(at, earlier.project, new, earlier.settings)
    return await report_queued(at, await at.api(assign_run, earlier.project, new), wait=wait, as_json=json)


async def report_queued(at: "Target", run: "RunReport", *, wait: bool, as_json: bool) -> int:
    from workyard.cli.output import complain, report
    from workyard.cli.waiting import wait_for
    from workyard.runs.listing import get_run_queue

    if wait:
        return await wait_for(at.api, run, as_json=as_json)
    served = (await at.api(get_run_queue, run.project)).served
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
