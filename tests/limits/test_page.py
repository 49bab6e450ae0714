"""docs/limits.md says what the code does."""

import re
import tomllib
from importlib import import_module
from pathlib import Path

TESTS = Path(__file__).parents[1]
ROWS = re.findall(
    r"^\| (?!What \|).* \| (.*) \|$", (TESTS.parent / "docs/limits.md").read_text(), re.MULTILINE
)
LIMIT = re.compile(r'\[([\d,.]+) ?(\w*)\]\(\.\./src/workyard/([\w/]+)\.py "(\w+)"\)')


def stated():
    for row in ROWS:
        number, unit, path, name = LIMIT.fullmatch(row).groups()
        scale = {"KB": 10**3, "MB": 10**6, "GB": 10**9}.get(unit, 1)
        yield path.replace("/", "."), name, float(number.replace(",", "")) * scale


def test_each_number_is_that_of_its_constant():
    assert len(ROWS) > 100
    for module, name, number in stated():
        assert getattr(import_module(f"workyard.{module}"), name) == number, (module, name)


def test_each_limit_names_the_file_that_tests_it():
    tested = tomllib.loads((TESTS / "limits/tested.toml").read_text())
    assert [file for file in tested if not (TESTS / file).exists()] == []
    assert {limit for limits in tested.values() for limit in limits} == {f"{m}.{n}" for m, n, _ in stated()}
