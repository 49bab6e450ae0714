import errno
import gzip
import io
import json
import os
import random
import tarfile
from pathlib import Path

import pytest

from tests.support import postgres
from tests.support.scripted import call
from workyard.backups import packing
from workyard.backups.layout import MANIFEST, MAX_DEPTH
from workyard.errors import WorkyardError


@pytest.fixture
def file(yard):
    """Of a data folder that has one task, and then gains another."""
    yard.env["WORKYARD_DATABASE_URL"] = None
    yard("tasks", "create", "Before")
    (workspace := yard.home / "work/workspaces/w").mkdir(parents=True)
    (workspace / "noise").write_bytes(random.Random(0).randbytes(100_000))
    yard("backup", file := yard.folder / "backup.tar.gz")
    yard("tasks", "create", "After")
    return file


def titles(yard):
    return sorted(task["title"] for task in yard("tasks", "list", "--json").json)


def test_what_a_restore_replaces_is_a_data_folder_still(yard, file):
    file.write_bytes(gzip.decompress(file.read_bytes()))  # as some browsers save it
    aside = yard("restore", file, "--json").json["set_aside"]
    assert titles(yard) == ["Before"]
    yard.env["WORKYARD_HOME"] = aside
    assert titles(yard) == ["After", "Before"]


def test_a_file_that_cannot_be_restored_whole_is_refused_and_changes_nothing(yard, file, monkeypatch):
    (outside := yard.folder / "outside").mkdir()
    whole = file.read_bytes()
    with tarfile.open(file) as archive:
        manifest = json.load(archive.extractfile(MANIFEST))

    def made_of(*entries, **changes):
        with tarfile.open(fileobj=(out := io.BytesIO()), mode="w:gz") as archive:
            (first := tarfile.TarInfo(MANIFEST)).size = len(text := json.dumps(manifest | changes).encode())
            archive.addfile(first, io.BytesIO(text))
            folders = [(name, tarfile.DIRTYPE) for name in ("state", "work", "work/runs", "work/runs/r")]
            for name, kind in [*folders, *entries]:
                (entry := tarfile.TarInfo(name)).type, entry.linkname = kind, str(outside)
                archive.addfile(entry)
        return out.getvalue()

    plain, link = tarfile.REGTYPE, tarfile.SYMTYPE
    for content, cause in [
        (b"", "not a Workyard backup"),
        (gzip.compress(b"notes"), "not a Workyard backup"),
        ((yard.home / "state/workyard.db").read_bytes(), "not a Workyard backup"),
        (whole[:60], "cut short"),
        (whole[: len(whole) // 2], "cut short or damaged"),
        (whole[:-4], "cut short or damaged"),
        (whole[:50_000] + bytes([whole[50_000] ^ 1]) + whole[50_001:], "cut short or damaged"),
        (made_of(), "it has no database"),
        (made_of(format=2, home=None), "newer Workyard (format 2"),
        (made_of(revision="9999"), "newer Workyard (schema 9999"),
        (made_of(home=None), f"{MANIFEST} cannot be read"),
        (made_of(("work/../../../outside/a", plain)), "never puts in one"),
        (made_of((f"{outside}/a", plain)), "never puts in one"),
        (made_of(("state/snapshots", link)), "never puts in one"),
        (made_of(("work/runs/r/l", link), ("work/runs/r/l/a", plain)), "never puts in one"),
        (made_of(("work/runs/r/l", link), ("work/runs/r/l", plain)), "File exists"),
        (made_of(("work/runs/r/hard", tarfile.LNKTYPE)), "never puts in one"),
    ]:
        file.write_bytes(content)
        refused = yard("restore", file)
        assert (refused.code, cause in refused.err) == (1, True), refused.err
    assert "No such file" in yard("restore", outside / "missing").err

    def rename(source, target):
        if source.match("restoring/state"):
            raise OSError(errno.EBUSY, "Device or resource busy")
        os.rename(source, target)

    file.write_bytes(whole)
    monkeypatch.setattr(Path, "rename", rename)
    assert "the data folder is as it was" in yard("restore", file).err
    assert (sorted(os.listdir(yard.home)), os.listdir(outside)) == (["state", "work"], [])
    assert titles(yard) == ["After", "Before"]


def test_a_backup_replaces_only_an_earlier_one_and_only_when_it_is_whole(yard, file, monkeypatch):
    (notes := yard.folder / "notes.txt").write_text("Mine")
    for wrong, cause in {
        notes: "only an earlier backup is replaced",
        yard.root: "only an earlier backup is replaced",
        yard.home / "work/b": "within what is backed up",
        yard.root / "no/b": "There is no folder",
    }.items():
        assert cause in yard("backup", wrong).err

    def fsync(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    earlier, around = file.read_bytes(), os.listdir(yard.folder)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "was not written: No space left" in yard("backup", file).err
    assert (file.read_bytes(), os.listdir(yard.folder), notes.read_text()) == (earlier, around, "Mine")
    assert (yard("backup", file).code, file.read_bytes() != earlier) == (0, True)

    yard.env["WORKYARD_HOME"] = str(yard.folder / "typo")
    assert "no installation" in yard("backup", file).err


def test_odd_files_come_back_and_the_operators_links_alone_are_followed(yard, monkeypatch):
    yard.env["WORKYARD_DATABASE_URL"] = None
    (disk := yard.folder / "disk").mkdir()
    yard.home.mkdir()
    (yard.home / "work").symlink_to(disk)
    (yard.home / "engines.toml").write_text("# mine")
    yard.model.then(call("fs_write", path="made", content="1"))
    run = yard("assign", "Go", "--wait", "--json").json
    root = Path(run["folder"])
    odd = os.fsdecode(b"caf\xe9\n" + b"x" * 200)
    (root / odd).write_text("odd")
    (root / "locked").mkdir()
    (root / "locked/run.sh").write_bytes(bytes(range(256)))
    (root / "locked/run.sh").chmod(0o4555)
    (root / "locked").chmod(0o555)
    (root / "out").symlink_to(yard.user)
    (root / ("deep/" * MAX_DEPTH)).mkdir(parents=True)
    os.mkfifo(root / "pipe")
    os.utime(root / odd, (0, 86_400))
    monkeypatch.setattr(packing, "WHOLE_BYTES", 200)

    taken = yard("backup", file := yard.folder / "b", "--json")
    assert [each.partition(" ")[2] for each in taken.json["left_out"]] == ["(it lies over 200 folders deep)"]
    assert taken.err.startswith("warning: Left out: work/runs/")
    yard.env["WORKYARD_HOME"] = str(home := yard.folder / "new")
    assert yard("restore", file).code == 0

    new = Path(yard("runs", "show", run["id"], "--json").json["folder"])
    assert new == home / "work/runs" / root.name
    assert "+1" in yard("runs", "diff", run["id"]).out
    assert sorted(os.listdir(new)) == [odd, "deep", "locked", "made", "out"]
    assert ((new / odd).read_text(), (new / odd).stat().st_mtime) == ("odd", 86_400)
    assert [(new / name).stat().st_mode & 0o7777 for name in ("locked", "locked/run.sh")] == [0o555] * 2
    assert (new / "locked/run.sh").read_bytes() == bytes(range(256))
    assert ((new / "out").readlink(), (home / "engines.toml").read_text()) == (yard.user, "# mine")


def test_a_restore_to_postgres_that_fails_at_either_last_step_can_be_run_again(yard, file, monkeypatch):
    url = postgres.fresh()

    def rename(source, target):
        if source.match("restoring/state"):
            raise OSError(errno.EBUSY, "Device or resource busy")
        os.rename(source, target)

    def copy_index(*_):
        raise WorkyardError("It is busy.")

    for failing in [
        ("pathlib.Path.rename", rename),
        ("workyard.backups.restoring.copy_from_sqlite", copy_index),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(*failing)
            patch.setitem(yard.env, "WORKYARD_DATABASE_URL", url)
            assert "busy" in yard("restore", file).err
        assert (sorted(os.listdir(yard.home)), titles(yard)) == (["state", "work"], ["After", "Before"])
    yard.env["WORKYARD_DATABASE_URL"] = url
    assert (yard("restore", file).code, titles(yard)) == (0, ["Before"])
    assert not list(yard.home.glob("state/workyard.db*"))
