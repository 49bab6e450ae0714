"""How an async function becomes a command, and how its failures become exit codes."""

import inspect
import os
import sys
from collections.abc import Awaitable, Callable
from enum import IntEnum
from functools import wraps
from typing import Annotated, Any

import typer

from workyard.cli.help import Conventional, Sectioned, with_examples
from workyard.errors import InvalidInput, WorkyardError

Command = Callable[..., Awaitable[int | None]]
"""A parameter `at` takes the `Target`, and the rest come from the command line."""

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Print the link, and do not open it.")]
Server = Annotated[
    str | None, typer.Option(metavar="URL", help="Another machine's server, with $WORKYARD_TOKEN.")
]
Project = Annotated[str | None, typer.Option(metavar="NAME", help="The project. [default: your first]")]
ConversationId = Annotated[str, typer.Argument(metavar="ID", help="The conversation.")]
RunId = Annotated[str, typer.Argument(metavar="ID", help="The run.")]

_TYPED_AS = {
    "title": "TITLE",
    "page": "--description",
    "hosts": "--allow-host",
    "tags": "NAME",
    "expression": "--cron",
    "zone": "--tz",
    "tools_off": "--tool-off",
}


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    USAGE = 2
    WAITING = 3
    BUDGET_SPENT = 4
    STOPPED = 130


def group(about: str, *, completion: bool = False, usual: Command | None = None) -> typer.Typer:
    """`usual` is what runs when no command is named."""
    return typer.Typer(
        cls=Sectioned,
        help=about,
        callback=usual and _synchronous(usual),
        invoke_without_command=usual is not None,
        no_args_is_help=usual is None,
        add_completion=completion,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )


def add(to: typer.Typer, *commands: Command, under: str | None = None, **groups: typer.Typer) -> None:
    """`under` is their heading in the help."""
    for command in commands:
        name = command.__name__.rstrip("_").replace("_", "-")
        about = with_examples(name, command.__doc__ or "", to.info.help or "")
        to.command(name, cls=Conventional, help=about, rich_help_panel=under)(_synchronous(command))
    for name, inner in groups.items():
        to.add_typer(inner, name=name, rich_help_panel=under)


def _synchronous(command: Command) -> Callable[..., None]:
    @wraps(command)
    def run(context: typer.Context, **arguments: Any) -> None:
        import asyncio

        if context.invoked_subcommand:  # this is a group's usual command, and another was named
            return
        if "server" not in arguments and context.find_root().params.get("server"):
            context.fail(f"`{context.command_path}` works only on this machine. Leave out --server.")
        for above in filter(None, (context.parent, context.find_root())):
            for name in arguments.keys() & above.params.keys():  # given before the command's name
                arguments[name] = arguments[name] or above.params[name]
        raise typer.Exit(asyncio.run(_run(command, arguments)))

    keyword, own = inspect.Parameter.KEYWORD_ONLY, inspect.signature(command).parameters
    parameters = [inspect.Parameter("context", keyword, annotation=typer.Context)]
    parameters += [parameter.replace(kind=keyword) for name, parameter in own.items() if name != "at"]
    if "at" in own:
        parameters.append(inspect.Parameter("server", keyword, default=None, annotation=Server))
        parameters.append(inspect.Parameter("project", keyword, default=None, annotation=Project))
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    del run.__wrapped__
    return run


async def _run(command: Command, arguments: dict[str, Any]) -> int:
    from pydantic import ValidationError

    from workyard.cli.output import complain, tidy_warnings
    from workyard.cli.target import Target
    from workyard.client.api import connect

    tidy_warnings()
    try:
        for value in [*sys.argv, _current_folder()]:
            _require_utf8(value)
        if "server" not in arguments:
            return await command(**arguments) or Exit.DONE
        server = arguments.pop("server") or os.environ.get("WORKYARD_SERVER")
        project = arguments.pop("project") or os.environ.get("WORKYARD_PROJECT")
        async with connect(server, os.environ) as api:
            return await command(at=Target(api, project, server), **arguments) or Exit.DONE
    except ValidationError as error:
        faults = ((str(e["loc"][0]), e["msg"].removeprefix("Value error, ")) for e in error.errors())
        complain("; ".join(f"{_as_typed(name)}: {fault}" for name, fault in faults))
        return Exit.USAGE
    except WorkyardError as error:
        complain(str(error))
        return Exit.USAGE if isinstance(error, InvalidInput) else Exit.FAILED
    except BrokenPipeError:
        raise  # Typer ends quietly, as `| head` expects
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return Exit.FAILED


def _as_typed(field: str) -> str:
    return _TYPED_AS.get(field, f"--{field.replace('_', '-')}")


def _current_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise WorkyardError("The current folder has been deleted. Change to another with `cd`.") from None


def _require_utf8(value: str) -> None:
    try:
        value.encode()
    except UnicodeEncodeError:
        raise InvalidInput(f"{os.fsencode(value[:200])!r} is not UTF-8 text.") from None
