"""Wires the features together."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from functools import partial
from importlib import import_module
from pkgutil import walk_packages

from sqlalchemy import Connection

from workyard import (
    agents,
    cards,
    cluster,
    computers,
    conversations,
    engines,
    history,
    hosting,
    instance,
    mcp,
    packages,
    ports,
    projects,
    runs,
    skills,
    surfaces,
    tasks,
    terminals,
    workflows,
    workspaces,
)
from workyard.agents.roster import create_default_agent
from workyard.cards.calls import waiting_for_apps
from workyard.cluster.folders import computer_here
from workyard.cluster.following import following_others
from workyard.conversations.delegation.delegating import delegate_tools
from workyard.conversations.equipping.agent_tools import agent_tools
from workyard.conversations.runtime import Runtime
from workyard.conversations.stations import OpenModel
from workyard.errors import WorkyardError
from workyard.history.tallying import note_history
from workyard.hosting.selection import serve_to_keys
from workyard.instance.search import search_tools
from workyard.mcp.pool import keeping_connections
from workyard.mcp.tools import ServerPackages
from workyard.models.providers import open_model
from workyard.operations import ROUTES, Caller, Function, Route
from workyard.packages.copies import Copies
from workyard.packages.distributions import Distributions
from workyard.packages.servers import give_installed_servers, unpack
from workyard.packages.shipped import shipped
from workyard.projects.people import create_operator, find_operator
from workyard.runs.assigning.tool import assign_tools
from workyard.runs.queueing.dispatch import plug_in
from workyard.runs.task_tools import task_tools
from workyard.settings import Settings
from workyard.skills.tools import skill_tools
from workyard.store.database import Database
from workyard.surfaces.tools import surface_tools
from workyard.terminals.keeping import keeping_terminals
from workyard.tools.builtin import BUILT_IN
from workyard.tools.tool import Package
from workyard.words import SERVER
from workyard.workflows.keeping import remove_agents_workflows
from workyard.workflows.tool.calls import workflow_tools
from workyard.workspaces.git.tools import git_tools

FEATURES = (
    projects,
    instance,
    agents,
    computers,
    workspaces,
    skills,
    conversations,
    history,
    surfaces,
    terminals,
    ports,
    engines,
    tasks,
    runs,
    mcp,
    packages,
    cards,
    hosting,
    workflows,
    cluster,
)
TOOLS: Sequence[Callable[[Runtime], Package]] = (
    search_tools,
    git_tools,
    task_tools,
    assign_tools,
    workflow_tools,
    skill_tools,
    agent_tools,
    delegate_tools,
    surface_tools,
)


def all_routes() -> dict[Function, Route]:
    """Importing a feature's modules declares its operations."""
    for feature in FEATURES:
        for module in walk_packages(feature.__path__, f"{feature.__name__}."):
            if ".sdk." not in module.name:  # it declares none, and is slow to load
                import_module(module.name)
    return dict(sorted(ROUTES.items(), key=lambda item: (item[1].path, item[1].method)))


@asynccontextmanager
async def open_app(
    settings: Settings,
    environ: Mapping[str, str],
    models: OpenModel = open_model,
    identify: Callable[[Connection], str] | None = None,
) -> AsyncIterator[tuple[Runtime, Caller]]:
    """The runtime, and its operator as a caller on the command line.

    On PostgreSQL, `identify` enrols a server's or a worker's data folder, and gives its computer.
    """
    make_data_folder(settings)

    def set_up(db: Connection) -> tuple[str, str]:
        if (operator := find_operator(db)) is None:
            operator = create_operator(db, environ.get("USER", "operator"))
            create_default_agent(db, *operator)
        return operator

    with closing(Database(settings.state / "workyard.db", settings.database_url)) as database:
        known = await database.read(find_operator)
        person, _ = known or await database.write(set_up)
        computer = SERVER
        if database.url:
            find = partial(computer_here, settings=settings)
            computer = await (database.write(identify) if identify else database.read(find))
        runtime = Runtime(settings, environ, database, models)
        runtime.computer = computer
        runtime.packages += shipped([*BUILT_IN, *(tools(runtime) for tools in TOOLS)])
        runtime.sources += [Distributions(), Copies(database)]
        runtime.project_furnishers.append(partial(give_installed_servers, runtime))
        runtime.summarizers.append(note_history)
        runtime.sources.append(ServerPackages(runtime))
        plug_in(runtime)
        serve_to_keys(runtime)
        runtime.agent_removers.append(remove_agents_workflows)
        async with AsyncExitStack() as stack:
            try:
                await stack.enter_async_context(following_others(runtime))
            finally:
                stack.push_async_callback(runtime.close)
            async with (
                keeping_terminals(runtime),
                keeping_connections(runtime, unpack),
                waiting_for_apps(runtime),
            ):
                yield runtime, Caller(person, operator=True, via="cli", environ=environ)


def make_data_folder(settings: Settings) -> None:
    try:
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        settings.state.mkdir(mode=0o700, exist_ok=True)
        (settings.state / "workyard.lock").touch()
    except OSError as error:
        raise WorkyardError(
            f"Cannot use {settings.home} as the data folder: {error.strerror}. Set WORKYARD_HOME to another."
        ) from error
