"""Records the version in pyproject.toml, in its own folder. Run it last before a release, and never after.

python -m tests.promises
"""

import json
import shutil
import tempfile
from pathlib import Path

from tests.promises import surface, tour
from tests.promises.releases import CURRENT
from tests.promises.sample.making import make_backups


def by_lines(value, depth):
    """JSON with one line for each route, command or name, so that a diff shows what changed."""
    if not (depth and isinstance(value, dict) and value):
        return json.dumps(value, sort_keys=True, separators=(",", ":"))
    lines = (f"{json.dumps(key)}:{by_lines(each, depth - 1)}" for key, each in sorted(value.items()))
    return "{\n" + ",\n".join(lines) + "\n}"


with tempfile.TemporaryDirectory() as name:
    (made := Path(name, "made")).mkdir()
    parts = surface.snapshots(Path(name, "home")) | {"printed": tour.printed(Path(name, "tour"))}
    for part, snapshot in parts.items():
        depth = 3 if part in ("openapi", "printed") else 1
        (made / f"{part}.json").write_text(by_lines(snapshot, depth) + "\n")
    make_backups(made)
    shutil.rmtree(CURRENT, ignore_errors=True)
    shutil.copytree(made, CURRENT, copy_function=shutil.copyfile)
print(f"Wrote {CURRENT}")
