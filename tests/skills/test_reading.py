import pytest

from workyard.errors import InvalidInput
from workyard.skills.declared import has_any
from workyard.skills.reading import read_skill

CLEAN = """\
---
name: review
description: Review Zoë's code.
allowed-tools: Bash(git diff:*) Read
---
# Steps

Read it.

---
Then judge.
"""


def changed(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new, 1).encode()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        f"\n\n{CLEAN}\n\n".encode(),
        CLEAN.rstrip().encode(),
        changed("Read\n---", "Read  \n--- \t"),
        changed("Review Zoë's code.", ">\n  Review Zoë's\n  code."),
        changed("description: ", "description:\xa0"),
        changed("Bash(git diff:*) Read", "Bash(git diff:*), Read"),
        changed("Bash(git diff:*) Read", "\n  - Bash(git diff:*)\n  - Read"),
        changed("name:", "# Ours\nlicense: MIT\nmetadata:\n  version: 1.0\nmodel: any\nname:"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert dict(read_skill("review", content)) == {
        "name": "review",
        "description": "Review Zoë's code.",
        "allowed_tools": ["Bash(git diff:*)", "Read"],
        "instructions": "# Steps\n\nRead it.\n\n---\nThen judge.",
    }


FAULTS = {
    "must begin with": b"# Only Markdown",
    "not UTF-8": CLEAN.encode("utf-16"),
    "in line 3: .* needs quotes": changed("Review Zoë's", "Use when: reviewing"),
    "no `description`": changed("description", "summary"),
    "no `name`": changed(" review", ""),
    "`name` is wrong: must be lower-case": changed("review", "Re--view"),
    "that of its folder": changed("review", "other"),
    "`description` is wrong.*1024": changed("Review", "x" * 1_024),
    "`description` is wrong": changed("Review Zoë's code.", "[a, b]"),
    "`description` is wrong: ": changed("Review Zoë's code.", '"\\ud800"'),
    "`allowed-tools` is wrong": changed("Bash(git diff:*) Read", "{a: b}"),
    "lines such as": b"---\n- a\n---\n",
    "does not allow": changed("Review", "\x07"),
    "over 100,000 bytes": CLEAN.encode() + b"x" * 100_000,
    "over 8,000 characters": changed("name:", "# " + "x" * 8_000 + "\nname:"),
    "nested too deeply": changed("name:", "a:\n" + "- " * 3_000 + "\nname:"),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_malformed_file_is_refused_with_its_cause(cause):
    with pytest.raises(InvalidInput, match=cause):
        read_skill("review", FAULTS[cause])


def test_aliases_are_not_expanded_and_tags_make_nothing():
    doubling = "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60))
    front = f"a0: &a0 {{x: y}}\n{doubling}name: !!python/name:os.getcwd review"
    assert read_skill("review", changed("name: review", front)).name == "review"
    with pytest.raises(InvalidInput, match="`description` is wrong"):
        read_skill("review", f"---\n{front}\ndescription: *a60\n---\n".encode())


def test_other_products_names_for_tools_mean_ours():
    for declared in ("Bash(git:*)", "Read", "SHELL", "fs_*"):
        assert has_any(["Unknown", declared], ["shell", "fs_read"])
    assert not has_any(["Write", "WebFetch(domain:example.com)", "Unknown"], ["shell", "fs_read"])
