"""What a package adds to the screen. Paths start at the package's folder."""

from typing import Literal

from workyard.values import Value

Icon = Literal["box", "book", "calendar", "chart", "chat", "globe", "list", "table", "terminal", "wrench"]
Tab = Literal["changes", "actions"]


class PackageWidget(Value):
    name: str
    title: str
    file: str | None = None
    """Its HTML. Only Workyard's own have none, since the web app draws them."""
    bundle: bool = False
    """It may load the files in the folder of `file`, and below."""


class DockEntry(Value):
    widget: str
    """The one of the same package that it opens."""
    title: str
    icon: Icon = "box"


class PackageCard(Value):
    tool: str
    file: str
    """Its HTML."""
    bundle: bool = False
    """It may load the files in the folder of `file`, and below."""
    height: int | None = None
    """In CSS pixels."""
    tab: Tab = "actions"
    """Where Changes & Actions lists its calls."""
