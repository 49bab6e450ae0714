"""The `Snapshots` of a folder on this machine."""

import asyncio
import hashlib
import os
import sqlite3
import zlib
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from datetime import datetime
from functools import cached_property
from math import inf
from pathlib import Path
from threading import Event, Lock
from typing import TypeVar

from workyard.computer.descriptors import open_folder, printable
from workyard.computer.placing import swap
from workyard.computer.snapshots import locking
from workyard.computer.snapshots.changes import comparison_of, effect_of, summarise
from workyard.computer.snapshots.coverage import MARKERS
from workyard.computer.snapshots.recording import Site, graft, record_paths, rewind
from workyard.computer.snapshots.reverting import revert
from workyard.computer.snapshots.store import Store
from workyard.computer.snapshots.walk import PastLimits, record_workspace
from workyard.computer.snapshotting import Altered, Comparison, Reversal, Stored
from workyard.computer.threads import run_to_end
from workyard.computer.versions import Version
from workyard.errors import Conflict, InvalidInput, WorkyardError
from workyard.policy.boundary import Boundary, is_within
from workyard.values.changes import Changes, Span

T = TypeVar("T")


def store_name(root: str) -> str:
    return f"{hashlib.sha256(os.fsencode(root)).hexdigest()[:32]}.sqlite"


class LocalSnapshots:
    def __init__(self, boundary: Boundary, store: Path) -> None:
        """`store` is a private folder that all workspaces share. Each has a database and a lock in it."""
        self._boundary = boundary
        self._database = store / store_name(boundary.root)
        self._store: Store | None = None
        self._in_use = Lock()

    @asynccontextmanager
    async def exclusive(self, patience: float = inf) -> AsyncIterator[None]:
        with self._explained():
            self._database.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = await locking.acquire(self._database.with_suffix(".lock"), patience, self._is_writable)
        touching = asyncio.create_task(locking.keep_touching(lock))
        try:
            yield
        finally:
            touching.cancel()
            os.close(lock)

    async def take(self, only: str | None = None) -> str:
        def work(site: Site) -> str:
            with site.store.transaction():
                if only is None:
                    return site.store.put_snapshot(record_workspace(site))
                if os.path.basename(only) in MARKERS:
                    with suppress(PastLimits):
                        record_workspace(site)  # What is covered before the edit stays covered after it.
                return site.store.put_snapshot(record_paths(site, [self._relative(only)]))

        return await self._on_site(work)

    async def retake(self, before: str, until: datetime | None = None, only: Sequence[str] = ()) -> str:
        def work(site: Site) -> str:
            store = site.store
            with store.transaction():
                old = store.snapshot(before)
                new = record_workspace(site, old) if old.only is None else record_paths(site, old.only)
                if only:
                    tree = graft(
                        store, store.tree(old.tree), store.tree(new.tree), [*map(self._relative, only)]
                    )
                    new = new._replace(tree=store.put_tree(tree))
                if until:
                    until_ns = int(until.timestamp() * 1e9)
                    tree = rewind(store, site.root, store.tree(old.tree), store.tree(new.tree), until_ns)
                    new = new._replace(tree=store.put_tree(tree))
                return store.put_snapshot(new)

        return await self._on_site(work)

    async def changes(self, spans: Sequence[Span], *, diffs: bool) -> Changes:
        def work() -> Changes:
            with self._opened() as store, store.transaction():
                return summarise(store, effect_of(store, spans), diffs=diffs)

        return await run_to_end(work) if spans else Changes()

    async def revert(self, spans: Sequence[Span], *, apply: bool, skip_conflicts: bool = False) -> Reversal:
        return await self._on_site(
            lambda site: revert(site, spans, apply=apply, skip_conflicts=skip_conflicts)
        )

    async def compare(self, span: Span) -> Comparison:
        def work() -> Comparison:
            with self._opened() as store, store.transaction():
                return comparison_of(effect_of(store, [span]))

        return await run_to_end(work)

    async def versions(self, wanted: Sequence[Stored | None]) -> list[Version | None]:
        def work() -> list[Version | None]:
            with self._opened() as store, store.transaction():
                return [Version(one.mode, store.get(one.ref)) if one else None for one in wanted]

        return await run_to_end(work)

    async def swap(self, file: Altered, expected: Version | None, wanted: Version | None) -> None:
        if not await asyncio.to_thread(os.path.isdir, self._boundary.root):
            raise Conflict(f"The folder {printable(self._boundary.root)} is no longer there.")
        await self._on_site(lambda site: swap(site.root, file.path, expected, wanted, file.home))

    async def collect(self, keep: Sequence[str]) -> int:
        def work() -> int:
            if not self._database.exists():
                return 0
            with self._opened() as store:
                return store.collect(keep)

        return await run_to_end(work)

    async def discard(self) -> None:
        await self.close()
        for suffix in (".sqlite-wal", ".sqlite-shm", ".sqlite", ".lock"):
            await asyncio.to_thread(self._database.with_suffix(suffix).unlink, missing_ok=True)

    async def close(self) -> None:
        def work() -> None:
            with self._in_use:
                if self._store:
                    self._store.close()
                    self._store = None

        await run_to_end(work)

    async def _on_site(self, work: Callable[[Site], T]) -> T:
        cancelled = Event()

        def run() -> T:
            with self._opened() as store, open_folder(self._boundary.root) as root:
                return work(Site(store, root, self._hidden, cancelled))

        return await run_to_end(run, cancelled)

    @contextmanager
    def _opened(self) -> Iterator[Store]:
        with self._in_use, self._explained():
            self._store = self._store or Store(self._database)
            yield self._store

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise WorkyardError(f"Snapshots of {printable(self._boundary.root)} failed: {error}.") from error
        except (sqlite3.Error, zlib.error) as error:
            raise WorkyardError(f"The snapshots in {self._database} cannot be used: {error}.") from error

    def _is_writable(self) -> bool:
        """A process that froze in the middle of a snapshot must be waited for."""
        with suppress(sqlite3.Error), closing(sqlite3.connect(self._database, timeout=0)) as db:
            db.execute("BEGIN IMMEDIATE")
            return True
        return False

    @cached_property
    def _hidden(self) -> frozenset[str]:
        root = self._boundary.root
        paths = [zone.path for zone in self._boundary.zones if zone.mode == "hidden"]
        paths += [self._boundary.scratch, os.path.realpath(self._database.parent)]
        return frozenset(self._relative(path) for path in paths if path != root and is_within(path, root))

    def _relative(self, path: str) -> str:
        if path != os.path.normpath(path) or not is_within(path, self._boundary.root):
            raise InvalidInput(f"{printable(path)} is outside the workspace, so no snapshot can cover it.")
        return path.removeprefix(self._boundary.root).lstrip("/")
