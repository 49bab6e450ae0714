"""Tells a host when an artifact that it has open has changed, whatever changed it."""

from collections.abc import Collection
from contextlib import suppress
from itertools import islice

from workyard.conversations.hosts import Host
from workyard.conversations.runtime import Runtime
from workyard.errors import WorkyardError
from workyard.operations import Caller
from workyard.surfaces.reader import Reader
from workyard.surfaces.resolving import resolve
from workyard.surfaces.rights import enter
from workyard.values.details import Surfaces

MAX_WATCHED = 500
"""Files, for one host. Those of its active artifact come first."""
PRESENCE_SECONDS = 1.0


async def follow(runtime: Runtime, caller: Caller, host: Host, shown: Surfaces) -> None:
    """Until the tab has gone, or the workspace may no longer be read."""
    paths = list(filter(None, dict.fromkeys([shown.active, *shown.open])))
    if not paths:
        return
    sources: dict[str, dict[str, str | None]] = {path: {} for path in paths}
    with suppress(WorkyardError):
        while True:
            here = await enter(runtime, caller, host.workspace)
            for path in paths:
                reader = Reader(here)
                with suppress(WorkyardError):  # what is missing is watched too
                    await resolve(reader, caller, host.workspace, path)
                sources[path] = reader.stamps
                runtime.hub.artifact_changed(host.tab, host.workspace, path)
            known = dict(
                islice((each for stamps in sources.values() for each in stamps.items()), MAX_WATCHED)
            )
            changed: Collection[str] = ()
            while not changed:
                if not runtime.hosts.is_there(host):
                    return
                changed = await here.files.changes(known, PRESENCE_SECONDS)
            paths = [path for path, stamps in sources.items() if not stamps.keys().isdisjoint(changed)]
