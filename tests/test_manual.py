"""The manual's links lead somewhere, and its commands exist."""

import re
from pathlib import Path

from typer.main import get_command

from workyard.cli.main import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "web/README.md", *sorted((ROOT / "docs").rglob("*.md"))]
COMMAND = re.compile(r"(?:^|[`(]|bin/)(?:workyard|scripts/start) ([a-z][^`|)#\n]*)", re.MULTILINE)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links_in(page):
    for path, heading in re.findall(r"\]\((?!\w+:)([^)#\s]*)#?([^)\s]*)", re.sub(r"`.*?`", "", prose(page))):
        yield (page.parent / path).resolve() if path else page, heading


def headings_of(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_each_link_leads_to_a_file_and_a_heading_in_it():
    broken = [
        f"{page.name}: {target.name}#{heading}"
        for page in PAGES
        for target, heading in links_in(page)
        if not target.exists() or (heading and heading not in headings_of(target))
    ]
    assert broken == []


def test_each_page_is_in_one_of_the_two_lists():
    lists = ROOT / "README.md", ROOT / "docs/reference/README.md"
    listed = {target for page in lists for target, _ in links_in(page)}
    assert set(PAGES[2:]) <= listed


def test_each_command_and_each_of_its_flags_exists():
    root, unknown = get_command(app), []
    lines = [line for page in PAGES for line in COMMAND.findall(page.read_text())]
    assert len(lines) > 100
    for line in lines:
        command, words = root, re.sub(r"\".*?\"|'.*?'| -- .*", "", line).split()
        while words and words[0] in getattr(command, "commands", ()):
            command = command.commands[words.pop(0)]
        known = {"--help"} | {flag for each in command.params for flag in each.opts + each.secondary_opts}
        is_no_command = hasattr(command, "commands") and words and words[0][0].islower()
        if is_no_command or {*re.findall(r"(?<![\w-])--?[A-Za-z][\w-]*", " ".join(words))} - known:
            unknown.append(line)
    assert unknown == []
