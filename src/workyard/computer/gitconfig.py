"""Git's settings inside the sandbox, where the person's own configuration is out of sight."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from workyard.computer.survey import Site, Survey

_CARRIED = ("user.name", "user.email", "init.defaultbranch", "core.autocrlf", "safe.directory")
_LFS = ("filter.lfs.clean", "filter.lfs.smudge", "filter.lfs.process", "filter.lfs.required")
_FORCED = {
    "commit.gpgsign": "false",  # the keys are hidden
    "tag.gpgsign": "false",
    "gc.auto": "0",  # it would prune the working trees that it cannot see
    "maintenance.auto": "false",
}


def configure_git(site: Site, found: Survey, environ: Mapping[str, str]) -> dict[str, str]:
    """Write the settings to the conversation's folder, and return the variables that put them to use.

    They stand in for the system's, so that a repository's own still come first.
    """
    config, ignore = site.folder / "gitconfig", site.folder / "gitignore"
    personal = [(each.key, each.value) for each in found.git_settings if each.scope in ("system", "global")]
    commits = any(site.root.is_relative_to(repository.top) for repository in found.committable)
    carried = _CARRIED + _LFS * commits  # Git LFS writes in the Git folder, even for `git status`
    entries = [
        ("include.path", "/etc/gitconfig"),
        ("core.excludesfile", str(ignore)),
        *((key, value) for key, value in personal if key in carried),
    ]
    config.write_bytes(os.fsencode("".join(_entry(key, value) for key, value in entries)))
    # The files hidden around a subfolder are ignored too, or `git add -A` would trip on their masks.
    masks = os.fsencode("".join(f"\n{_pattern(name)}" for name in found.neighbours))
    usual = f"{environ.get('XDG_CONFIG_HOME') or '.config'}/git/ignore"
    ignore.write_bytes(_personal_ignores(site, found, dict(personal).get("core.excludesfile", usual)) + masks)
    variables = {"GIT_CONFIG_SYSTEM": str(config), "GIT_CONFIG_COUNT": str(len(_FORCED))}
    for index, (key, value) in enumerate(_FORCED.items()):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return variables


def _entry(key: str, value: str) -> str:
    section, _, name = key.rpartition(".")
    quoted = re.sub(r'["\\]', r"\\\g<0>", value).replace("\n", r"\n")
    return f'[{section}]\n\t{name} = "{quoted}"\n'


def _personal_ignores(site: Site, found: Survey, named: str) -> bytes:
    file = Path(os.path.realpath(site.user_home / named.removeprefix("~/")))
    zone = found.boundary.zone_of(str(file))
    with suppress(OSError):
        if file.is_file() and (zone is None or zone.mode != "hidden"):
            return file.read_bytes()
    return b""


def _pattern(name: str) -> str:
    return "/" + re.sub(r"[\\*?\[ ]", r"\\\g<0>", name).replace("\n", "?")
