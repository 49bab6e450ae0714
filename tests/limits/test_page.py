"""docs/limits.md says what the code does."""

import ast
import re
import tomllib
from importlib import import_module
from pathlib import Path

TESTS = Path(__file__).parents[1]
ROWS = re.findall(
    r"^\| (?!What \|).* \| (.*) \|$", (TESTS.parent / "docs/limits.md").read_text(), re.MULTILINE
)
TESTED = tomllib.loads((TESTS / "limits/tested.toml").read_text())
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


def test_each_limit_names_a_test_that_exists():
    for file, tests in TESTED.items():
        defined = re.findall(r"^(?:async )?def (test_\w+)\(", (TESTS / file).read_text(), re.MULTILINE)
        assert tests.keys() - defined == set(), file
    tested = [limit for tests in TESTED.values() for limits in tests.values() for limit in limits]
    assert sorted(tested) == sorted(f"{module}.{name}" for module, name, _ in stated())


def test_each_limit_that_raises_an_error_is_on_the_page():
    source, found = TESTS.parent / "src/workyard", set()
    for file in source.rglob("*.py"):
        own = re.findall(r"^(MAX_\w+) = \d", text := file.read_text(), re.MULTILINE)
        module = ".".join(file.relative_to(source).with_suffix("").parts)
        for node in ast.walk(ast.parse(text)) if own else ():
            if isinstance(node, ast.If) and isinstance(node.body[0], ast.Raise):
                words = re.findall(r"\w+", ast.unparse(node.test))
                found |= {(module, name) for name in own if name in words}
    assert len(found) > 50
    small = {("runs.announcing.setup", "MAX_PORT"), ("surfaces.showing", "MAX_HOST_CHARS")}
    assert found - small - {(module, name) for module, name, _ in stated()} == set()
