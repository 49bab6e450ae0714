"""What a project's packages add to a person's screen."""

from sqlalchemy import Connection

from workyard.cards.pages import PagePass, scope_of
from workyard.conversations.equipping.equipment import packages_for
from workyard.conversations.runtime import Runtime
from workyard.mcp.records import Server, servers_in
from workyard.operations import Caller, operation
from workyard.projects.roles import member_of
from workyard.tools.tool import Package
from workyard.tools.widgets import DockEntry, PackageCard, PackageWidget, Tab
from workyard.values import Value

DEFAULT_HEIGHT = 200


class OfferedWidget(Value):
    id: str
    """`PACKAGE/NAME` or, for one that the web app draws itself, its name."""
    title: str
    package_title: str
    url: str | None
    """Of its page, for a frame. It lasts some hours."""
    dock: tuple[DockEntry, ...]


class OfferedCard(Value):
    package: str
    package_title: str
    tool: str
    sources: tuple[str, ...]
    """Its package, and that package's MCP servers. For a call of any other source it gets a placeholder."""
    url: str
    """Of its page, for a frame. It lasts some hours."""
    height: int
    tab: Tab


class WidgetsAndCards(Value):
    """Those of the most trusted packages come first."""

    widgets: list[OfferedWidget]
    cards: list[OfferedCard]


@operation("GET", "/projects/{project}/widgets-and-cards")
async def get_widgets_and_cards(runtime: Runtime, caller: Caller, project: str) -> WidgetsAndCards:
    """The widgets, dock entries and cards of the packages that the caller may see."""

    def look_up(db: Connection) -> tuple[list[Package], list[Server]]:
        member = member_of(db, caller, project)
        return packages_for(runtime.catalog(db, project), member), servers_in(db, project)

    def url(package: Package, page: PackageCard | PackageWidget) -> str:
        allowed = PagePass(
            person=caller.person,
            credential=caller.credential,
            project=project,
            package=package.name,
            within=scope_of(page) or "",
        )
        return allowed.url(page.file or "", package.revision)

    packages, servers = await runtime.database.read(look_up)
    widgets = [
        OfferedWidget(
            id=f"{package.name}/{widget.name}" if widget.file else widget.name,
            title=widget.title,
            package_title=package.label,
            url=url(package, widget) if widget.file else None,
            dock=tuple(entry for entry in package.dock if entry.widget == widget.name),
        )
        for package in packages
        for widget in package.widgets
    ]
    cards = [
        OfferedCard(
            package=package.name,
            package_title=package.label,
            tool=card.tool,
            sources=(package.name, *(each.source for each in servers if _declares(package, each))),
            url=url(package, card),
            height=card.height or DEFAULT_HEIGHT,
            tab=card.tab,
        )
        for package in packages
        for card in package.cards
    ]
    return WidgetsAndCards(widgets=widgets, cards=cards)


def _declares(package: Package, server: Server) -> bool:
    return server.declaration is not None and server.declaration.package == package.name
