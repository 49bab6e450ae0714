"""`tasks`."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from workyard.cli.command import Exit, Json, Yes, add, group
from workyard.cli.task_input import Attach, Description, TierFlag, attach_all, page_in, present, read_uploads
from workyard.errors import InvalidInput
from workyard.words import counted

if TYPE_CHECKING:
    from workyard.cli.target import Target

TaskId = Annotated[str, Argument(metavar="ID", help="The task.")]
Status = Literal["todo", "in_progress", "review", "done", "cancelled"]
Repo = Annotated[str | None, Option(metavar="URL", help="The repository that its runs check out.")]
Owner = Annotated[str | None, Option(metavar="NAME", help="The agent that owns it. This starts nothing.")]
Source = Annotated[str | None, Option(metavar="URL", help="Where the work came from, such as an issue.")]


async def list_(
    at: "Target",
    status: Annotated[Status | None, Option(help="Only those in this status.")] = None,
    search: Annotated[str | None, Option(metavar="TEXT", help="Words of the title or the page.")] = None,
    limit: Annotated[int, Option(metavar="N", min=1, max=200, help="How many to list.")] = 50,
    json: Json = False,
) -> None:
    """List tasks, newest first.

    \b
    Example:
      workyard tasks list --search login
    """
    from workyard.cli.output import print_json, print_table
    from workyard.tasks.listing import list_tasks

    found = (await at.api(list_tasks, await at.project(), status=status, search=search, limit=limit)).tasks
    if json:
        print_json(found)
        return
    rows = ((t.id, t.status.replace("_", " "), t.tier, t.owner_name or "", t.title) for t in found)
    empty = "None match." if status or search else 'None yet. Try: workyard tasks create "…"'
    print_table(("id", "status", "tier", "owner", "title"), rows, empty=empty)


async def show(at: "Target", task: TaskId, json: Json = False) -> None:
    """Print a task with its page."""
    from workyard.cli.output import console, print_json
    from workyard.cli.run_blocks import status_words
    from workyard.cli.screen import Screen
    from workyard.display.blocks import labelled, stack
    from workyard.display.text import plain
    from workyard.runs.listing import list_runs
    from workyard.tasks.listing import get_task

    found = await at.api(get_task, task)
    if json:
        print_json(found)
        return
    runs = (await at.api(list_runs, found.project, task=task, limit=10)).runs
    facts: dict[str, list[str | None]] = {
        "Task": [f"{found.id} · {found.status.replace('_', ' ')} · {found.tier} tier"],
        "Owner": [found.owner_name],
        "Remote": [found.repository],
        "Source": [found.source],
        "Skills": [", ".join(found.skills)],
        "Links": [f"{link.kind.replace('_', ' ')} {link.task}: {link.title}" for link in found.links],
        "Files": [f"{file.name} ({counted(file.bytes, 'byte')})" for file in found.attachments],
        "Runs": [f"{run.id} · {status_words(run)}" for run in runs],
    }
    sections = {name: [plain(line) for line in lines if line] for name, lines in facts.items()}
    console().print(stack([plain(found.title, "bold"), *labelled(sections)]))
    Screen(animate=False).finish_reply(found.page)


async def create(
    at: "Target",
    title: Annotated[str, Argument(metavar="TITLE")],
    description: Description = None,
    tier: TierFlag = None,
    repo: Repo = None,
    owner: Owner = None,
    source: Source = None,
    attach: Attach = None,
    json: Json = False,
) -> None:
    """Write a task down. Nothing starts until it is assigned."""
    from workyard.cli.output import report
    from workyard.tasks.listing import get_task
    from workyard.tasks.records import NewTask
    from workyard.tasks.writing import create_task

    given = present(page=page_in(description), tier=tier, source=source)
    given |= await _named(at, repo, owner)
    new, uploads = NewTask(title=title, **given), read_uploads(attach)
    task = (await at.api(create_task, await at.project(), new)).id
    await attach_all(at.api, task, uploads)
    report(await at.api(get_task, task), f"Created {task}. To start it: workyard assign --task {task}", json)


async def edit(
    at: "Target",
    task: TaskId,
    title: Annotated[str | None, Option(metavar="TEXT")] = None,
    description: Description = None,
    status: Annotated[Status | None, Option()] = None,
    tier: TierFlag = None,
    repo: Repo = None,
    owner: Owner = None,
    source: Source = None,
    attach: Attach = None,
    json: Json = False,
) -> None:
    """Change a task. An empty --repo, --owner or --source clears it, and --description replaces the page."""
    from workyard.cli.output import report
    from workyard.tasks.listing import get_task
    from workyard.tasks.writing import TaskChange, update_task

    version = (await at.api(get_task, task)).page_version
    given = present(title=title, page=page_in(description), status=status, tier=tier, source=source)
    given |= await _named(at, repo, owner)
    if not (uploads := read_uploads(attach)) and not given:
        raise InvalidInput("Say what to change, as in --status done.")
    await at.api(update_task, task, TaskChange(**given, page_version=version))
    await attach_all(at.api, task, uploads)
    report(await at.api(get_task, task), "Changed.", json)


async def delete(at: "Target", task: TaskId, yes: Yes = False, json: Json = False) -> int:
    """Delete a task, with its attachments, its runs and their checkouts."""
    from workyard.cli.output import report
    from workyard.cli.printed import Removed
    from workyard.cli.prompts import confirm
    from workyard.runs.deleting import delete_task
    from workyard.tasks.listing import get_task

    found = await at.api(get_task, task)
    if not await confirm(
        f'Delete "{found.title}", with its runs and their checkouts?', yes=yes, as_json=json
    ):
        return Exit.FAILED
    await at.api(delete_task, task)
    report(Removed(id=found.id), "Deleted.", json)
    return Exit.DONE


async def _named(at: "Target", repo: str | None, owner: str | None) -> dict[str, str | None]:
    given = present(repository=repo and at.repository(repo), owner=owner and await at.agent(owner))
    return {name: value or None for name, value in given.items()}


app = group(
    "List, write and change the project's tasks.\n\n\b\nExamples:\n"
    '  workyard tasks create "Fix the login test" --repo . --description - < notes.md\n'
    "  workyard assign --task t_5d8h2n6w0rzc\n"
    "  workyard tasks edit t_5d8h2n6w0rzc --status done"
)
add(app, list_, show, create, edit, delete)
