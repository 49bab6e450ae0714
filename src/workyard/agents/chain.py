"""The stored layers of grants. A scope is named by its id, and the instance by that word."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select

from workyard.agents.roster import permissions_of
from workyard.agents.tables import grants
from workyard.errors import Conflict
from workyard.policy.grants import Layer, Standing, standing
from workyard.projects.tables import projects
from workyard.tools.tool import Tool
from workyard.words import Permission, Scope

INSTANCE = "instance"
SCOPES: tuple[Scope, ...] = ("instance", "organization", "project", "agent")

_ORGANIZATION = select(projects.c.organization).where(projects.c.id == bindparam("project"))
_LAYERS = select(grants).where(grants.c.holder.in_(bindparam("holders", expanding=True)))


@dataclass(frozen=True)
class Footing:
    """All that is stored about which tools an agent is granted."""

    chain: list[Layer]
    held: tuple[Permission, ...]

    def standing(self, tool: Tool, run_lacks: Sequence[str] = ()) -> Standing:
        return standing(tool.name, tool.permissions, self.chain, self.held, run_lacks)


def footing_of(db: Connection, project: str, agent: str) -> Footing:
    held = tuple(permission for permission, on in permissions_of(db, agent).items() if on)
    return Footing(chain_of(db, [*holders_above(db, project), agent]), held)


def own_layer(db: Connection, agent: str) -> Layer:
    return _layer("agent", db.execute(_LAYERS, {"holders": [agent]}).first())


def holders_above(db: Connection, project: str) -> list[str]:
    return [INSTANCE, db.scalars(_ORGANIZATION, {"project": project}).one(), project]


def chain_of(db: Connection, holders: Sequence[str]) -> list[Layer]:
    """`holders` run from the instance down."""
    rows = {row.holder: row for row in db.execute(_LAYERS, {"holders": holders})}
    return [_layer(scope, rows.get(holder)) for scope, holder in zip(SCOPES, holders, strict=False)]


def version_of(db: Connection, holder: str) -> int:
    return db.scalar(select(grants.c.version).filter_by(holder=holder)) or 0


def store_layer(db: Connection, holder: str, layer: Layer, version: int) -> None:
    """`version` is that of what its editor saw."""
    if version != version_of(db, holder):
        raise Conflict("Someone else has changed these grants meanwhile. Look at them again, and then save.")
    db.execute(delete(grants).filter_by(holder=holder))
    agent = holder if layer.scope == "agent" else None
    lists = {"allow": layer.allow, "deny": layer.deny}
    db.execute(insert(grants).values(holder=holder, agent=agent, version=version + 1, **lists))


def _layer(scope: Scope, row: Row[Any] | None) -> Layer:
    if row is None:
        return Layer(scope)
    return Layer(scope, None if row.allow is None else tuple(row.allow), tuple(row.deny))
