"""Making an unpacked installation name its own folders where they will now lie.

A stored value changes if it is a path in one of them. What people, models and commands said stays as it was.
"""

import json
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from pydantic import JsonValue

from workyard.backups.layout import DATABASE, Manifest
from workyard.computer.snapshots.local import store_name
from workyard.policy.boundary import is_within
from workyard.words import SERVER

_SAID = {"text", "content", "title", "page", "instructions", "prompt", "diff", "old", "new", "opaque"}
_WORKSPACES_ELSEWHERE = f"SELECT id FROM workspaces WHERE computer != '{SERVER}'"
# Another computer can have a data folder at the same path, and that one has not moved.
_ELSEWHERE = {
    "computer": f"SELECT id FROM computers WHERE id != '{SERVER}'",
    "workspace": _WORKSPACES_ELSEWHERE,
    "conversation": f"SELECT id FROM conversations WHERE workspace IN ({_WORKSPACES_ELSEWHERE})",
}
_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'passages%'"


class Relocation:
    def __init__(self, manifest: Manifest, home: Path) -> None:
        places = {f"{manifest.home}/work": "work"} | {real: name for name, real in manifest.linked.items()}
        innermost_first = sorted(places.items(), reverse=True)
        self._moves = {old: new for old, name in innermost_first if (new := f"{home}/{name}") != old}
        self._spellings = {each for old in self._moves for each in _in_json(old)}

    def moved(self, path: str) -> str:
        for old, new in self._moves.items():
            if is_within(path, old):
                return new + path.removeprefix(old)
        return path

    def apply(self, unpacked: Path) -> None:
        if not self._moves:
            return
        with closing(sqlite3.connect(unpacked / DATABASE)) as db, db:
            db.create_function("moved_text", 1, lambda text: str(self._moved_value(text)))
            db.create_function("moved_json", 1, self._moved_json)
            snapshots = unpacked / "state/snapshots"
            for (root,) in db.execute("SELECT DISTINCT root FROM workspaces WHERE computer = ?", [SERVER]):
                with suppress(FileNotFoundError):
                    (snapshots / store_name(root)).rename(snapshots / store_name(self.moved(root)))
            for (table,) in db.execute(_TABLES).fetchall():
                _update(db, table)

    def _moved_json(self, stored: str) -> str:
        if not any(each in stored for each in self._spellings):
            return stored
        value = json.loads(stored)
        moved = self._moved_value(value)
        return stored if moved == value else json.dumps(moved, separators=(",", ":"))

    def _moved_value(self, value: JsonValue) -> JsonValue:
        match value:
            case str() if "\n" not in value:
                return self.moved(value)
            case list():
                return [*map(self._moved_value, value)]
            case dict():
                return {key: each if key in _SAID else self._moved_value(each) for key, each in value.items()}
        return value


def _in_json(path: str) -> list[str]:
    return [json.dumps(path, ensure_ascii=escaped)[:-1] for escaped in (True, False)]


def _update(db: sqlite3.Connection, table: str) -> None:
    columns = dict(db.execute("SELECT name, type FROM pragma_table_info(?)", [table]))
    here = "".join(
        f" AND coalesce({column}, '') NOT IN ({ids})"
        for column, ids in _ELSEWHERE.items()
        if column in columns
    )
    for name, kind in columns.items():
        if kind in ("JSON", "TEXT") and name not in _SAID:
            column = _quoted(name)
            moved = f"moved_{'json' if kind == 'JSON' or name == 'json' else 'text'}({column})"
            changes = f"CASE typeof({column}) WHEN 'text' THEN {column} != {moved} END"
            db.execute(f"UPDATE {_quoted(table)} SET {column} = {moved} WHERE {changes}{here}")


def _quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
