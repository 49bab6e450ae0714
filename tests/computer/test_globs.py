import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from tests.support.folders import boundary_of, fill
from tests.support.yard import PATIENCE_S
from workyard.computer.globs import MAX_DOUBLE_STARS, MAX_IGNORE_BYTES, matcher
from workyard.computer.walking import walk
from workyard.errors import InvalidInput

STARRY, LONG = "*a" * 30 + "*b", "a" * 200  # tried every way, these would never end


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    monkeypatch.setattr("workyard.computer.walking.SECONDS", PATIENCE_S)


def joined(pieces):
    names = st.lists(st.sampled_from(pieces), min_size=1, max_size=5).map("".join)
    return st.lists(names, min_size=1, max_size=3).map("/".join)


@settings(max_examples=300)
@given(joined(["*", "*", "a", "b", "?", "[ab]", r"\*"]), st.lists(joined(["a", "b", "*"]), min_size=5))
def test_a_glob_matches_what_pathspec_alone_would(glob, paths):
    assert [*matcher(glob).match_files(paths)] == [*GitIgnoreSpec.from_lines([glob]).match_files(paths)]


def test_many_stars_are_matched_to_an_end_in_a_glob_and_in_an_ignore_file(tmp_path):
    assert [*matcher(STARRY).match_files([LONG, f"{LONG}b"])] == [f"{LONG}b"]
    fill(tmp_path, {".gitignore": STARRY, LONG: "", f"{LONG}b": ""})
    assert sorted(walk(boundary_of(tmp_path), "").lines) == [".gitignore", LONG]


@pytest.mark.parametrize("glob", ["**/a/" * (MAX_DOUBLE_STARS + 1), "[z-a]", "a\\"])
def test_what_is_no_pattern_is_an_error_in_a_glob_and_is_passed_over_in_an_ignore_file(tmp_path, glob):
    with pytest.raises(InvalidInput, match="not a valid glob"):
        matcher(glob)
    fill(tmp_path, {".gitignore": f"{glob}\n.*", "a/a/a/a/b": ""})
    assert walk(boundary_of(tmp_path), "").lines[-1] == "a/a/a/a/b"


def test_an_ignore_file_past_its_limit_is_cut_between_lines(tmp_path):
    fill(tmp_path, {".gitignore": ".*\n".ljust(MAX_IGNORE_BYTES - 2, "#") + "\n*.log\n", "kept": ""})
    assert walk(boundary_of(tmp_path), "").lines == ("kept",)
