import pytest

from workyard.computer.edits import MAX_EDIT_BYTES, apply_edit
from workyard.computer.protocol import Overwrite, Replace
from workyard.errors import InvalidInput

EDITS = {
    "crlf is matched by lf and kept": (b"a=1\r\nb=2\r\n", "a=1\nb=2", "a=3\nb=4", b"a=3\r\nb=4\r\n"),
    "new lines get crlf": (b"a=1\r\nb=2\r\n", "a=1", "a=1\nc=3", b"a=1\r\nc=3\r\nb=2\r\n"),
    "no half of a crlf stays": (b"a\r\nb\r\nc\r\n", "\nb", "", b"a\r\nc\r\n"),
    "lf is matched by crlf and kept": (b"a\nb\n", "a\r\nb", "c\r\nd", b"c\nd\n"),
    "spelled line ends are meant": (b"a\r\nb\r\n", "a\r\n", "a\n", b"a\nb\r\n"),
    "mixed line ends stay mixed": (b"a\nb\r\nc\r\nd\ne\n", "b\nc", "x\ny", b"a\nx\r\ny\r\nd\ne\n"),
    "latin-1 bytes stay": (b"a=1\n# caf\xe9\n", "a=1", "a=2", b"a=2\n# caf\xe9\n"),
    "a bom stays": (b"\xef\xbb\xbfa=1\n", "a=1", "a=2", b"\xef\xbb\xbfa=2\n"),
    "tabs and spaces stay": (b"\t a\n \tb \n", "a", "c", b"\t c\n \tb \n"),
    "trailing space in the file": (b"a  \nb\t\nc \n", "a\nb\n", "x\n", b"x\nc \n"),
    "trailing space in old": (b"ab\na\n", "a  ", "x", b"ab\nx\n"),
    "the next line's indent": (b"a \n    b\n", "a\n  ", "x\n", b"x\n  b\n"),
    "an exact match wins": (b"a \nb\na\nb\n", "a\nb", "x", b"a \nb\nx\n"),
    "no final newline is added": (b"a", "a", "b", b"b"),
    "patterns are plain text": (b"a.*(\n", ".*(", r"\1\g<0>\n", b"a\\1\\g<0>\\n\n"),
}


@pytest.mark.parametrize(("content", "old", "new", "expected"), EDITS.values(), ids=EDITS)
def test_an_edit_changes_only_what_it_matched(content, old, new, expected):
    assert apply_edit("f", content, Replace(old, new)) == (expected, 1)


def test_every_match_is_replaced_on_request():
    assert apply_edit("f", b"a\r\nba\r\n", Replace("a", "x\ny", every=True)) == (b"x\r\ny\r\nbx\r\ny\r\n", 2)


OVERWRITES = {
    "a bom is not doubled": (b"\xef\xbb\xbfa", "\ufeffb", b"\xef\xbb\xbfb"),
    "spelled line ends are meant": (b"a\r\n", "b\r\nc\n", b"b\r\nc\n"),
    "the same text converts": (b"\xef\xbb\xbfa\r\n", "a\n", b"a\n"),
    "emptied": (b"\xef\xbb\xbfa\r\n", "", b""),
    "a binary file passes nothing on": (b"\0\r\n", "a\n", b"a\n"),
}


@pytest.mark.parametrize(("content", "new", "expected"), OVERWRITES.values(), ids=OVERWRITES)
def test_an_overwrite_is_taken_at_its_word_where_it_can_be(content, new, expected):
    assert apply_edit("f", content, Overwrite(new)) == (expected, 1)


REFUSALS = [
    (b"a\r\nb", Replace("a\nb\n", "z"), "last line has no line end"),
    (b"x\ny\nx\n", Replace("x", "z"), "at lines 1, 3\\."),
    (b"x\n" * 50, Replace("x", "z"), "19, 20 and more"),
    (b"x\nx\nx\n", Replace("x\nx", "z"), "at lines 1, 2\\."),
    (b"if a:\n\tb()\n", Replace("if a:\n    b()", "z"), "line 2 differs only in spaces or tabs"),
    (b"one\ntwo\nthree\n", Replace("two\ntree", "z"), "line 3 differs: the file has 'three'"),
    (b"a\nreturn total\n", Replace("return totals", "z"), "nearest text is at line 2"),
    (b"a\n", Replace("     1\ta", "z"), "line numbers"),
    (b"caf\xe9\n", Replace("caf\ufffd", "z"), "not UTF-8"),
    (b"a\n", Replace("  ", "z"), "Read the file again"),
    (b"a\n", Replace("", "z"), "empty"),
    (b"a\n", Replace("a", "a"), "the same"),
    ("a\n".encode("utf-16"), Replace("a", "b"), "not UTF-8 text"),
    (b"a\n", Replace("a", "\ud83d"), "`new` holds half of a surrogate pair"),
    (b"", Overwrite("\udc80"), "`content` holds half of a surrogate pair"),
    (b"", Overwrite("x" * (MAX_EDIT_BYTES + 1)), "limit of 10 MB"),
    (b"a" * 2_000, Replace("a", "b" * 10_000, every=True), "limit of 10 MB"),
]


@pytest.mark.parametrize(("content", "edit", "message"), REFUSALS, ids=[row[2] for row in REFUSALS])
def test_an_edit_that_cannot_be_made_says_why(content, edit, message):
    with pytest.raises(InvalidInput, match=message):
        apply_edit("f", content, edit)
