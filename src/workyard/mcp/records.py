"""A server's row, who may use it, and how it is shown."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Literal

from sqlalchemy import Connection, Row, insert, select, update

from workyard.errors import Conflict, NotFound, WorkyardError
from workyard.instance.vault import unseal
from workyard.mcp.listing import ListedResource, Listing, McpTool
from workyard.mcp.spec import McpServerSpec
from workyard.mcp.tables import accounts, servers
from workyard.operations import Caller
from workyard.policy.effects import ServerPlace
from workyard.projects.roles import Member, memberships
from workyard.settings import Settings
from workyard.values import Value
from workyard.words import Feature

McpServerAction = Literal["use", "check", "sign_in", "switch", "set_secrets", "change", "remove"]


class Declaration(Value):
    """Where a package's server comes from."""

    package: str
    folder: str
    """The name of its unpacked copy, on the shelf of whichever machine starts its command."""
    feature: Feature | None = None
    digest: str
    on: bool = True
    """While its package is switched off, the server is kept out of sight."""


class McpServer(Value):
    id: str
    project: str
    name: str
    source: str
    """The name of the package that it counts as."""
    declared_by: str | None
    """The package whose manifest declares it, if one does."""
    place: ServerPlace
    address: str
    """Its command line or URL, with secrets masked."""
    secrets: list[str]
    """The names of its variables or headers. Their values are never returned."""
    enabled: bool
    health: Literal["unchecked", "ok", "sign_in", "failed"]
    """As last seen. `sign_in` is about the caller: each person signs in for themselves."""
    problem: str | None
    notes: list[str]
    """What was left out of its lists, and why."""
    stderr: str
    """The end of it, for those who manage packages."""
    checked_at: datetime | None
    signed_in: bool
    title: str | None
    version: str | None
    tools: list[McpTool]
    prompt_count: int
    resource_count: int
    can: list[McpServerAction]


@dataclass(frozen=True)
class Server:
    id: str
    project: str
    name: str
    place: ServerPlace
    address: str
    sealed_spec: str
    by_operator: bool
    search_path: str | None
    declaration: Declaration | None
    enabled: bool
    issuer: str | None
    row: Row[Any]

    @classmethod
    def of(cls, row: Row[Any]) -> "Server":
        declaration = row.declaration and Declaration.model_validate(row.declaration)
        named = row.id, row.project, row.name, row.place, row.address, row.sealed_spec
        return cls(*named, row.by_operator, row.search_path, declaration, row.enabled, row.issuer, row)

    @property
    def source(self) -> str:
        return f"mcp:{self.name}"

    @cached_property
    def listing(self) -> Listing:
        return Listing.model_validate(self.row.listing or {})

    def spec(self, settings: Settings) -> McpServerSpec:
        try:
            return McpServerSpec.model_validate_json(unseal(settings.state, self.sealed_spec))
        except WorkyardError:
            raise WorkyardError(
                f"The settings of {self.name} cannot be decrypted. Enter them again."
            ) from None


def actions(member: Member, server: Server) -> list[McpServerAction]:
    declared = server.declaration
    if declared and (not declared.on or (declared.feature and not member.has(declared.feature))):
        return []
    uses, manages = member.has("chat") and server.enabled, member.has("manage_packages")
    owns = manages and (member.operator or not server.by_operator)
    allowed: dict[McpServerAction, bool] = {
        "use": uses,
        "check": manages and server.enabled,
        "sign_in": uses and server.row.wants_sign_in,
        "switch": owns or (manages and server.enabled),
        "set_secrets": owns,
        "change": owns and not server.declaration,
        "remove": manages and not server.declaration,
    }
    return [action for action, may in allowed.items() if may]


def offered(db: Connection, member: Member, server: Server) -> list[McpServerAction]:
    """With `sign_in` for whoever is signed in, since they may sign out whatever has been switched off."""
    allowed = actions(member, server)
    leaving = "sign_in" not in allowed and _is_signed_in(db, server.id, member.person)
    return [*allowed, "sign_in"] if leaving else allowed


def stored_server(db: Connection, server: str) -> Server | None:
    row = db.execute(select(servers).filter_by(id=server)).first()
    return Server.of(row) if row else None


def servers_in(db: Connection, project: str) -> list[Server]:
    return [*map(Server.of, db.execute(select(servers).filter_by(project=project).order_by(servers.c.name)))]


def find_server(
    db: Connection, caller: Caller, server: str, action: McpServerAction | Literal["sign_out"]
) -> Server:
    found = stored_server(db, server)
    member = memberships(db, caller.person).get(found.project) if found else None
    if found and member and (shown := offered(db, member, found)):
        if action in (allowed := actions(member, found)) or (action == "sign_out" and "sign_in" in shown):
            return found
        if action in ("check", "sign_in", "sign_out") and not found.enabled:
            raise Conflict(f"{found.name} is switched off.")
        if action in ("sign_in", "sign_out") and "use" in allowed:
            raise Conflict(f"{found.name} has not asked for a sign-in, so nobody is signed in to it.")
    raise NotFound("There is no such MCP server, or you may not do this with it.")


def _is_signed_in(db: Connection, server: str, person: str) -> bool:
    return bool(db.scalar(select(accounts.c.signed_in).filter_by(server=server, person=person)))


def account_of(db: Connection, server: str, person: str) -> Row[Any] | None:
    return db.execute(select(accounts).filter_by(server=server, person=person)).first()


def note_account(db: Connection, server: str, person: str, values: Mapping[str, object]) -> None:
    if not db.execute(update(accounts).filter_by(server=server, person=person).values(values)).rowcount:
        db.execute(
            insert(accounts).values({"server": server, "person": person, "signed_in": False, **values})
        )


def resources_of(db: Connection, server: Server, person: str) -> list[ListedResource]:
    account = account_of(db, server.id, person)
    own = account.resources if account and account.signed_in else None
    return [*map(ListedResource.model_validate, own)] if own else [*server.listing.resources]


def shown(db: Connection, settings: Settings, caller: Caller, server: str) -> McpServer:
    found = stored_server(db, server)
    member = memberships(db, caller.person).get(found.project) if found else None
    if not (found and member):
        raise NotFound("The MCP server has been removed.")
    row, listing, problem = found.row, found.listing, found.row.problem
    signed_in, manages = _is_signed_in(db, server, caller.person), member.has("manage_packages")
    try:
        spec = found.spec(settings)
        secrets = [*spec.env, *spec.headers]
    except WorkyardError as error:
        secrets, problem = [], str(error)
    health: Literal["unchecked", "ok", "sign_in", "failed"] = "ok" if row.checked_at else "unchecked"
    if problem:
        health = "failed"
    elif row.wants_sign_in and not signed_in:
        health = "sign_in"
    return McpServer(
        id=found.id,
        project=found.project,
        name=found.name,
        source=found.source,
        declared_by=found.declaration.package if found.declaration else None,
        place=found.place,
        address=found.address,
        secrets=secrets,
        enabled=found.enabled,
        health=health,
        problem=problem,
        notes=list(listing.notes),
        stderr=row.stderr if manages else "",
        checked_at=row.checked_at,
        signed_in=signed_in,
        title=listing.title,
        version=listing.version,
        tools=[McpTool.model_validate(tool.model_dump()) for tool in listing.tools],
        prompt_count=len(listing.prompts),
        resource_count=len(resources_of(db, found, caller.person)),
        can=offered(db, member, found),
    )
