"""All that is public. Each part but the OpenAPI document maps names to JSON Schemas."""

import asyncio
import inspect
import pkgutil
import re
from dataclasses import is_dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer
from pydantic import BaseModel

import workyard
from tests.limits.test_page import LIMIT
from workyard import extension, types
from workyard.app import open_app
from workyard.backups.restoring import Restored
from workyard.backups.taking import Backup
from workyard.cli import printed
from workyard.cli.command import Exit
from workyard.cli.main import app
from workyard.computer.engines.entries import Entry, entries
from workyard.computer.remote.report import AllowedList
from workyard.engine.lending.hatch import CREDENTIAL
from workyard.errors import STATUSES
from workyard.history.exporting import Export
from workyard.hosting.keys import ENDPOINT
from workyard.hosting.project_tools import project_tools
from workyard.packages.distributions import GROUP
from workyard.packages.listing import PackageContents
from workyard.packages.manifest import manifest_schema
from workyard.runs.announcing.messages import NEWS, Message
from workyard.server import terminal
from workyard.server.api import describe_api
from workyard.settings import Settings
from workyard.store.moving import Moved
from workyard.terminals.windows import (
    BAD_MESSAGE,
    DISPLACED,
    ENDED,
    SIGNED_OUT,
    Drawn,
    Replay,
    Resized,
    Taken,
    Warned,
)
from workyard.workflows.hooks import Receipt
from workyard.workflows.records import HOOKS

_WORDS = ("description", "summary", "title", "examples")
_NAMED = ("properties", "$defs", "schemas")


def snapshots(home):
    """`home` is a folder for an empty installation."""
    packages, tools = asyncio.run(_built_in(home))
    return {
        "openapi": without_words(describe_api().openapi()) | {"info": {"title": "Workyard", "version": "1"}},
        "cli": command_line(app) | _variables(),
        "tools": {tool.name: without_words(tool.parameters) for tool in tools},
        "manifest": {"workyard.toml": without_words(manifest_schema())},
        "python": dict(_python()),
        "inputs": dict(_inputs(home, packages)),
        "outputs": dict(_outputs()),
        "limits": dict(_limits()),
    }


def without_words(node, are_names=False):
    if isinstance(node, list):
        return [*map(without_words, node)]
    if not isinstance(node, dict):
        return node
    return {
        key: without_words(each, key in _NAMED and not are_names)
        for key, each in node.items()
        if are_names or key not in _WORDS
    }


def command_line(typer_app):
    exits = {"exit codes": {"enum": [f"{code.value} {code.name.lower()}" for code in Exit]}}
    return dict(_commands(typer.main.get_command(typer_app), "workyard")) | exits


def _variables():
    """The settings, and the others that the code names. `CREDENTIAL` is between two parts of Workyard."""
    source = "".join(path.read_text() for path in Path(workyard.__file__).parent.rglob("*.py"))
    named = {*re.findall(r'"(WORKYARD_[A-Z_]+)"', source)} - {CREDENTIAL}
    settings = {f"WORKYARD_{name.upper()}" for name in Settings.model_fields}
    return {"settings": {"enum": sorted(settings)}, "variables": {"enum": sorted(named - settings)}}


def _inputs(home, packages):
    """What programs and people write, and no other part describes."""
    for name, shape in {
        "engines.toml": Entry,
        "terminal's resized": Resized,
        "terminal's drawn": Drawn,
    }.items():
        yield name, without_words(shape.model_json_schema())
    yield "engines", {"enum": sorted(entries(home))}
    yield "packages", {"enum": sorted(package.name for package in packages)}
    yield "personas", {"enum": sorted(persona.name for package in packages for persona in package.personas)}
    yield "entry point group", {"const": GROUP}


def _limits():
    """Those past which input is refused. One that is gone has been lifted, or renamed."""
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text()
    for *_, path, name in LIMIT.findall(page[: page.index("## How long")]):
        module = f"workyard.{path.replace('/', '.')}"
        yield f"{module}.{name}", {"maximum": getattr(import_module(module), name)}


def _outputs():
    """What programs read, and the OpenAPI document does not describe."""
    shapes = {"webhook message": Message, "workflow's receipt": Receipt}
    shapes |= {f"{news.type} data": news for news in NEWS}
    shapes |= {f"terminal's {shape.model_fields['kind'].default}": shape for shape in (Replay, Taken, Warned)}
    shown = [Backup, Restored, Moved, Export, PackageContents, AllowedList, *_printed()]
    shapes |= {f"--json {shape.__name__}": shape for shape in shown}
    for name, shape in shapes.items():
        yield name, without_words(shape.model_json_schema(mode="serialization"))
    yield "addresses given to other programs", {"enum": [HOOKS, ENDPOINT, terminal.router.routes[0].path]}
    closes = {"ended": ENDED, "displaced": DISPLACED, "signed out": SIGNED_OUT, "bad message": BAD_MESSAGE}
    yield "terminal's close codes", {"enum": [f"{code} {name}" for name, code in closes.items()]}
    yield "statuses", {"enum": [f"{status} {error.__name__}" for error, status in STATUSES.items()]}


def _printed():
    inner = pkgutil.iter_modules(printed.__path__, f"{printed.__name__}.")
    for module in (printed, *(import_module(each.name) for each in inner)):
        classes = inspect.getmembers(module, inspect.isclass)
        yield from (shape for _, shape in classes if shape.__module__ == module.__name__)


def _commands(command, name):
    """An argument goes by its place, and a flag by each of its spellings."""
    takes, required, places = {}, [], iter(range(1, 99))
    for each in command.params:
        spellings = [*each.opts, *each.secondary_opts] if each.opts[0][0] == "-" else [f"#{next(places)}"]
        kind = each.type_descriptor.annotation
        kind = get_args(kind)[0] if get_origin(kind) is list else kind
        schema = {
            "type": "flag" if getattr(each, "is_flag", False) else "value",
            "enum": [*get_args(kind)] if get_origin(kind) is Literal else None,
            "format": kind.__name__ if kind in (int, float) else None,
            "minimum": each.min,
            "maximum": each.max,
            "maxItems": None if each.multiple or each.nargs == -1 else 1,
            "default": each.default if isinstance(each.default, str | int | float) else None,
        }
        stated = {key: value for key, value in schema.items() if value is not None}
        takes |= dict.fromkeys(spellings, stated)
        required += spellings[:1] * each.required
    yield name, {"properties": takes, "required": required}
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, f"{name} {word}")


async def _built_in(home):
    async with open_app(Settings(home=home), {}) as (runtime, _):
        tools = [*(tool for package in runtime.packages for tool in package.tools), *project_tools(runtime)]
        return runtime.packages, tools


def _python():
    for name, member in vars(workyard.Client).items():
        if name in ("__init__", "__enter__", "__exit__") or not name.startswith("_"):
            yield f"Client.{name}", parameters_of(member)
    for module in (types, extension):
        for name in module.__all__:
            yield f"{module.__name__}.{name}", _shape_of(getattr(module, name))


def _shape_of(thing):
    """The OpenAPI document has the types of the models' fields."""
    if isinstance(thing, type) and issubclass(thing, BaseModel):
        return {"properties": {name: {} for name in thing.model_fields}}
    if isinstance(thing, type) and issubclass(thing, Exception):
        return {"enum": [base.__name__ for base in thing.__mro__]}
    if is_dataclass(thing):
        return {"properties": {name: {} for name in thing.__dataclass_fields__}}
    return parameters_of(thing) if inspect.isfunction(thing) else {}


def parameters_of(function):
    """Each goes by its name and by its place."""
    takes, required = {}, []
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind is not each.POSITIONAL_ONLY:
            takes[each.name] = {"default": each.default} if isinstance(each.default, str | int | None) else {}
        if each.kind is not each.KEYWORD_ONLY:
            takes[f"#{place}"] = {"const": None if each.kind is each.POSITIONAL_ONLY else each.name}
        if each.default is each.empty:
            required.append(each.name)
    return {"properties": takes, "required": required}
