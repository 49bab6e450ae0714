"""The servers that packages' manifests declare. Each gets a row, for its lists, health and sign-ins."""

import asyncio
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, delete, insert, update

from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput
from workyard.mcp.configs import filled
from workyard.mcp.pool import pool_of
from workyard.mcp.records import Declaration, Server, servers_in
from workyard.mcp.servers import columns_of, forget
from workyard.mcp.spec import McpServerSpec
from workyard.mcp.tables import servers
from workyard.store.schema import new_id
from workyard.words import Feature


@dataclass(frozen=True)
class Declared:
    package: str
    name: str
    """Its key in the manifest."""
    spec: McpServerSpec
    folder: str
    """The name of the package's unpacked copy, where its command starts."""
    installed: bool
    """By the operator. Otherwise its command runs only in the sandbox, and its URL must be public."""
    feature: Feature | None = None
    version: str = ""
    """Anything that changes when the package's files do."""
    on: bool = True

    @property
    def full_name(self) -> str:
        """No server that a person adds can have it."""
        return f"{self.package}:{self.name}"

    @property
    def declaration(self) -> Declaration:
        made_of = f"{self.spec.model_dump_json()} {self.installed} {self.version}"
        digest = hashlib.sha256(made_of.encode()).hexdigest()
        return Declaration(
            package=self.package, folder=self.folder, feature=self.feature, digest=digest, on=self.on
        )


def declare(
    db: Connection, runtime: Runtime, project: str, package: str, declared: Sequence[Declared]
) -> list[str]:
    """Make a package's servers exactly these. `restart` those that it returns, once that is committed."""
    old = {
        server.name: server
        for server in servers_in(db, project)
        if server.declaration and server.declaration.package == package
    }
    touched = [server.id for server in old.values()]
    for each in declared:
        if server := old.pop(each.full_name, None):
            db.execute(update(servers).filter_by(id=server.id).values(_changes(db, runtime, server, each)))
        else:
            touched.append(new_id("m"))
            named = {"id": touched[-1], "project": project, "name": each.full_name}
            db.execute(insert(servers).values(named | _columns(runtime, each)))
    for server in old.values():
        forget(db, server)
        db.execute(delete(servers).filter_by(id=server.id))
    return touched


async def restart(runtime: Runtime, touched: Sequence[str], person: str) -> None:
    async def one(server: str) -> None:
        await pool_of(runtime).end(server)
        await pool_of(runtime).check(server, person)

    await asyncio.gather(*map(one, touched))


def _changes(db: Connection, runtime: Runtime, server: Server, new: Declared) -> dict[str, object]:
    """It keeps its secrets and sign-ins only if it is the same program, with no variable to fill in anew."""
    same = server.declaration and server.declaration.digest == new.declaration.digest
    if same and _filled(runtime, new) == (new.spec, None):
        return _state(new, None)
    forget(db, server)
    return _columns(runtime, new)


def _columns(runtime: Runtime, new: Declared) -> dict[str, object]:
    spec, problem = _filled(runtime, new)
    return columns_of(runtime.settings, spec, by_operator=new.installed) | _state(new, problem)


def _state(new: Declared, problem: str | None) -> dict[str, object]:
    return {
        "declaration": new.declaration.model_dump(),
        "digest": new_id("v"),
        "problem": problem if new.on else None,
        "enabled": new.on and not problem,
    }


def _filled(runtime: Runtime, new: Declared) -> tuple[McpServerSpec, str | None]:
    variables = runtime.environ if new.installed else {}
    try:
        return filled(new.spec.model_dump(exclude_defaults=True), variables), None
    except InvalidInput as error:
        return new.spec, str(error)
