"""Recording a whole workspace at the cost of one `lstat` a file, reading only those that changed."""

import os
import stat
import time
from concurrent.futures import CancelledError

from workyard.computer.descriptors import open_folder, status_of
from workyard.computer.snapshots import coverage
from workyard.computer.snapshots.coverage import MAX_DEPTH, MAX_FILE_BYTES, Rules
from workyard.computer.snapshots.entries import Entry, Kind, Snapshot, Tree, is_folder, join, split
from workyard.computer.snapshots.hooks import hooks_in
from workyard.computer.snapshots.recording import GONE, Site, record_leaf
from workyard.computer.snapshots.store import Sighting, Stamps
from workyard.errors import WorkyardError

# A file's times move in ticks, so it can change twice and show it once. Its stamp is trusted only if
# the tick was over before the walk began. Some file systems count in whole seconds, even in twos.
_TICK_NS = 50_000_000
_COARSE_TICK_NS = 3_000_000_000

# Effort is counted in files looked at closely, with one more for so many bytes read.
_BYTES_PER_EFFORT = 20_000
_EFFORT_WORTH_SAVING = 100
_EFFORT_WORTH_A_SURVEY = 3_000


class PastLimits(WorkyardError):
    def __init__(self) -> None:
        super().__init__(
            f"This workspace is too large to snapshot: the limit is {coverage.MAX_FILES:,} files and "
            f"{coverage.MAX_TOTAL_BYTES // 10**9} GB. Work in a smaller folder, or name its big folders in "
            ".gitignore and run `workyard clean`."
        )


def record_workspace(site: Site, before: Snapshot | None = None) -> Snapshot:
    """A folder that was covered stays covered, and with `before`, one that it skipped stays skipped.

    So no edit to a `.gitignore` makes files seem to come or go, or hides their deletion.
    """
    if before is None:
        latest = site.store.sighting("")
        return _Recorder(site, Snapshot(latest.tree, None, {}, {}) if latest else None).record()
    try:
        return _Recorder(site, before).record()
    except PastLimits:
        # The call has happened, and what it did to the folders that were there must still be undoable.
        return _Recorder(site, before, new_folders=False).record()


def _stamp(folder: int, names: list[str]) -> tuple[Stamps, dict[str, int], int]:
    """The hot loop: a stamp for each leaf, the mode of each subfolder, and the bytes that count."""
    stamps: Stamps = {}
    folders = {}
    total = 0
    for name in names:
        if name == ".git":
            continue
        try:
            status = os.lstat(name, dir_fd=folder)
        except FileNotFoundError:
            continue
        mode, size = status.st_mode, status.st_size
        if stat.S_ISDIR(mode):
            folders[name] = stat.S_IMODE(mode)
        else:
            # Tuples of integers hash alike in every process. No program can set the change time.
            stamps[name] = hash((status.st_ino, mode, size, status.st_mtime_ns, status.st_ctime_ns))
            total += size if size <= MAX_FILE_BYTES else 0
    return stamps, folders, total


class _Survey:
    """Decides which folders to enter and holds the workspace to its limits. It stores no content."""

    def __init__(self, site: Site, earlier: Snapshot | None, *, new_folders: bool = True) -> None:
        self._site = site
        self._earlier = earlier
        self._new_folders = new_folders
        self._holds_hidden = {split(path)[0] for path in site.hidden}
        self._skipped: dict[str, Kind] = {}
        self._hooks: dict[str, str] = {}
        self._files = self._bytes = 0

    def run(self) -> str:
        return self._enter(self._site.root, "", os.listdir(self._site.root), ())

    def _enter(self, folder: int, path: str, names: list[str], rules: Rules) -> str:
        self._files += len(names)
        self._check()
        if path in self._holds_hidden:
            names = [name for name in names if join(path, name) not in self._site.hidden]
        if ".git" in names:
            self._hooks |= {join(path, name): mark for name, mark in hooks_in(folder)}
        stamps, folders, size = _stamp(folder, names)
        self._bytes += size
        self._check()

        if folders and ".gitignore" in stamps:
            rules = coverage.with_gitignore(rules, folder, path)
        subtrees = {
            name: entry
            for name, mode in folders.items()
            if (entry := self._subfolder(folder, join(path, name), mode, rules))
        }
        return self._tree(folder, path, stamps, subtrees)

    def _subfolder(self, parent: int, path: str, mode: int, rules: Rules) -> Entry | None:
        try:
            with open_folder(split(path)[1], parent) as folder:
                names = os.listdir(folder)
                kind = self._classify(folder, path, names, rules)
                if kind == Kind.FOLDER:
                    return Entry(kind, mode, self._enter(folder, path, names, rules))
                self._skipped[path] = kind
                if kind == Kind.CACHE:
                    return Entry(kind)
                return Entry(kind, mode, coverage.glance(folder, path, self._site.hidden))
        except OSError as error:
            return None if error.errno in GONE else Entry(Kind.SEALED, mode)

    def _classify(self, folder: int, path: str, names: list[str], rules: Rules) -> Kind:
        if self._earlier and path in self._earlier.skipped:
            return self._earlier.skipped[path]
        if path.count("/") >= MAX_DEPTH:
            return Kind.SEALED
        kind = coverage.classify(folder, path, names, rules)
        if kind == Kind.FOLDER and not self._new_folders:
            kind = Kind.EXCESS
        if (
            kind != Kind.FOLDER
            and self._earlier
            and is_folder(self._site.store.find(self._earlier.tree, path))
        ):
            return Kind.FOLDER
        return kind

    def _tree(self, folder: int, path: str, stamps: Stamps, subtrees: Tree) -> str:
        return ""

    def _check(self) -> None:
        if self._site.cancelled.is_set():
            raise CancelledError
        if self._files > coverage.MAX_FILES or self._bytes > coverage.MAX_TOTAL_BYTES:
            raise PastLimits


class _Recorder(_Survey):
    def __init__(self, site: Site, earlier: Snapshot | None, *, new_folders: bool = True) -> None:
        super().__init__(site, earlier, new_folders=new_folders)
        self._began_ns = time.time_ns()
        self._sightings: dict[str, Sighting] = {}
        self._changed = self._surveyed = False
        self._effort = 0

    def record(self) -> Snapshot:
        tree = self.run()
        if self._changed or self._effort > _EFFORT_WORTH_SAVING:
            self._site.store.put_sightings(self._sightings)
        return Snapshot(tree, None, self._skipped, self._hooks)

    def _tree(self, folder: int, path: str, stamps: Stamps, subtrees: Tree) -> str:
        store = self._site.store
        stamps.update({name: f"{kind} {mode} {ref}" for name, (kind, mode, ref) in subtrees.items()})
        seen = store.sighting(path)
        if seen and seen.stamps == stamps:
            return seen.tree

        known = store.tree(seen.tree) if seen else {}
        tree = dict(subtrees)
        for name in stamps.keys() - subtrees.keys():
            if seen and seen.stamps.get(name) == stamps[name]:
                tree[name] = known[name]
                continue
            entry, trusted = self._read(folder, name)
            if entry:
                tree[name] = entry
            if not trusted:
                stamps[name] = None
        self._effort += len(tree) // 10

        ref = seen.tree if seen and tree == known else store.put_tree(tree)
        if (ref, stamps) != seen:
            self._sightings[path] = Sighting(ref, stamps)
            self._changed |= seen is None or seen.tree != ref
        return ref

    def _read(self, folder: int, name: str) -> tuple[Entry | None, bool]:
        """Record a leaf, and say whether its stamp can stand for it next time."""
        if (status := status_of(folder, name)) is None:
            return None, False
        self._spend(min(status.st_size, MAX_FILE_BYTES) // _BYTES_PER_EFFORT + 1)
        entry = record_leaf(self._site.store, folder, name, status)
        tick = _TICK_NS if status.st_ctime_ns % 10_000_000 else _COARSE_TICK_NS
        settled = status.st_ctime_ns + tick < self._began_ns
        return entry, settled and entry is not None and entry.kind != Kind.UNREADABLE

    def _spend(self, effort: int) -> None:
        """Before reading much, make sure that it will not all end in `PastLimits`."""
        self._check()
        self._effort += effort
        if self._effort > _EFFORT_WORTH_A_SURVEY and not self._surveyed:
            self._surveyed = True
            _Survey(self._site, self._earlier, new_folders=self._new_folders).run()
