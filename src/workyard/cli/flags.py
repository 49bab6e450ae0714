"""The flags that set a conversation up. Several commands share them."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import Field, dataclass, fields
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from workyard.cli.command import Command
from workyard.words import AccessProfile, Effort, GitLevel, Guard, Network, Outside

if TYPE_CHECKING:
    from workyard.cli.target import Target

Folder = Annotated[
    str | None, Option("-C", "--dir", metavar="DIR", help="The workspace. [default: the current folder]")
]
Agent = Annotated[str | None, Option(metavar="NAME", help="The agent. [default: assistant]")]


@dataclass
class ModelFlags:
    engine: Annotated[
        str | None, Option(metavar="NAME", help="An external coding agent, which --model then belongs to.")
    ]
    model: Annotated[str | None, Option(metavar="NAME", help="provider:name. [default: $WORKYARD_MODEL]")]
    base_url: Annotated[
        str | None, Option(metavar="URL", help="An OpenAI-compatible server that has the model.")
    ]
    context_window: Annotated[int | None, Option(metavar="TOKENS", help="The model's context size.")]
    effort: Annotated[Literal[Effort, "default"] | None, Option(help="How hard the model thinks.")]
    long_context: Annotated[bool | None, Option(help="Go past the size at which the model's price rises.")]
    fast: Annotated[bool | None, Option(help="The provider's faster and dearer mode.")]


@dataclass
class Changeable(ModelFlags):
    guard: Annotated[Guard | None, Option(help="When you are asked. [default: balanced]")]
    max_steps: Annotated[int | None, Option(metavar="N", help="Model requests in a turn.")]
    max_tool_calls: Annotated[int | None, Option(metavar="N", help="Tool calls in a turn.")]
    max_minutes: Annotated[float | None, Option(metavar="N", help="Working time in a turn.")]
    max_usd: Annotated[float | None, Option(metavar="N", help="Estimated cost of a turn.")]


@dataclass
class Fixed:
    access_profile: Annotated[
        AccessProfile | None, Option("--access", help="What can be changed. [default: workspace]")
    ]
    network: Annotated[Network | None, Option(help="Which hosts can be reached. [default: listed]")]
    hosts: Annotated[
        list[str] | None, Option("--allow-host", metavar="HOST", help="List a host. Repeatable.")
    ]
    outside: Annotated[Outside | None, Option(help="Access outside the workspace. [default: none]")]
    folders: Annotated[
        list[str] | None, Option("--add-dir", metavar="DIR", help="Open a folder too. Repeatable.")
    ]
    git: Annotated[GitLevel | None, Option(help="What may be done with Git. [default: commit]")]
    env: Annotated[list[str] | None, Option(metavar="NAME", help="Pass a variable to commands. Repeatable.")]


def with_flags(*groups: type[ModelFlags | Fixed]) -> Callable[[Command], Command]:
    """Stand these flags in for a command's `options` parameter."""
    flags = [field for flag_group in groups for field in fields(flag_group)]

    def decorate(command: Command) -> Command:
        @wraps(command)
        async def gathered(at: "Target", **arguments: Any) -> int | None:
            from workyard.conversations.options import Options

            given = {flag.name: value for flag in flags if (value := arguments.pop(flag.name)) is not None}
            given["folders"] = [at.path(folder) for folder in given.get("folders", ())]
            return await command(at, options=Options(**given), **arguments)

        gathered.__signature__ = in_place_of("options", command, flags)  # type: ignore[attr-defined]
        return gathered

    return decorate


def gathering(kind: type[ModelFlags]) -> Callable[[Command], Command]:
    """Stand the flags of this kind in for a command's `flags` parameter."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        async def gathered(at: "Target", **arguments: Any) -> int | None:
            flags = kind(**{flag.name: arguments.pop(flag.name) for flag in fields(kind)})
            return await command(at, flags=flags, **arguments)

        gathered.__signature__ = in_place_of("flags", command, fields(kind))  # type: ignore[attr-defined]
        return gathered

    return decorate


def in_place_of(parameter: str, command: Command, flags: Iterable[Field[Any]]) -> inspect.Signature:
    keyword = inspect.Parameter.KEYWORD_ONLY
    own = [p for p in inspect.signature(command).parameters.values() if p.name != parameter]
    added = [inspect.Parameter(flag.name, keyword, default=None, annotation=flag.type) for flag in flags]
    return inspect.Signature(own + added)
