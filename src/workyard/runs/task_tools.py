"""The tools with which a run reaches its task: its page and its attachments."""

import asyncio
from contextlib import suppress
from typing import Any

from pydantic import Field
from sqlalchemy import Connection, Row, exists, select

from workyard.computer.diffs import compare
from workyard.computer.reading import picture_in
from workyard.conversations.rights import is_run
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.events import ConversationStarted
from workyard.operations import Caller, Services
from workyard.policy.effects import Stays, Writes
from workyard.runs.briefing.attachments import excerpt
from workyard.runs.records import run_row
from workyard.runs.tables import runs
from workyard.tasks.attachments import OTHER, PDF, TEXT, content_of, text_of
from workyard.tasks.fields import Page
from workyard.tasks.records import TaskAttachment, find_task
from workyard.tasks.sections import save_section
from workyard.tasks.tables import attachments, tasks
from workyard.tools.tool import Action, Arguments, Package, Result, Scene, Tool, tool
from workyard.values.subjects import ActSubject, Fact, FileSubject
from workyard.words import counted

MAX_VIEWED_CHARS = 40_000
_WITH_FILES = "in a run whose task has attachments"


class PageArguments(Arguments):
    content: Page = Field(description="The whole result, in Markdown.")


class ViewArguments(Arguments):
    name: str
    offset: int = Field(default=0, ge=0, description="How many characters of a text to skip.")


class SaveArguments(Arguments):
    name: str
    path: str | None = Field(default=None, description="The new file. By default, its name in the workspace.")


def task_tools(services: Services) -> Package:
    page, view, save = _task_page(services), _view_attachment(services), _save_attachment(services)

    async def offered(start: ConversationStarted) -> list[str]:
        if not is_run(start.conversation):
            return []
        attached = exists().where(attachments.c.task == runs.c.task)
        has_page = exists().where(tasks.c.id == runs.c.task, tasks.c.workflow.is_(None))
        needs = select((runs.c.kind == "research") & has_page, attached).where(
            runs.c.id == start.conversation
        )

        def names(db: Connection) -> list[str]:
            research, has_files = db.execute(needs).first() or (False, False)
            run = run_row(db, start.conversation)
            publishes = research and run and not run.computer_owner  # the whole project reads the page
            return ([page.name] if publishes else []) + ([view.name, save.name] if has_files else [])

        return await services.database.read(names)

    return Package("tasks", (page, view, save), offered)


def _task_page(services: Services) -> Tool:
    @tool(
        "task_page",
        PageArguments,
        "Save this run's result on the task's page, in a section of its own below what people wrote. "
        "Saving again replaces that section.",
        only="in a research run",
    )
    async def plan(given: PageArguments, scene: Scene) -> Action:
        if not given.content.strip():
            raise InvalidInput("`content` is empty. Give the whole result.")

        def save(db: Connection) -> tuple[str, bool]:
            run, author = _run(db, scene)
            # The link keeps the sections of two runs apart, however alike they are.
            heading = (
                f"## [Result from {run.agent_name}, {run.started_at:%Y-%m-%d %H:%M} UTC](/runs/{run.id})"
            )
            task, section = find_task(db, author, run.task, "edit"), f"{heading}\n\n{given.content.strip()}"
            return task.project, save_section(db, author, task, run.id, section)

        async def act() -> Result:
            project, replaced = await services.database.write(save)
            services.hub.changed("tasks", project)
            return Result("Replaced your section of the page." if replaced else "Added to the task's page.")

        saved = Fact(label="Result", text=given.content)
        return Action(Stays(), ActSubject(title="Save the result on the task", facts=(saved,)), act)

    return plan


def _view_attachment(services: Services) -> Tool:
    def view(found: TaskAttachment, offset: int) -> Result:
        if found.media_type == TEXT:
            text = text_of(services.settings, found)
            if offset and offset >= len(text):
                raise InvalidInput(f"{found.name} has only {counted(len(text), 'character')}.")
            return Result(
                excerpt(text[offset : offset + MAX_VIEWED_CHARS], offset, len(text)) or "[It is empty.]"
            )
        facts = f"{found.name} ({found.media_type}, {counted(found.bytes, 'byte')})"
        if found.media_type not in (PDF, OTHER):
            with suppress(InvalidInput):  # larger than providers take a picture
                return Result(facts, images=(picture_in(found.name, content_of(services.settings, found)),))
        return Result(f"{facts} cannot be shown here. Use save_attachment, and then a command to read it.")

    @tool(
        "view_attachment",
        ViewArguments,
        f"Look at one of the task's attachments: a picture, or {MAX_VIEWED_CHARS:,} characters of text.",
        only=_WITH_FILES,
    )
    async def plan(given: ViewArguments, scene: Scene) -> Action:
        found = await _attachment(services, scene, given.name)
        subject = ActSubject(title=f"View the attachment {found.name}")
        return Action(Stays(), subject, lambda: asyncio.to_thread(view, found, given.offset))

    return plan


def _save_attachment(services: Services) -> Tool:
    @tool(
        "save_attachment",
        SaveArguments,
        "Copy one of the task's attachments to a new file, byte for byte.",
        only=_WITH_FILES,
    )
    async def plan(given: SaveArguments, scene: Scene) -> Action:
        found, files = await _attachment(services, scene, given.name), scene.computer.files
        target = given.path or "./"
        path = await files.locate(target + found.name if target.endswith("/") else target)
        shown = path.removeprefix(f"{scene.computer.boundary.root}/")

        async def content() -> bytes:
            with suppress(NotFound):
                await files.fetch(path, 0)
                raise Conflict(f"{shown} already exists. Give another `path`.")
            return await asyncio.to_thread(content_of, services.settings, found)

        async def preview() -> FileSubject:
            return FileSubject(
                path=path, change=await asyncio.to_thread(compare, shown, None, await content())
            )

        async def act() -> Result:
            await files.store(path, await content(), overwrite=False)
            return Result(f"Saved {shown} ({counted(found.bytes, 'byte')}).")

        return Action(Writes(path), FileSubject(path=path), act, preview)

    return plan


def _run(db: Connection, scene: Scene) -> tuple[Row[Any], Caller]:
    if (run := run_row(db, scene.start.conversation)) is None:
        raise NotFound("This run has been deleted.")
    return run, Caller(scene.author, operator=False, via="api")


async def _attachment(services: Services, scene: Scene, name: str) -> TaskAttachment:
    def find(db: Connection) -> TaskAttachment:
        run, author = _run(db, scene)
        by_name = {each.name: each for each in find_task(db, author, run.task).attachments}
        if name not in by_name:
            raise NotFound(f"There is no attachment {name!r}. The task has: {', '.join(by_name) or 'none'}.")
        return by_name[name]

    return await services.database.read(find)
