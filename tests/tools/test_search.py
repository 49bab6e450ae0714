import os
import shutil

import pytest

from tests.support.folders import fill
from tests.support.githost import git
from tests.support.scripted import call

FILES = {
    ".gitignore": "build/\n",
    ".github/ci.yml": "needle\n",
    ".git/notes": "needle\n",
    "build/out.py": "needle\n",
    "src/a.py": "one\nNeedle 42\nthree\n",
    "src/deep/b.ts": "needle\r\n",
    "src/empty.py": "",
    "blob": b"needle\0",
}


@pytest.fixture(params=["ripgrep", "git"])
def search(request, yard):
    if request.param == "git":
        (programs := yard.folder / "bin").mkdir()
        for name in ("bash", "git", "bwrap"):
            (programs / name).symlink_to(shutil.which(name))
        yard.env["PATH"] = str(programs)
    elif not shutil.which("rg"):
        pytest.skip("ripgrep is not installed")
    fill(yard.root, FILES)

    def run(*calls):
        return [result["text"].splitlines() for result in yard.run(script=calls).results]

    return run


def test_glob_finds_by_name_and_leaves_out_what_git_ignores(search):
    assert search(
        call("fs_glob", pattern="*.py"),
        call("fs_glob", pattern="**/*.{ts,yml}"),
        call("fs_glob", pattern="deep/*", path="src"),
        call("fs_glob", pattern="*.rs"),
    ) == [
        ["src/a.py", "src/empty.py"],
        [".github/ci.yml", "src/deep/b.ts"],
        ["src/deep/b.ts"],
        ["No matches."],
    ]


def test_a_name_with_a_line_break_is_shown_whole_on_one_line(search, yard):
    late_binary = b"pin\n" + b"hay\n" * 50_000 + b"\0"
    fill(yard.root, {"a": "pin\n", "b\nc": "one\npin\n", "d": late_binary, "e\n--\nf": "pin\n"})
    found, named = search(call("fs_grep", pattern="pin", context=1), call("fs_glob", pattern="b*c"))
    assert [line for line in found if "pin" in line] == [
        "a:1:pin",
        r"b\nc:2:pin",
        "d:1:pin",
        r"e\n--\nf:1:pin",
    ]
    assert named == [r"b\nc"]


def test_grep_finds_by_content(search):
    assert search(
        call("fs_grep", pattern="needle"),
        call("fs_grep", pattern=r"needle \d+", ignore_case=True),
        call("fs_grep", pattern="eedle", glob="*.ts"),
        call("fs_grep", pattern="three", path="src/a.py"),
        call("fs_grep", pattern="--version"),
    ) == [
        [".github/ci.yml:1:needle", "src/deep/b.ts:1:needle"],
        ["src/a.py:2:Needle 42"],
        ["src/deep/b.ts:1:needle"],
        ["src/a.py:3:three"],
        ["No matches."],
    ]


def test_a_search_is_bounded_and_a_bad_one_says_why(search, yard):
    fill(yard.root, {"many": ("hay " * 200 + "\n") * 500})
    many, around, bad, lost = search(
        call("fs_grep", pattern="hay"),
        call("fs_grep", pattern="42", context=1),
        call("fs_grep", pattern="("),
        call("fs_glob", pattern="*", path="nowhere"),
    )
    assert (len(many) <= 201, max(map(len, many)) < 400, "may be more" in many[-1]) == (True, True, True)
    assert len(around) == 3
    assert bad[0].startswith("The search failed")
    assert "no file or folder" in lost[0]


def test_a_glob_that_names_its_own_folder_is_judged_and_looked_for_there(search, yard):
    inside, back, outside = search(
        call("fs_glob", pattern=f"{yard.root}/src/**/*.ts"),
        call("fs_glob", pattern="../a.*", path="src/deep"),
        call("fs_glob", pattern="../*"),
    )
    assert (inside, back) == (["src/deep/b.ts"], ["src/a.py"])
    assert "outside the workspace" in outside[0]


def test_brackets_in_the_workspaces_own_path_are_no_pattern(search, yard):
    yard.root = yard.root.rename(yard.folder / "project [old]")
    whole = f"{yard.root}/src/**/*.ts"
    assert search(call("fs_glob", pattern=whole), call("fs_grep", pattern="needle", glob=whole)) == [
        ["src/deep/b.ts"],
        ["src/deep/b.ts:1:needle"],
    ]


def test_a_pipe_is_not_waited_on(search, yard):
    os.mkfifo(yard.root / "pipe")
    assert "cannot be searched" in search(call("fs_grep", pattern="a", path="pipe"))[0][0]


def test_a_glob_narrows_a_grep_however_it_is_spelt_and_never_widens_it(search, yard):
    fill(yard.root, {".gitignore": "build/\n*.min.ts\n", "src/c.min.ts": "needle\n"})
    globs = ("./src/**/*.ts", "/src/**", f"{yard.root}/src/**/*.ts", "src", "**/*.{ts,py}", "!*.yml")
    *narrowed, everything = search(*(call("fs_grep", pattern="needle", glob=glob) for glob in (*globs, "*")))
    assert narrowed == [["src/deep/b.ts:1:needle"]] * len(globs)
    assert everything == [".github/ci.yml:1:needle", "src/deep/b.ts:1:needle"]


def test_a_line_ends_where_the_model_is_shown_it_to_end(search):
    assert search(call("fs_grep", pattern="needle$", path="src")) == [["src/deep/b.ts:1:needle"]]


def test_what_a_repository_around_this_one_ignores_is_still_found(search, yard):
    fill(yard.root, {".gitignore": "*\n"})
    git(yard.root / "src", "init")
    assert search(
        call("fs_glob", pattern="*.ts", path="src"), call("fs_grep", pattern="three", path="src")
    ) == [
        ["src/deep/b.ts"],
        ["src/a.py:3:three"],
    ]
