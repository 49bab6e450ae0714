from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workyard.runs.queueing.naming import is_safe, numbered, slug_for

RUN = "r_0123456789ab"


@pytest.mark.parametrize("name", ["fix", "a-1", "2fa", "a" * 40, "console", "com10"])
def test_a_safe_suggestion_is_taken(name):
    assert slug_for(name, "The title", RUN) == name


@pytest.mark.parametrize(
    "name",
    [
        *(
            None,
            "",
            "ab",
            "a" * 41,
            "123",
            "1-2",
            "-abc",
            "abc-",
            "Fix",
            "a b",
            "a_b",
            "../up",
            "a/b",
            "café",
        ),
        *("abc\n", "runs", "files", "projects", "worktrees", "con", "prn", "aux", "nul", "com1", "lpt9"),
    ],
)
def test_any_other_falls_back_to_the_title(name):
    assert slug_for(name, "Fix the café's “log-in”!", RUN) == "fix-the-cafe-s-log-in"


@pytest.mark.parametrize("title", ["修复登录", "CON", "Runs", "42", "?!"])
def test_a_title_that_gives_no_safe_name_falls_back_to_a_suffix(title):
    assert slug_for(None, title, RUN) == "task-6789ab"


def test_a_long_title_is_cut_between_words():
    title = "Make the importer tolerate byte order marks in every file"
    assert slug_for(None, title, RUN) == "make-the-importer-tolerate-byte-order"


@given(st.text(), st.text() | st.text("0123456789-", min_size=30, max_size=45).map("{}a".format))
def test_every_name_and_every_clash_of_it_is_safe(suggested, title):
    names = list(islice(numbered(slug_for(suggested, title, RUN)), 12))
    assert all(map(is_safe, names))
    assert len(set(names)) == len(names)
