"""Changed files that may run later, outside any sandbox. They are known by name, so some are missed."""

import json
import re
from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import Row

from workyard.computer.descriptors import printable
from workyard.computer.snapshotting import Comparison, Snapshots
from workyard.computer.versions import Version, content_of
from workyard.errors import NotFound
from workyard.operations import Services
from workyard.values import Value
from workyard.values.changes import Span
from workyard.workspaces.machines import snapshots_of

NO_GUARANTEE = "No flag is no guarantee: any changed file can hold code that runs later."
REMEMBERED_RUNS = 256

_KINDS = {
    "Git may run it as a hook": r"""
        \.git/hooks(/.*)? | (\.githooks|\.husky)/.* | \.pre-commit-config\.ya?ml | \.?lefthook[\w.-]*
        | hooks/((pre|post)-[a-z-]+ | (prepare-commit|commit|applypatch)-msg)""",
    "It tells Git what to run": r"\.git | \.git/config | \.gitconfig",
    "CI runs it, often with secrets": r"""
        \.(github|gitea|forgejo)/(workflows|actions)/.* | \.(circleci|buildkite|woodpecker)/.* | Jenkinsfile
        | (\.gitlab-ci|\.travis|\.drone|\.woodpecker|\.?azure-pipelines|bitbucket-pipelines)\.ya?ml""",
    "It runs when you enter the folder": r"\.envrc | \.?mise(\.\w+)?\.toml",
    "An editor may run it": r"""
        \.vscode/(tasks|launch|settings)\.json | [^/]*\.code-workspace | \.zed/(tasks|settings)\.json
        | \.idea/(runConfigurations/.*|workspace\.xml) | \.run/.* | \.devcontainer(/.*|\.json)
        | \.exrc | \.nvim\.lua | \.dir-locals\.el""",
    "Building runs it": r"(GNU)?makefile(\.am|\.in)? | [^/]*\.mk | \.?justfile | Rakefile | build\.rs",
    "Installing the package runs it": r"setup\.py | binding\.gyp | \.pnpmfile\.cjs",
    "pytest runs it": r"conftest\.py",
    "Python runs it when it starts": r"[^/]*\.pth | (site|user)customize\.py",
}
_PATTERNS = {
    reason: re.compile(rf"(?:^|/)(?:{names})\Z", re.IGNORECASE | re.VERBOSE | re.DOTALL)
    for reason, names in _KINDS.items()
}
_LIFECYCLES = {
    "package.json": re.compile(
        "(pre|post)?(install|uninstall|prepare|publish|version)|prepublishOnly|(pre|post)pack|dependencies"
    ),
    "composer.json": re.compile("(pre|post)-.*"),
}


class ReviewFlag(Value):
    path: str
    reason: str


_remembered: OrderedDict[tuple[str, Span], list[ReviewFlag]] = OrderedDict()
"""A span names the content of two snapshots, so its flags never change. It goes with its computer."""


async def flags_of(services: Services, run: Row[Any], span: Span | None) -> list[ReviewFlag]:
    if not (run.folder and span):
        return []
    if (key := (run.computer, span)) not in _remembered:
        with suppress(NotFound):  # its snapshots have gone, which the review says
            async with snapshots_of(services, run.computer, run.folder) as snapshots:
                _remembered[key] = await _flags(snapshots, await snapshots.compare(span))
        if len(_remembered) > REMEMBERED_RUNS:
            _remembered.popitem(last=False)
    return _remembered.get(key, [])


async def _flags(snapshots: Snapshots, comparison: Comparison) -> list[ReviewFlag]:
    reasons = {path: _by_name(path) for path in comparison.others}
    for path, old, new, _ in comparison.files:
        if new:
            by_content = path.rpartition("/")[2].lower() in _LIFECYCLES
            reasons[path] = why_flagged(path, await snapshots.versions([old, new]) if by_content else ())
    return [
        ReviewFlag(path=printable(path), reason=reason) for path, reason in sorted(reasons.items()) if reason
    ]


def why_flagged(path: str, history: Sequence[Version | None]) -> str | None:
    """Of a file that is there now. Only a package's manifest needs its `history`, from first to last."""
    if lifecycle := _LIFECYCLES.get(path.rpartition("/")[2].lower()):
        old, new = _scripts(history[0]), _scripts(history[-1])
        if new is None:
            return "Its scripts cannot be read, and a package manager may run them"
        changed = [name for name in new if lifecycle.fullmatch(name) and new[name] != (old or {}).get(name)]
        return f"A package manager runs its changed {', '.join(changed)[:200]} script" if changed else None
    return _by_name(path)


def _by_name(path: str) -> str | None:
    return next((reason for reason, names in _PATTERNS.items() if names.search(path)), None)


def _scripts(manifest: Version | None) -> dict[str, object] | None:
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        scripts = json.loads(content_of(manifest)).get("scripts") or {}
        return {ascii(name)[1:-1]: script for name, script in scripts.items()}
    return None
