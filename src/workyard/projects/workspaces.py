"""The folders that a project has worked in."""

from pathlib import Path

from pydantic import JsonValue
from sqlalchemy import Connection, insert, select, update

from workyard.errors import InvalidInput
from workyard.projects.tables import workspaces
from workyard.store.schema import new_id


def real_folder(path: str | Path) -> str:
    folder = Path(path).expanduser()
    if not folder.is_dir():
        raise InvalidInput(f"{path} is not a folder." if folder.exists() else f"There is no folder {path}.")
    return str(folder.resolve())


def workspace_at(db: Connection, project: str, root: str) -> str:
    """Its id. It is recorded now if it is new."""
    found: str | None = db.scalar(select(workspaces.c.id).filter_by(project=project, root=root))
    if found is None:
        found = new_id("w")
        db.execute(insert(workspaces).values(id=found, project=project, root=root, defaults={}))
    return found


def defaults_at(db: Connection, project: str, root: str) -> dict[str, JsonValue]:
    """They are kept here and never in the folder, where an agent could edit them."""
    return db.scalar(select(workspaces.c.defaults).filter_by(project=project, root=root)) or {}


def save_defaults(db: Connection, project: str, root: str, defaults: dict[str, JsonValue]) -> None:
    db.execute(update(workspaces).filter_by(id=workspace_at(db, project, root)).values(defaults=defaults))
