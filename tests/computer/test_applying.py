import random
import subprocess

import pytest

from tests.support.reviews import LINES, fill, state
from workyard.computer import applying
from workyard.computer.applying import apply_to
from workyard.computer.diffs import edits_between, hunks_of, lines_of, without
from workyard.computer.patches import patch_of
from workyard.computer.versions import LINK, Version
from workyard.errors import WorkyardError

TWO = LINES.replace(b"line 2\n", b"two\n")


def file(content, mode=0o644):
    return Version(mode, content)


def test_any_change_among_repeated_lines_makes_a_patch_that_git_takes_and_hunks_that_go_back(tmp_path):
    dice, patch, wanted = random.Random(4), b"", {}
    for name in map(str, range(300)):
        lines = dice.choices([b"a\n", b"a\n", b"\n", b"b\r\n", b"-- \xe9\n", b"c"], k=dice.randrange(40))
        before = b"".join(lines)
        for _ in range(dice.randint(1, 4)):
            at = dice.randint(0, len(lines))
            lines[at : at + dice.randrange(3)] = dice.choices([b"a\n", b"\n", b"new"], k=dice.randrange(3))
        after = b"".join(lines)
        hunks = hunks_of(lines_of(before), lines_of(after), edits_between(before, after))
        assert without(before, after, [hunk.covered for hunk in hunks]) == before
        fill(tmp_path, {name: before})
        patch, wanted[name] = patch + patch_of(name, file(before), file(after)), (after, False)
    subprocess.run(["git", "apply", "--whitespace=nowarn"], cwd=tmp_path, input=patch, check=True)
    assert state(tmp_path) == wanted


@pytest.mark.parametrize(
    ("local", "history", "cause"),
    [
        (None, [file(b"1"), file(b"2")], "not here"),
        (b"mine", [file(b"1"), None], "deleted it"),
        (b"mine\n", [None, file(b"theirs\n")], "another file is here"),
        (b"", [None, file(b"theirs\n")], "another file is here"),
        (b"\0mine", [file(b"\0a"), file(b"\0b")], "not text"),
        (LINES.replace(b"line 2\n", b""), [file(LINES), file(TWO)], "changes here"),
    ],
)
def test_a_conflict_is_named_and_keeps_everything_from_being_applied(tmp_path, local, history, cause):
    before = state(fill(tmp_path, {} if local is None else {"z": local}))
    done = apply_to(str(tmp_path), {"a": [None, file(b"new")], "z": history})
    assert cause in done.conflicts["z"]
    assert state(tmp_path) == before


def test_a_copy_keeps_its_line_ends_and_its_mode_and_gets_only_the_hunks_that_it_lacks(tmp_path):
    both = TWO.replace(b"line 28", b"LAST")
    fill(tmp_path, {"dos": LINES.replace(b"\n", b"\r\n"), "half": TWO, "grown": both + b"mine\n"})
    (tmp_path / "half").chmod(0o600)
    changed = [file(LINES), file(both)]
    work = {"dos": changed, "half": changed, "grown": [None, file(both)], "tool": [None, file(b"", 0o4755)]}
    assert apply_to(str(tmp_path), work | {"rejected": [*changed, changed[0]]}).already == ["grown"]
    assert [(tmp_path / name).read_bytes() for name in ("dos", "half")] == [
        both.replace(b"\n", b"\r\n"),
        both,
    ]
    assert [(tmp_path / name).stat().st_mode & 0o7777 for name in ("half", "tool")] == [0o600, 0o755]


def test_a_copy_that_differs_only_in_its_line_ends_is_deleted(tmp_path):
    fill(tmp_path, {"dos": LINES.replace(b"\n", b"\r\n")})
    assert (apply_to(str(tmp_path), {"dos": [file(LINES), None]}).conflicts, state(tmp_path)) == ({}, {})


def test_files_and_folders_trade_places_once(tmp_path):
    fill(tmp_path, {"a": b"1", "b/c/d": b"2"})
    work = {
        "a": [file(b"1"), None],
        "a/x": [None, file(b"3")],
        "b": [None, file(b"4")],
        "b/c/d": [file(b"2"), None],
    }
    apply_to(str(tmp_path), work)
    assert state(tmp_path) == {"a": False, "a/x": (b"3", False), "b": (b"4", False)}
    assert sorted(apply_to(str(tmp_path), work).already) == sorted(work)


@pytest.mark.parametrize("path", ["../x", "/x", "link/x", ".git/hooks/x", "sub/.GIT/config", ".git"])
def test_nothing_is_written_out_of_the_folder_or_into_git(tmp_path, path):
    folder = fill(tmp_path / "folder", {})
    (folder / "link").symlink_to(tmp_path)
    before = state(tmp_path)
    assert list(apply_to(str(folder), {path: [None, file(b"new")]}).conflicts) == [path]
    with pytest.raises(WorkyardError, match="Nothing was applied"):
        apply_to(str(folder), {"out": [None, Version(LINK, b"..")], "out/x": [None, file(b"new")]})
    assert state(tmp_path) == before


def test_a_write_that_fails_puts_back_what_was_written(tmp_path, monkeypatch):
    def put(root, path, version, real=applying.put):
        if path == "z":
            raise OSError(28, "No space left on device")
        real(root, path, version)

    monkeypatch.setattr(applying, "put", put)
    before = state(fill(tmp_path, {"a": b"1", "old/b": b"2"}))
    new = [None, file(b"new")]
    work = {"a": [file(b"1"), file(b"3")], "old/b": [file(b"2"), None], "new/c": new, "z": new}
    with pytest.raises(WorkyardError, match=r"z cannot be written: No space left on device\. Nothing was"):
        apply_to(str(tmp_path), work)
    assert state(tmp_path) == before
