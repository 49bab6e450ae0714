import os

import pytest

from tests.support.folders import Workspace, bound_by_permissions, fill
from workyard.computer.snapshots import coverage
from workyard.errors import InvalidInput, WorkyardError
from workyard.policy.boundary import Zone

TAG = "Signature: 8a477f597d28d172789f06886806bc55"
GROW = f"dd if=/dev/null bs=1 seek={coverage.MAX_FILE_BYTES + 1} of="


async def test_what_is_not_covered_is_reported_where_it_changed_or_appeared(work):
    fill(work.root, {".gitignore": ".env\nbuild/\nidle/\n", "build/a/b": "1", "idle/a": "1"})
    span = await work.call(
        f"echo 22 > build/a/b; touch .env; mkfifo pipe; mkdir node_modules env .git; {GROW}big;"
        f"touch env/pyvenv.cfg; echo '{TAG}' > env/CACHEDIR.TAG"
    )
    assert await work.changed(span) == [
        "added .env",
        "big (over 20 MB)",
        "build (ignored folder)",
        "env (ignored folder)",
        "node_modules (ignored folder)",
        "pipe (pipe, socket or device)",
    ]
    await work.undo(span)
    assert {"big", "env", "node_modules", "pipe", ".git"} < set(work.contents())


@pytest.mark.parametrize(
    ("gitignore", "ignored"),
    [
        (b"out", ["a/out", "out"]),
        (b"/out/", ["out"]),
        (b"\xef\xbb\xbfout/ \r\n# caf\xe9\r\n", ["a/out", "out"]),
        (b"out/\n!a/out/", ["out"]),
        (b"a/*", ["a/out"]),
        (b"a/**", ["a/out"]),
        (b"*\n!*/", []),
        (b"/*\n!/a", ["out"]),
        (b"!\n[z-a]\nx\\\n/\n/out", ["out"]),
    ],
)
async def test_folders_are_ignored_as_git_ignores_them(work, gitignore, ignored):
    fill(work.root, {".gitignore": gitignore})
    span = await work.call("mkdir -p out a/out; touch out/f a/out/f")
    changes = await work.snapshots.changes([span], diffs=False)
    assert changes.uncovered == tuple(f"{path} (ignored folder)" for path in ignored)


async def test_a_nearer_gitignore_wins(work):
    fill(work.root, {".gitignore": "out", "a/.gitignore": "!out\n/tmp"})
    span = await work.call("mkdir a/out a/tmp tmp")
    assert await work.changed(span) == ["added a/out/", "added tmp/", "a/tmp (ignored folder)"]


async def test_editing_gitignore_makes_no_files_come_or_go(work):
    fill(work.root, {".gitignore": "build", "build/a": "1", "src/a": "1"})
    assert await work.changed(await work.call("echo src > .gitignore")) == ["modified .gitignore"]


@pytest.mark.parametrize("only", [None, ".gitignore"])
async def test_ignoring_a_folder_does_not_let_its_deletion_escape(work, only):
    fill(work.root, {"src/deep/a": "1"})
    original = work.contents()
    first = await work.call("echo src > .gitignore", only)
    async with Workspace(work.root.parent) as resumed:
        await resumed.undo(first, await resumed.call("rm -r src"))
    assert work.contents() == original


async def test_a_newly_ignored_folder_leaves_coverage_at_the_next_collection(work):
    fill(work.root, {"data/a": "1"})
    await work.call("echo data > .gitignore")
    await work.snapshots.collect([])
    assert await work.changed(await work.call("touch data/b")) == ["data (ignored folder)"]


async def test_an_edit_in_an_ignored_folder_is_covered(work):
    fill(work.root, {"node_modules/a/index.js": "1"})
    original = work.contents()
    edit = await work.call("echo 2 > node_modules/a/index.js", only="node_modules/a/index.js")
    write = await work.call("mkdir -p node_modules/b/c; touch node_modules/b/c/d", only="node_modules/b/c/d")
    await work.undo(edit, await work.call("touch new"), write)
    assert work.contents() == original


async def test_a_path_outside_the_workspace_cannot_be_covered(work):
    with pytest.raises(InvalidInput, match="outside the workspace"):
        await work.call("true", only="../other")


async def test_new_caches_are_not_listed_and_go_with_the_undo(work):
    fill(work.root, {".gitignore": "__pycache__", "old/__pycache__/a.pyc": "1"})
    original = work.contents()
    span = await work.call(
        f"mkdir -p new/__pycache__ .cache/v; touch new/a.py new/__pycache__/a;"
        f"echo '{TAG}' > .cache/CACHEDIR.TAG"
    )
    assert await work.changed(span) == ["added new/a.py"]
    assert (await work.undo(span)).caches == (".cache", "new/__pycache__")
    assert work.contents() == original


async def test_a_folder_that_is_no_longer_a_cache_is_not_removed(work):
    span = await work.call(f"mkdir out; echo '{TAG}' > out/CACHEDIR.TAG")
    work.run("rm out/CACHEDIR.TAG; touch out/mine")
    await work.undo(span)
    assert "out/mine" in work.contents()


async def test_tagging_a_covered_folder_does_not_make_it_disposable(work):
    fill(work.root, {"src/a": "1"})
    original = work.contents()
    await work.undo(await work.call(f"echo '{TAG}' > src/CACHEDIR.TAG"), await work.call("rm src/a"))
    assert work.contents() == original


async def test_a_file_that_grew_past_the_limit_is_restored_with_a_warning(work):
    fill(work.root, {"log": "small"})
    span = await work.call(f"{GROW}log")
    assert await work.changed(span) == ["modified log"]
    reversal = await work.undo(span)
    assert reversal.changes.uncovered == ("log (over 20 MB: undo replaces it and keeps no copy)",)
    assert (work.root / "log").read_text() == "small"


async def test_a_file_that_was_past_the_limit_is_left_alone(work):
    work.run(f"{GROW}log")
    span = await work.call("echo small > log")
    assert (await work.undo(span)).changes.uncovered == ("log (over 20 MB)",)
    assert (work.root / "log").read_text() == "small\n"


async def test_hidden_zones_and_the_store_are_never_recorded(tmp_path):
    async with Workspace(tmp_path, Zone(str(tmp_path / "work/home/.ssh"), "hidden", "credentials")) as work:
        (work.root / "state").mkdir()
        work.store.symlink_to(work.root / "state")
        fill(work.root, {"home/.ssh/key": "1"})
        for only in (None, "home/.ssh/key"):
            span = await work.call("echo 2 >> home/.ssh/key", only)
            assert span.before == span.after


async def test_what_cannot_be_read_is_reported_and_never_taken_for_deleted(work):
    with bound_by_permissions():
        fill(work.root, {"closed/a": "1", "file": "1"})
        span = await work.call("touch new; chmod 0 closed file new")
        assert await work.changed(span) == [
            "modified file",
            "closed (folder that is unreadable or over 100 deep)",
            "new (unreadable)",
        ]
        await work.undo(span)
        assert (work.root / "file").read_text() == "1"


@pytest.mark.parametrize("only", [None, "d/" * 150 + "f"], ids=["walk", "edit"])
async def test_folders_nested_too_deep_are_reported(work, only):
    span = await work.call(lambda: os.makedirs(work.root / ("d/" * 150)), only)
    assert (await work.changed(span))[-1].endswith("over 100 deep)")


async def test_a_workspace_past_the_limit_is_refused_before_it_is_stored(work):
    work.run("for n in {0..100}; do mkdir $n; dd if=/dev/null bs=1 seek=20000000 of=$n/f; done")
    with pytest.raises(WorkyardError, match="limit is 200,000 files and 2 GB"):
        await work.call("true")
    assert sum(file.stat().st_size for file in work.store.iterdir()) < 1_000_000


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_TOTAL_BYTES"])
async def test_a_call_that_takes_the_workspace_past_the_limit_can_still_be_undone(work, monkeypatch, limit):
    monkeypatch.setattr(coverage, limit, 10)
    fill(work.root, {"src/a": "1"})
    span = await work.call("rm src/a; mkdir out; echo | tee out/{1..20}")
    assert await work.changed(span) == ["deleted src/a", "out (too much to record)"]
    await work.undo(span)
    assert (work.root / "src/a").read_text() == "1"
