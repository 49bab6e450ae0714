"""From a run that has a slot to one that has a folder, a brief and a log. After a crash it is done afresh."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Row, delete, select, update

from workyard.agents.roster import Agent, find_agent
from workyard.computer.machine import Machine
from workyard.conversations.choosing import keys_for
from workyard.conversations.runtime import Runtime
from workyard.errors import (
    Conflict,
    DatabaseAway,
    DiskFull,
    FolderGone,
    LeaseLost,
    Offline,
    WorkyardError,
    in_words,
)
from workyard.events import CheckoutNamed, ConversationStarted, Event, SettingsChanged
from workyard.operations import Caller
from workyard.projects.roles import member_of
from workyard.runs.assigning.places import Unchecked, look_at, settled
from workyard.runs.briefing.brief import brief
from workyard.runs.queueing import naming
from workyard.runs.records import run_row
from workyard.runs.rows import end_run
from workyard.runs.settings import GUARDS, RunSettings
from workyard.runs.tables import runs
from workyard.store.schema import new_id, now
from workyard.tasks.records import find_task
from workyard.workspaces.checkouts import check_out
from workyard.workspaces.leftovers import left_on, remove_managed_folder
from workyard.workspaces.machines import Located, Unpaired, machine_of
from workyard.workspaces.records import add_managed, host_workspace, mark_used
from workyard.workspaces.tables import workspaces


async def prepare(runtime: Runtime, run: str) -> None:
    """What keeps it from starting goes into its row."""
    async with runtime.leases.holding(run) as held:
        row = await runtime.database.read(lambda db: run_row(db, run))
        if not held or row is None or row.phase != "live" or row.conversation:
            return
        try:
            await _prepare(runtime, row)
        except (WorkyardError, OSError) as error:
            if isinstance(error, DatabaseAway | LeaseLost | Offline) and not isinstance(error, Unpaired):
                raise
            told = in_words(error)
            reason, passing = getattr(told, "without_tip", str(told)), isinstance(told, DiskFull | FolderGone)
            await runtime.database.write(
                lambda db: _block(db, run, reason) if passing else end_run(db, run, "failed", reason)
            )
            await clear_unused_folder(runtime, run)


async def clear_unused_folder(runtime: Runtime, run: str) -> None:
    """For a run that ended before it began. A folder that was made for it holds nobody's work."""

    def forget(db: Connection) -> Located | None:
        row = run_row(db, run)
        if row and row.phase == "ended" and not row.conversation and row.new_folder:
            db.execute(delete(workspaces).filter_by(id=row.workspace))
            return Located(row.computer, row.folder) if row.folder else None
        return None

    if place := await runtime.database.write(forget):
        await remove_managed_folder(runtime, *place)


async def _prepare(runtime: Runtime, row: Row[Any]) -> None:
    station, settings = runtime.station(row.id), RunSettings.model_validate(row.settings)
    station.project = row.project
    author = Caller(row.author, row.by_operator, "api", station.own_environ)

    def still_allowed(db: Connection) -> tuple[Agent, str]:
        try:
            member_of(db, author, row.project, "assign")
            task = find_task(db, author, row.task)
            return find_agent(db, author, row.agent, "use"), f"{task.title}\n\n{task.page}"
        except WorkyardError:
            raise Conflict(f"{row.author_name} may no longer assign work to {row.agent_name}.") from None

    agent, words = await runtime.database.read(still_allowed)
    on = row.computer or runtime.computer
    machine = await machine_of(runtime, on, author.environ)
    if row.unchecked:
        await _check_folder(runtime, author, row, settings)
        return
    keys = await keys_for(runtime, author, settings.model, station.own_environ)
    terms, workspace, folder = settings.terms(row.repository), row.workspace, row.folder
    opening: list[Event] = []
    if row.new_folder:
        if folder is None:
            suggestion = None
            if row.kind == "checkout" and not (row.workflow or settings.model.engine):
                suggestion = await naming.suggested_name(await station.model(settings.model, keys), words)
            slug = naming.slug_for(suggestion[0] if suggestion else None, row.title, row.id)
            slug = naming.dated(slug, row.created_at) if row.workflow else slug
            workspace, folder = await _reserve(runtime, author, agent, row, machine, slug)
            if suggestion:
                opening.append(CheckoutNamed(name=Path(folder).name, usage=suggestion[1]))
        await machine.folders.empty(folder)
        if row.kind == "checkout":
            terms = await check_out(runtime, author, on, terms, folder, Path(folder).name)
    elif not (folder and await machine.folders.in_place(folder)):
        raise FolderGone(folder)

    history: Sequence[Event] = (await runtime.log.read(row.continues))[1:] if row.continues else ()
    started = ConversationStarted(
        conversation=row.id,
        by=row.author,
        agent=row.agent,
        workspace=workspace,
        computer=on,
        root=folder,
        access=settings.access(operator=row.by_operator),
        guard=GUARDS[settings.mode],
        model=settings.model,
        budget=settings.budget,
        forked_from=row.continues,
        origin="run",
        unattended=settings.mode == "unattended",
        git=terms,
        approved_hosts=settings.hosts,
        task=row.task,
        open_to_project=not row.private,
        workflow=row.workflow,
        tools_off=settings.tools_off,
        packages_off=settings.packages_off,
    )
    if history:  # which may hold other settings
        opening.append(
            SettingsChanged(
                by=row.author,
                guard=started.guard,
                model=started.model,
                budget=started.budget,
                packages_off=started.packages_off,
            )
        )
    computer = await station.computer(started)
    message = await brief(runtime, author, row, started, computer, history)

    def begin(db: Connection) -> None:
        final = settings.model_copy(update={"base": terms.base}).model_dump(mode="json")
        _change_live(db, row.id, settings=final)
        mark_used(db, workspace)

    await runtime.log.create(started, history, [*opening, message], begin)


async def _check_folder(runtime: Runtime, author: Caller, run: Row[Any], settings: RunSettings) -> None:
    """It then queues again, since only now is it known whose turn in that folder comes first."""
    typed = Unchecked.model_validate(run.unchecked)
    found = await look_at(runtime, author, run.computer, typed.folder, settings)
    final = await settled(runtime, author, run.computer, found, settings, typed.asked)

    def note(db: Connection) -> None:
        workspace = host_workspace(db, author, run.project, found.folder or "", run.computer)
        known = {"workspace": workspace.id, "repository": found.terms.remote, "unchecked": None}
        _change_live(
            db, run.id, **known, settings=final.model_dump(mode="json"), phase="queued", started_at=None
        )

    await runtime.database.write(note)


async def _reserve(
    runtime: Runtime, author: Caller, agent: Agent, run: Row[Any], machine: Machine, slug: str
) -> tuple[str, str]:
    """Making the folder claims its name. One that is only on record, being gone, is not used again."""
    parent, computer, workspace = machine.facts.runs, run.computer or runtime.computer, new_id("w")
    alike = select(workspaces.c.root).filter_by(computer=computer)
    alike = alike.where(workspaces.c.root.startswith(f"{parent}/{slug[:30]}"))
    known = await runtime.database.read(lambda db: {*db.scalars(alike), *left_on(db, computer)})
    for name in naming.numbered(slug):
        if (folder := f"{parent}/{name}") not in known and await machine.folders.make(folder):
            break
    place = Located(computer, await machine.folders.real(folder))

    def note(db: Connection) -> None:
        add_managed(db, author, agent, workspace, place, f"runs/{name}", run.repository)
        _change_live(db, run.id, workspace=workspace, computer=computer)

    try:
        await runtime.database.write(note)
    except DatabaseAway:  # it may be on record
        raise
    except WorkyardError:
        await machine.folders.remove(folder)
        raise
    return workspace, place.root


def _change_live(db: Connection, run: str, **columns: object) -> None:
    if not db.execute(update(runs).filter_by(id=run, phase="live").values(**columns)).rowcount:
        raise Conflict("The run was stopped.")


def _block(db: Connection, run: str, reason: str) -> None:
    blocked = {"phase": "blocked", "reason": reason, "waiting_since": now(), "started_at": None}
    db.execute(update(runs).filter_by(id=run, phase="live").values(blocked))
