"""What `--help` shows beyond Typer's own."""

import inspect
import re
from collections import defaultdict
from typing import Any

from typer import TyperException
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption


class Sectioned(TyperGroup):
    """Lists its commands under headings, each with its whole first sentence."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for name, command in self.commands.items():
            heading = getattr(command, "rich_help_panel", None) or "Commands"
            sections[heading].append((name, command.get_short_help_str(200)))
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)


class Conventional(TyperCommand):
    """Writes arguments as manuals do, `ID [NAME...]`, where Typer has braces and Python's types."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_text = any(re.match(r"-[^=\s]*\s", word) for word in args)  # such as a Markdown list
        try:
            return super().parse_args(ctx, args)
        except TyperException as error:
            if is_text and hasattr(error, "possibilities"):  # there is no such option
                ctx.fail("Text that begins with a dash is taken for an option. Put it last, after --.")
            raise

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(_spelled(each) for each in self.params if isinstance(each, TyperArgument))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        given = self.get_params(ctx)
        arguments = [
            (_spelled(one), one.help) for one in given if isinstance(one, TyperArgument) and one.help
        ]
        options = [one.get_help_record(ctx) for one in given if isinstance(one, TyperOption)]
        for heading, rows in (("Arguments", arguments), ("Options", [*filter(None, options)])):
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)


def _spelled(argument: TyperArgument) -> str:
    name = (argument.metavar or str(argument.name).upper()) + "..." * (argument.nargs == -1)
    return name if argument.required else f"[{name}]"


def with_examples(name: str, own: str, of_group: str) -> str:
    """A command with no examples of its own shows those of its group that use it."""
    own = inspect.cleandoc(own)
    lines = [line for line in of_group.splitlines() if line.partition("workyard ")[2].split()[1:2] == [name]]
    lines = [line for line in lines if line.startswith(" ")]
    if "\b" in own or not lines:
        return own
    return "\n".join([own, "", "\b", f"Example{'s' * (len(lines) > 1)}:", *lines])
