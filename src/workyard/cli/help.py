"""What `--help` shows beyond Typer's own."""

import inspect
from collections import defaultdict
from typing import Any

from typer.core import TyperGroup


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


def with_examples(name: str, own: str, of_group: str) -> str:
    """A command with no examples of its own shows those of its group that use it."""
    own = inspect.cleandoc(own)
    lines = [line for line in of_group.splitlines() if line.partition("workyard ")[2].split()[1:2] == [name]]
    lines = [line for line in lines if line.startswith(" ")]
    if "\b" in own or not lines:
        return own
    return "\n".join([own, "", "\b", f"Example{'s' * (len(lines) > 1)}:", *lines])
