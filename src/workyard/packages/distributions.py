"""The packages that Python distributions bring, and their tools, which run in this process."""

import asyncio
import inspect
import logging
import threading
from collections.abc import Callable
from dataclasses import replace
from importlib.metadata import EntryPoint, entry_points
from itertools import filterfalse
from pathlib import Path
from types import ModuleType, NoneType
from typing import Annotated, Any, get_args, get_type_hints

from pydantic import Field, PydanticUserError, create_model
from pydantic_core import to_json
from sqlalchemy import Connection

from workyard.errors import InvalidInput, NotFound
from workyard.extension import MARK, Context, ToolError
from workyard.packages.building import build, skill_files
from workyard.packages.gathering import is_left_out
from workyard.packages.manifest import fault
from workyard.packages.shipped import reader_of
from workyard.policy.effects import CallsPackage
from workyard.projects.fields import is_plain_line
from workyard.tools.tool import Action, Arguments, Package, Result, Scene, Tool, clip, tool
from workyard.values.subjects import ActSubject, Fact

GROUP = "workyard.packages"
MAX_RESULT_CHARS = 50_000
_FIELD = "given_"
"""A parameter may have a name that a Pydantic field may not, such as `schema`."""

logger = logging.getLogger(__name__)


class Distributions:
    """A source of the catalog. It looks once, when it is first asked, so most commands never pay for it."""

    def __init__(self) -> None:
        self._found: list[Package] | None = None
        self._looking = threading.Lock()

    def __call__(self, db: Connection, project: str) -> list[Package]:
        with self._looking:
            if self._found is None:
                self._found = _discover()
            return self._found


def _discover() -> list[Package]:
    try:
        points = sorted(entry_points(group=GROUP), key=lambda point: point.name)
    except Exception as error:
        problem = f"A distribution's entry points cannot be read, so none was loaded: {error!r}"
        return [Package("python", (), kind="python", trust="installed", problem=problem)]
    return [_loaded(point) for point in points]


def _loaded(point: EntryPoint) -> Package:
    try:
        return _declared(point)
    except (Exception, SystemExit) as error:  # importing it runs anything
        logger.debug("The package %s cannot be loaded", point.name, exc_info=True)
        why = error if isinstance(error, InvalidInput) else f"{type(error).__name__}: {error}"
        problem = f"The entry point {point.name} = {point.value} cannot be loaded. {why}"
        return Package(point.name, (), kind="python", trust="installed", problem=problem)


def _declared(point: EntryPoint) -> Package:
    module = point.load()
    if not isinstance(module, ModuleType) or not hasattr(module, "__path__"):
        raise InvalidInput("It must name a Python package, whose folder holds the workyard.toml.")
    content_of = reader_of(folder := Path(next(iter(module.__path__))))

    def tool_named(name: str) -> Tool:
        if not hasattr(function := getattr(module, name, None), MARK) or not callable(function):
            raise InvalidInput(f"{module.__name__} has no function {name} that is marked with @tool")
        return _tool_of(point.name, name, function)

    async def read(path: str) -> bytes:
        if not is_plain_line(path) or (content := await asyncio.to_thread(content_of, path)) is None:
            raise NotFound("The package has no such file.")
        return content

    package = build(content_of, "installed", tool_named).package
    if package.name != point.name:
        raise fault("name", f"it must be that of the entry point, {point.name}")
    version = point.dist.version if point.dist else ""
    files = (file for skill in package.skills for file in (folder / skill).rglob("*") if file.is_file())
    paths = (file.relative_to(folder).as_posix() for file in files)
    return replace(
        package,
        kind="python",
        read=read,
        revision=version,
        version=package.version or version,
        skill_files=skill_files(package, filterfalse(is_left_out, paths)),
    )


def _tool_of(package: str, name: str, function: Callable[..., Any]) -> Tool:
    if not (description := inspect.getdoc(function)):
        raise InvalidInput(f"{name} needs a docstring, which tells the model what it does")
    read_only = bool(getattr(function, MARK))
    fields = _fields_of(name, function)
    contexts = inspect.signature(function).parameters.keys() - fields.keys()

    async def plan(given: Arguments, scene: Scene) -> Action:
        start = scene.start
        context = Context(
            person=scene.author, agent=start.agent, conversation=start.conversation, workspace=start.workspace
        )
        passed = {key: getattr(given, _FIELD + key) for key in fields}
        facts = (Fact(label=key, text=_as_text(value)) for key, value in passed.items())
        subject = ActSubject(title=f"Call {name} of the package {package}", facts=tuple(facts))
        arguments = passed | dict.fromkeys(contexts, context)
        effect = CallsPackage(package, name, read_only)
        return Action(effect, subject, lambda: _called(function, arguments))

    try:
        model = create_model(name, __base__=Arguments, **{_FIELD + key: each for key, each in fields.items()})
        return tool(name, model, description, permissions=("external_tools",), reads_only=read_only)(plan)
    except PydanticUserError:
        raise InvalidInput(f"the parameters of {name} must have types that JSON can give") from None


def _fields_of(name: str, function: Callable[..., Any]) -> dict[str, Any]:
    """The parameters that a model gives. It cannot give null, so one that takes `None` may be left out."""
    hints, bare = get_type_hints(function, include_extras=True), get_type_hints(function)
    fields = {}
    for key, parameter in inspect.signature(function).parameters.items():
        by_name = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        if key not in hints or not by_name:
            raise InvalidInput(f"the parameter {key} of {name} must have a type, and be passed by name")
        if (default := parameter.default) is parameter.empty:
            default = None if NoneType in get_args(bare[key]) else ...
        if Context not in (bare[key], *get_args(bare[key])):
            fields[key] = Annotated[hints[key], Field(alias=key)], default
    return fields


async def _called(function: Callable[..., Any], arguments: dict[str, Any]) -> Result:
    """An async function only makes its coroutine in the thread."""
    try:
        value = await asyncio.to_thread(function, **arguments)
        value = await value if inspect.isawaitable(value) else value
    except ToolError as error:
        return Result(clip(_as_text(str(error)), MAX_RESULT_CHARS), "error")
    except SystemExit as ending:  # as a wrapped command line does, which would end the server
        return Result(f"The tool exited with {ending.code}.", "error")
    return Result("Done." if value is None else clip(_as_text(value), MAX_RESULT_CHARS))


def _as_text(value: object) -> str:
    return value.encode(errors="replace").decode() if isinstance(value, str) else to_json(value).decode()
