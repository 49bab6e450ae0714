"""One workspace's SQLite file: objects named by their SHA-256, and what the last walk saw."""

import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from workyard.computer.snapshots.entries import Entry, Kind, Snapshot, Tree, is_folder
from workyard.errors import NotFound, WorkyardError

FORMAT = 1
PART_BYTES = 1 << 20
"""Objects are compressed and stored in parts, so that a large one is in memory only once."""

_SCHEMA = f"""
    PRAGMA auto_vacuum = FULL;
    PRAGMA journal_mode = WAL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS objects (id TEXT, part INTEGER, data BLOB NOT NULL, PRIMARY KEY (id, part));
    CREATE TABLE IF NOT EXISTS sightings (path BLOB PRIMARY KEY, tree TEXT NOT NULL, stamps TEXT NOT NULL);
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""
_KINDS = {kind.value: kind for kind in Kind}

Stamps = dict[str, int | str | None]


class Sighting(NamedTuple):
    """A folder as a walk saw it. While the stamps of its entries are the same, so is its tree."""

    tree: str
    stamps: Stamps


class Store:
    """Whatever an object refers to is stored too: objects come and go only in whole transactions."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._db = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        self.tree = lru_cache(maxsize=32)(self._read_tree)
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        self._db.executescript(
            "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8000000; PRAGMA temp_store = FILE"
        )
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version == 0:
            self._db.executescript(_SCHEMA)
        elif version != FORMAT:
            raise WorkyardError(
                f"The snapshots in {self._path} come from a newer Workyard. Upgrade this one."
            )

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """One that writes nothing touches no disk. The workspace's lock keeps writers apart."""
        self._db.execute("BEGIN")
        try:
            with self._db:
                yield
        finally:
            self.tree.cache_clear()

    def has(self, ref: str) -> bool:
        return self._db.execute("SELECT 1 FROM objects WHERE id = ?", (ref,)).fetchone() is not None

    def put(self, content: bytes) -> str:
        ref = hashlib.sha256(content).hexdigest()
        if not self.has(ref):
            for part, start in enumerate(range(0, len(content) or 1, PART_BYTES)):
                data = _compressed(content[start : start + PART_BYTES])
                self._db.execute("INSERT INTO objects VALUES (?, ?, ?)", (ref, part, data))
        return ref

    def get(self, ref: str) -> bytes:
        rows = self._db.execute("SELECT data FROM objects WHERE id = ? ORDER BY part", (ref,))
        parts = [zlib.decompress(data) for (data,) in rows]
        if not parts:
            raise NotFound("The snapshots of that change are no longer kept.")
        return b"".join(parts)

    def put_tree(self, tree: Tree) -> str:
        return self.put(_encode(tree))

    def _read_tree(self, ref: str) -> Tree:
        entries = json.loads(self.get(ref)).items()
        return {name: Entry(_KINDS[kind], mode, child) for name, (kind, mode, child) in entries}

    def children(self, entry: Entry | None) -> Tree:
        return self.tree(entry.ref) if entry and is_folder(entry) else {}

    def find(self, tree: str, path: str) -> Entry | None:
        entry: Entry | None = Entry(Kind.FOLDER, ref=tree)
        for name in path.split("/"):
            entry = self.children(entry).get(name)
        return entry

    def put_snapshot(self, snapshot: Snapshot) -> str:
        return self.put(_encode(snapshot._asdict()))

    def snapshot(self, ref: str) -> Snapshot:
        fields = json.loads(self.get(ref))
        skipped = {path: _KINDS[kind] for path, kind in fields["skipped"].items()}
        return Snapshot(fields["tree"], fields["only"], skipped, fields["hooks"])

    def sighting(self, path: str) -> Sighting | None:
        query = "SELECT tree, stamps FROM sightings WHERE path = ?"
        row = self._db.execute(query, (os.fsencode(path),)).fetchone()
        return Sighting(row[0], json.loads(row[1])) if row else None

    def put_sightings(self, sightings: dict[str, Sighting]) -> None:
        rows = ((os.fsencode(path), tree, json.dumps(stamps)) for path, (tree, stamps) in sightings.items())
        self._db.executemany("REPLACE INTO sightings VALUES (?, ?, ?)", rows)

    def collect(self, keep: Iterable[str]) -> int:
        """Drop all but what these snapshots need, and return the bytes that the file shrank by."""
        size = self._size()
        with self.transaction():
            self._db.execute("CREATE TEMP TABLE needed (id TEXT PRIMARY KEY) WITHOUT ROWID")
            needed = ((ref,) for ref in self._reachable(keep))
            self._db.executemany("INSERT OR IGNORE INTO needed VALUES (?)", needed)
            self._db.execute("DELETE FROM objects WHERE id NOT IN needed")
            self._db.execute("DELETE FROM sightings")
            self._db.execute("DROP TABLE needed")
        self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return max(size - self._size(), 0)

    def _reachable(self, snapshots: Iterable[str]) -> Iterator[str]:
        kept = [ref for ref in snapshots if self.has(ref)]
        yield from kept
        seen = {self.snapshot(ref).tree for ref in kept}
        trees = list(seen)
        while trees:
            yield (tree := trees.pop())
            for entry in self._read_tree(tree).values():
                if entry.kind in (Kind.FILE, Kind.LINK):
                    yield entry.ref
                elif is_folder(entry) and entry.ref not in seen:
                    seen.add(entry.ref)
                    trees.append(entry.ref)

    def _size(self) -> int:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return int(self._db.execute(query).fetchone()[0])


def _compressed(part: bytes) -> bytes:
    """With tables no larger than it needs: for a small file, the usual ones are most of the work."""
    window = min(max(len(part).bit_length(), 9), zlib.MAX_WBITS)
    compressor = zlib.compressobj(level=1, wbits=window, memLevel=window - 7)
    return compressor.compress(part) + compressor.flush()


def _encode(value: object) -> bytes:
    """As ASCII, in which names that are not UTF-8 keep their escapes."""
    return json.dumps(value, sort_keys=True, separators=(",", ":")).encode()
