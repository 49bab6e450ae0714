"""The packages that people have added. Each is a copy in the database, which no agent can edit."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, or_, select

from workyard.errors import InvalidInput, NotFound
from workyard.packages.building import Built, build, skill_files
from workyard.packages.tables import package_files, packages
from workyard.projects.fields import is_plain_line
from workyard.store.database import Database
from workyard.tools.tool import Package
from workyard.values import Value
from workyard.words import Trust

_IN_PROJECT = (
    select(packages)
    .where(or_(packages.c.project == bindparam("project"), packages.c.project.is_(None)))
    .order_by(packages.c.created_at, packages.c.id)
)
MAX_CACHED = 500


class PackageOrigin(Value):
    """The folder that it is reloaded from."""

    workspace: str | None = None
    path: str
    """From the root of that workspace or, with none, of the operator's machine."""


class Copies:
    """A source of the catalog."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._built: dict[tuple[str, str], Package] = {}

    def __call__(self, db: Connection, project: str) -> list[Package]:
        found = ((row, self._package(db, row)) for row in rows_in(db, project))
        noted = ((row, replace(each, problem=row.problem) if row.problem else each) for row, each in found)
        return [package if row.enabled else package.idle() for row, package in noted]

    def _package(self, db: Connection, row: Row[Any]) -> Package:
        if (package := self._built.get((row.id, row.revision))) is None:
            if len(self._built) > MAX_CACHED:
                self._built.clear()
            package = build_copy(db, row).package
            paths = sorted(db.scalars(select(package_files.c.path).filter_by(package=row.id)))
            package = self._built[row.id, row.revision] = replace(
                package,
                read=partial(self._read, row.id),
                revision=row.revision,
                skill_files=skill_files(package, paths),
            )
        return package

    async def _read(self, package: str, path: str) -> bytes:
        found = (
            await self._database.read(lambda db: _content(db, package, path)) if is_plain_line(path) else None
        )
        if found is None:
            raise NotFound("The package has no such file.")
        return found


def build_copy(db: Connection, row: Row[Any]) -> Built:
    try:
        return build(partial(_content, db, row.id), trust_of(row))
    except InvalidInput as error:
        return Built(
            Package(row.name, (), trust=trust_of(row), requires=row.requires, problem=str(error)), {}
        )


def rows_in(db: Connection, project: str) -> Sequence[Row[Any]]:
    return db.execute(_IN_PROJECT, {"project": project}).all()


def trust_of(row: Row[Any]) -> Trust:
    return "project" if row.project else "installed"


def revision_of(files: Mapping[str, bytes]) -> str:
    digests = sorted(f"{hashlib.sha256(content).hexdigest()} {path}" for path, content in files.items())
    return hashlib.sha256("\n".join(digests).encode()).hexdigest()[:16]


def store_files(db: Connection, package: str, files: Mapping[str, bytes]) -> None:
    db.execute(delete(package_files).filter_by(package=package))
    rows = [{"package": package, "path": path, "content": content} for path, content in files.items()]
    db.execute(insert(package_files), rows)


def files_of(db: Connection, package: str) -> dict[str, bytes]:
    query = select(package_files).filter_by(package=package).order_by(package_files.c.path)
    return {row.path: row.content for row in db.execute(query)}


def _content(db: Connection, package: str, path: str) -> bytes | None:
    content: bytes | None = db.scalar(select(package_files.c.content).filter_by(package=package, path=path))
    return content
