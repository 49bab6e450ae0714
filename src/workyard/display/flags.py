"""Options in the words of the command line."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from workyard.values.terms import Access


def as_flags(options: dict[str, Any]) -> str:
    """Options as a person would type them."""
    names = {"profile": "access", "access_profile": "access", "hosts": "allow-host", "folders": "add-dir"}

    def words(name: str, item: object) -> list[str]:
        flag = names.get(name, name.replace("_", "-"))
        return [f"--{'' if item else 'no-'}{flag}"] if isinstance(item, bool) else [f"--{flag}", str(item)]

    return shlex.join(
        word
        for name, value in options.items()
        for item in (value if isinstance(value, tuple | list) else [value])
        for word in words(name, item)
    )


def flags_to_widen(access: "Access", needs: "Access") -> str:
    wider = {name: value for name, value in needs if value != getattr(access, name)}
    for name in wider.keys() & {"hosts", "folders"}:
        wider[name] = [item for item in wider[name] if item not in getattr(access, name)]
    if "folders" in wider:  # only one that exists can be added
        paths = map(Path, wider["folders"])
        wider["folders"] = [
            next((p for p in (path, *path.parents[:-1]) if p.is_dir()), path) for path in paths
        ]
    return as_flags(wider)
