import asyncio
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.folders import Workspace, bound_by_permissions, fill
from workyard.computer.snapshots import reverting

GIT = "git -c user.name=Test -c user.email=test@example.invalid -c commit.gpgsign=false"

names = st.sampled_from(["a", "b", "new\nline", os.fsdecode(b"caf\xe9")])
paths = st.lists(names, min_size=1, max_size=3).map("/".join)
actions = st.lists(
    st.one_of(
        st.tuples(st.just("write"), paths, st.binary(max_size=4)),
        st.tuples(st.just("chmod"), paths, st.sampled_from([0o700, 0o755, 0o775])),
        st.tuples(st.sampled_from(["link", "move", "folder", "remove"]), paths, paths),
    ),
    max_size=6,
)


def perform(root, actions):
    for action, name, argument in actions:
        path = root / name
        with suppress(OSError, RuntimeError):  # Some actions make no sense in the state that they meet.
            if action == "chmod":
                path.chmod(argument)
            elif action == "move":
                path.rename(root / argument)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.rmtree(path, ignore_errors=True)
                path.unlink(missing_ok=True)
                if action == "write":
                    path.write_bytes(argument)
                elif action == "link":
                    path.symlink_to(argument)
                elif action == "folder":
                    path.mkdir()


@settings(max_examples=60)
@given(actions, st.lists(actions, min_size=1, max_size=3))
def test_any_calls_can_be_undone_and_the_undo_undone(setup, calls):
    async def round_trip(parent):
        async with Workspace(parent) as work:
            perform(work.root, setup)
            original = work.contents()
            spans = [await work.call(lambda call=call: perform(work.root, call)) for call in calls]
            changed = work.contents()
            assert (spans[0].before == spans[-1].after) == (original == changed)
            reversal = await work.undo(*spans)
            reversal.changes.model_dump_json()
            assert (work.contents(), reversal.conflicts) == (original, ())
            if reversal.span:
                await work.undo(reversal.span)
            assert work.contents() == changed

    with tempfile.TemporaryDirectory() as parent:
        asyncio.run(round_trip(Path(parent).resolve()))


async def test_undo_in_repositories_is_byte_exact_and_runs_nothing_of_theirs(work):
    fill(work.root, {".gitattributes": "* text=auto", "a": b"1\r\n2\n", "nested/b": b"1\r\n"})
    work.run(f"for d in nested .; do (cd $d; git init; git add .; {GIT} commit -m first); done")
    work.run(
        r"printf '#!/bin/sh\ntouch %s/../ran\n' $PWD > .git/hooks/post-index-change; chmod +x .git/hooks/*;"
        "git config core.fsmonitor .git/hooks/post-index-change"
    )
    original = work.contents()
    span = await work.call("echo 3 > a; rm nested/b")
    assert await work.changed(span) == ["modified a", "deleted nested/b"]
    await work.undo(span)
    assert work.contents() == original
    assert not (work.root.parent / "ran").exists()


async def test_a_preview_shows_the_reversal_and_changes_nothing(work):
    fill(work.root, {"a": "1\n"})
    reversal = await work.undo(await work.call("echo 2 > a"), apply=False)
    assert [file.diff for file in reversal.changes.files] == ["@@ -1,1 +1,1 @@\n-2\n+1\n"]
    assert (reversal.span, (work.root / "a").read_text()) == (None, "2\n")


async def test_what_someone_else_did_is_kept_and_so_is_the_folder_it_is_in(work):
    first = await work.call("mkdir -p new/deep; touch new/deep/a")
    work.run("touch between")
    second = await work.call("touch b")
    work.run("touch new/deep/mine")
    reversal = await work.undo(first, second)
    assert sorted(work.contents()) == ["between", "new", "new/deep", "new/deep/mine"]
    assert "new/deep (folder that holds other files)" in reversal.changes.uncovered


async def test_a_conflict_stops_everything_unless_it_is_skipped(work):
    span = await work.call("touch a b")
    work.run("echo mine > a")
    stopped = await work.undo(span)
    assert (stopped.conflicts, stopped.span, sorted(work.contents())) == (("a",), None, ["a", "b"])
    await work.undo(span, skip_conflicts=True)
    assert list(work.contents()) == ["a"]


async def test_a_change_between_two_spans_is_a_conflict_and_is_not_counted(work):
    first = await work.call("echo 1 > a")
    work.run("echo mine >> a")
    second = await work.call("echo 2 >> a")
    assert (await work.snapshots.changes([first, second], diffs=False)).files[0].lines_added == 2
    assert (await work.undo(first, second)).conflicts == ("a",)


async def test_a_path_that_is_already_back_is_no_conflict(work):
    fill(work.root, {"a": "1\n", "b": "1\n"})
    original = work.contents()
    first = await work.call("echo 2 | tee a b")
    work.run("echo 1 | tee a b")
    assert (await work.undo(first, await work.call("echo 3 > b"))).conflicts == ()
    assert work.contents() == original


async def test_undo_follows_no_link_that_took_a_folders_place(work):
    fill(work.root, {"src/a": "1"})
    span = await work.call("rm src/a")
    work.run("mkdir ../outside; rmdir src; ln -s ../outside src")
    assert (await work.undo(span, skip_conflicts=True)).conflicts == ("src/a",)
    assert os.listdir(work.root.parent / "outside") == []


async def test_a_file_is_not_restored_over_a_folder_in_use(work):
    fill(work.root, {"a": "1"})
    span = await work.call("rm a; mkdir a")
    work.run("touch a/mine")
    assert (await work.undo(span)).conflicts == ("a",)


async def test_read_only_folders_do_not_stop_an_undo(work):
    with bound_by_permissions():
        work.run("mkdir -p kept gone/deep; touch kept/a gone/deep/a; chmod -R a-w kept gone")
        original = work.contents()
        span = await work.call(
            "chmod -R u+w .; rm -r gone; mkdir new; echo 2 | tee kept/a new/a; chmod -R a-w kept new"
        )
        await work.undo(span)
        assert work.contents() == original


@pytest.mark.parametrize("survived", range(7))
async def test_an_undo_that_dies_at_any_step_can_be_run_again(work, monkeypatch, survived):
    fill(work.root, {"edited": "1", "folder/a": "1", "file": "1"})
    original = work.contents()
    span = await work.call("echo 2 > edited; rm -r folder file; touch folder added; mkdir file")
    lives, writable = iter(range(survived)), reverting._writable

    def dying(folder):
        if next(lives, None) is None:
            raise MemoryError
        return writable(folder)

    with monkeypatch.context() as patch:
        patch.setattr(reverting, "_writable", dying)
        with pytest.raises(MemoryError):
            await work.undo(span)
    assert (await work.undo(span)).conflicts == ()
    assert work.contents() == original


KILLED_BEFORE_ITS_FIRST_RENAME = """
import asyncio, os, pathlib, signal, sys
from tests.support.folders import Span, Workspace
os.replace = lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL)
asyncio.run(Workspace(pathlib.Path(sys.argv[1])).undo(Span(before=sys.argv[2], after=sys.argv[3])))
"""


async def test_an_undo_that_is_killed_leaves_no_trace_once_it_is_run_again(work, pytestconfig):
    fill(work.root, {"a": "1"})
    original = work.contents()
    span = await work.call("echo 2 > a")
    command = [
        sys.executable,
        "-c",
        KILLED_BEFORE_ITS_FIRST_RENAME,
        work.root.parent,
        span.before,
        span.after,
    ]
    assert subprocess.run(command, cwd=pytestconfig.rootpath).returncode == -signal.SIGKILL
    assert (work.root / "a").read_text() == "2\n"
    await work.undo(span)
    assert work.contents() == original
