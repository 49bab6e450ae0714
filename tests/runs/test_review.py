from pathlib import Path

import pytest

from tests.support.reviews import LINES, fill, part, reject, state, worked
from tests.support.scripted import call
from tests.support.works import git, repository
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.runs.control import stop_run
from workyard.runs.evidence import get_run
from workyard.runs.reviewing.changes import get_run_changes, get_run_diff
from workyard.runs.reviewing.comments import (
    CommentText,
    NewComment,
    add_comment,
    delete_comment,
    update_comment,
)
from workyard.runs.reviewing.rejecting import ChangePart, reject_change, restore_change
from workyard.runs.reviewing.review import get_review
from workyard.runs.reviewing.work import download_patch, get_run_work
from workyard.values.terms import ModelChoice
from workyard.workspaces.files import upload_file

TWO_HUNKS = "sed -i 's/line 2\\b/two\\ntoo/; s/line 28/LAST/' a.txt"


async def test_the_diff_numbers_lines_and_tells_what_lines_cannot_show_even_once_the_folder_is_gone(works):
    files = {"dos.txt": b"a\r\ncaf\xe9\r\nend", "run.sh": b"ls\n", "x.bin": b"\0\1", "gone": b"1\n"}
    command = r"""sed -i s/end/END/ dos.txt; chmod 755 run.sh; printf '\0\2' > x.bin; rm gone; ln -s /etc link
        echo 1 > $'caf\xe9'; echo 2 > 'caf\xe9'; mkdir empty; truncate -s 21M big"""
    run = await worked(works, command, files)
    works.yard.root.rename(works.yard.folder / "moved")

    changes = await works(get_run_changes, run.id)
    assert [(file.path, file.change, file.lines_added, file.note) for file in changes.files] == [
        (r"caf\xe9", "added", 1, None),
        (r"caf\xe9", "added", 1, None),
        ("dos.txt", "modified", 1, None),
        ("gone", "deleted", 0, None),
        ("link", "added", 1, "A symbolic link"),
        ("run.sh", "modified", 0, "Mode changed from 644 to 755"),
        ("x.bin", "modified", None, None),
    ]
    assert changes.uncovered == ["big (over 20 MB)", "empty (empty folder)"]
    escaped, raw, dos, *_, binary = [await works(get_run_diff, run.id, file.id) for file in changes.files]
    assert [diff.hunks[0].lines[0].text for diff in (escaped, raw)] == ["2", "1"]
    assert [(line.old, line.new, line.text, line.end) for line in dos.hunks[0].lines] == [
        (1, 1, "a", "crlf"),
        (2, 2, r"caf\xe9", "crlf"),
        (3, None, "end", "none"),
        (None, 3, "END", "none"),
    ]
    assert (binary.binary, binary.hunks) == (True, [])
    with pytest.raises(Conflict, match="no longer there"):
        await reject(works, run, "gone")


async def test_the_diff_is_bounded_but_flags_and_the_patch_cover_every_file(works, monkeypatch):
    monkeypatch.setattr("workyard.runs.reviewing.changes.MAX_FILES", 3)
    monkeypatch.setattr("workyard.runs.reviewing.changes.MAX_SHOWN_LINES", 10)
    run = await worked(works, "seq 50 > 0.txt; touch a{1..210}; touch setup.py")
    changes = await works(get_run_changes, run.id)
    assert ([file.path for file in changes.files], changes.more_files) == (["0.txt", "a1", "setup.py"], 209)
    assert [flag.path for flag in run.flags] == ["setup.py"]
    diff = await works(get_run_diff, run.id, changes.files[0].id)
    assert (len(diff.hunks[0].lines), diff.cut) == (10, True)
    assert (await works(download_patch, run.id)).content.count(b"diff --git") == 212


async def test_hunks_are_taken_back_and_restored_in_any_order_and_the_record_stays(works):
    before = LINES.replace(b"\n", b"\r\n") + b"caf\xe9"
    run = await worked(works, TWO_HUNKS, {"a.txt": before})
    file = works.yard.root / "a.txt"
    after, first, last = (
        file.read_bytes(),
        await part(works, run, "a.txt", 0),
        await part(works, run, "a.txt", 1),
    )
    diff = await works(get_run_diff, run.id, first.file)

    await works(reject_change, run.id, first)
    await works(reject_change, run.id, first)
    assert file.read_bytes() == before.replace(b"line 28", b"LAST")
    patch = (await works(download_patch, run.id)).content
    assert (b"+LAST" in patch, b"+two" in patch) == (True, False)
    review = await works(reject_change, run.id, last)
    assert (file.read_bytes(), [one.hunk for one in review.rejections]) == (before, [first.hunk, last.hunk])
    assert (await works(get_run, run.id), await works(get_run_diff, run.id, first.file)) == (run, diff)

    await works(restore_change, run.id, first)
    assert file.read_bytes() == after.replace(b"LAST", b"line 28")
    await reject(works, run, "a.txt")
    with pytest.raises(Conflict, match="whole file is rejected"):
        await works(restore_change, run.id, last)
    review = await works(restore_change, run.id, ChangePart(file=first.file))
    assert (file.read_bytes(), review.rejections) == (after, [])
    with pytest.raises(InvalidInput, match="no such hunk"):
        await works(reject_change, run.id, ChangePart(file=first.file, hunk="0-1.0-99"))


async def test_rejecting_every_file_gives_back_the_folder_and_restoring_them_gives_back_the_work(works):
    root = fill(works.yard.root, {"old/deep/gone": b"1", "x.bin": b"\0", "run.sh": b"ls", "turns": b"file"})
    (root / "was-empty").mkdir()
    before = state(root)
    command = """rm -r old turns; mkdir -p new/deep turns; touch new/deep/a was-empty/b turns/c
        printf '\\0\\1' > x.bin; chmod +x run.sh; ln -s nowhere link"""
    run = await worked(works, command)
    after, files = state(root), (await works(get_run_changes, run.id)).files
    with pytest.raises(Conflict, match="turns is a folder"):
        await reject(works, run, "turns")
    for file in reversed(files):
        await works(reject_change, run.id, ChangePart(file=file.id))
    assert state(root) == before
    assert b"diff --git" not in (await works(download_patch, run.id)).content
    for file in files:
        await works(restore_change, run.id, ChangePart(file=file.id))
    assert state(root) == after


async def test_a_rejection_is_refused_if_the_file_has_changed_or_is_behind_a_link_or_a_run_has_the_folder(
    works,
):
    run = await worked(works, "echo new | tee a b sub/c", {"a": b"old\n", "b": b"old\n", "sub/c": b"old\n"})
    root, outside = works.yard.root, works.yard.folder / "outside"
    (root / "a").write_text("mine\n")
    (root / "sub").rename(outside)
    (root / "sub").symlink_to(outside)
    with pytest.raises(Conflict, match="a has changed since the run ended"):
        await reject(works, run, "a")
    with pytest.raises(Conflict, match="sub is a link"):
        await reject(works, run, "sub/c")

    other = await works.assign(continues=run.id, script=[call("ask", question="Go on?")])
    await works.until(other, "waiting")
    with pytest.raises(Conflict, match=f"The run {other.id} has this folder"):
        await reject(works, run, "b")
    with pytest.raises(Conflict, match=f"The run {other.id} has this folder"):
        await works(upload_file, run.workspace, "new", b"")
    with pytest.raises(Conflict, match="has not ended"):
        await works(get_run_changes, other.id)
    await works(stop_run, other.id)
    await works.until(other, "stopped")
    await works(upload_file, run.workspace, "new", b"")
    assert [path.read_text() for path in (root / "a", root / "b", outside / "c")] == [
        "mine\n",
        "new\n",
        "new\n",
    ]
    assert (await works(get_review, run.id)).rejections == []


async def test_a_rejection_says_whether_the_change_was_committed_or_pushed(works, tmp_path):
    git(
        tmp_path,
        "clone",
        "-q",
        "--bare",
        repository(tmp_path / "first", dict.fromkeys("abc", "old\n")),
        "origin",
    )
    script = [
        call("shell", command="echo new | tee a b c d; git commit -qm A a"),
        call("git_push"),
        call("shell", command="git commit -qm B b"),
    ]
    run = await works.finish(repository=str(tmp_path / "origin"), git="push", branch="topic", script=script)
    for path in "abcd":
        review = await reject(works, run, path)
    assert [one.lives_on for one in review.rejections] == ["pushed", "committed", None, None]
    assert git(run.folder, "log", "--format=%s") == "B\nA\nBegin"


async def test_comments_and_rejections_reach_a_follow_up_once_and_no_secret_goes_with_them(works):
    files = {"a.txt": LINES, ".env": b"KEY=old\n"}
    run = await worked(works, f"{TWO_HUNKS}; touch junk; echo KEY=$((6*7))sesame > .env", files)
    file, secret = [(await part(works, run, path)).file for path in ("a.txt", ".env")]
    await works(add_comment, run.id, NewComment(file=file, line=2, side="old", text="Why did this go?"))
    await works(add_comment, run.id, NewComment(file=secret, line=1, text="Use the test key."))
    await works(add_comment, run.id, NewComment(file=file, line=3, text="Tpyo"))
    review = await works(add_comment, run.id, NewComment(file=file, line=1, text="Never mind"))
    await works(update_comment, run.id, review.comments[2].id, CommentText(text=" Typo "))
    await works(delete_comment, run.id, review.comments[3].id)
    with pytest.raises(InvalidInput, match="no line 99"):
        await works(add_comment, run.id, NewComment(file=file, line=99, text="?"))
    for rejected in (("a.txt", 1), ("junk",), (".env", 0)):
        await reject(works, run, *rejected)

    second = await works.finish(continues=run.id, send_review=True, instructions="Be brief.")
    for told in (
        "On a.txt, line 2 as it was before your change:\n\n    line 2\n\nWhy did this go?",
        "On a.txt, line 3:\n\n    too\n\nTypo",
        "On .env, line 1:\n\nUse the test key.",
        "    -line 28\n    +LAST",
        "All of your change to junk",
    ):
        assert told in second.instructions
    assert "Why did this go?" in works.model.requests[-1].text
    assert not any(left_out in second.instructions for left_out in ("Never mind", "42sesame"))
    review = await works(get_review, run.id)
    assert {one.sent_to for one in (*review.comments, *review.rejections)} == {second.id}
    assert (await works.finish(continues=run.id, send_review=True)).instructions == ""


async def test_contents_need_inspect_and_secrets_and_changes_to_the_review_need_review(works):
    author, viewer, admin = [await works.person(role) for role in ("member", "viewer", "admin")]
    script = [
        call("fs_write", path=".env", content="KEY=sesame\n"),
        call("fs_write", path="a", content="1\n"),
    ]
    run = await works.until(await works.assign(by=author, script=script), "done", by=author)
    secret, plain = (await works(get_run_changes, run.id, by=viewer)).files
    review = await works(add_comment, run.id, NewComment(file=secret.id, line=1, text="sesame?"), by=author)

    assert (await works(get_run_diff, run.id, plain.id, by=viewer)).hunks
    assert (await works(get_review, run.id, by=viewer)).comments == []
    assert b"sesame" in (await works(download_patch, run.id, by=author)).content
    patch = (await works(download_patch, run.id, by=viewer)).content
    assert (b"sesame" in patch, b"# Left out: .env (secret file)" in patch) == (False, True)
    assert [file.path for file in (await works(get_run_work, run.id, by=viewer)).files] == ["a"]
    model = ModelChoice(name="scripted", base_url=works.model.url)
    private = await worked(works, "touch b", model=model)
    [hidden] = (await works(get_run_changes, private.id, by=viewer)).files
    for by, *refused in (
        (viewer, get_run_diff, run.id, secret.id),
        (viewer, reject_change, run.id, ChangePart(file=plain.id)),
        (viewer, restore_change, run.id, ChangePart(file=plain.id)),
        (viewer, add_comment, run.id, NewComment(file=plain.id, line=1, text="No")),
        (admin, update_comment, run.id, review.comments[0].id, CommentText(text="Mine now")),
        (admin, delete_comment, run.id, review.comments[0].id),
        (viewer, get_run_diff, private.id, hidden.id),
        *((viewer, read, private.id) for read in (get_review, get_run_work, download_patch)),
    ):
        with pytest.raises(NotFound):
            await works(*refused, by=by)
    assert Path(run.folder, "a").exists()
