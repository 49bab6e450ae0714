import re

from hypothesis import given
from hypothesis import strategies as st

from workyard.computer.diffs import MAX_COMPARED_LINES, MAX_DIFF_CHARS, compare

texts = st.lists(st.sampled_from(["a\n", "b\n", "ab\n", "\n"]), max_size=20)


def numbered(count):
    return b"".join(b"line %d\n" % number for number in range(1, count + 1))


def patched(lines, diff):
    result, position = [], 0
    for line in diff.splitlines(keepends=True):
        if header := re.match(r"@@ -(\d+),(\d+) ", line):
            start = int(header[1]) - (header[2] != "0")
            result += lines[position:start]
            position = start
            continue
        if line[0] != "+":
            assert lines[position] == line[1:]
            position += 1
        if line[0] != "-":
            result.append(line[1:])
    return result + lines[position:]


@given(texts, texts, texts, texts)
def test_a_diff_turns_the_old_text_into_the_new(head, old, new, tail):
    before, after = head + old + tail, head + new + tail
    change = compare("f", "".join(before).encode(), "".join(after).encode())
    assert patched(before, change.diff) == after
    assert change.lines_added - change.lines_removed == len(after) - len(before)


def test_one_line_of_a_long_file_gets_one_hunk_with_context():
    before = numbered(2 * MAX_COMPARED_LINES)
    change = compare("f", before, before.replace(b"line 150000\n", b"other\n"))
    assert change.diff == (
        "@@ -149997,7 +149997,7 @@\n line 149997\n line 149998\n line 149999\n"
        "-line 150000\n+other\n line 150001\n line 150002\n line 150003\n"
    )


def test_a_missing_final_newline_is_shown():
    assert compare("f", b"a\n", b"a").diff == "@@ -1,1 +1,1 @@\n-a\n+a\n\\ No newline at end of file\n"


def test_a_long_diff_is_cut_and_its_counts_are_whole():
    change = compare("f", None, numbered(9_000))
    assert (change.change, change.lines_added, change.lines_removed) == ("added", 9_000, 0)
    assert len(change.diff) < MAX_DIFF_CHARS + 100
    assert change.diff.endswith("\\ Cut at 20,000 characters\n")


def test_the_worst_case_of_difflib_still_gets_an_answer():
    before = numbered(60_000)
    change = compare("f", before, re.sub(rb"([02468])\n", rb"\1!\n", before))
    assert change.lines_added == change.lines_removed >= 30_000


def test_a_change_too_large_to_compare_says_so():
    assert "Too large to compare" in compare("f", b"a\n", numbered(MAX_COMPARED_LINES + 1)).diff


def test_a_binary_file_has_no_lines():
    change = compare("f", b"\0a", None)
    assert (change.change, change.lines_removed, change.diff) == ("deleted", None, None)
