"""The process that `workyard pair` leaves running."""

import asyncio
import platform
from collections.abc import Callable, Mapping

from workyard.computer.git.running import Installation
from workyard.computer.paired.allowed import Allowed, check_harmless
from workyard.computer.paired.dialling import Dialler, State
from workyard.computer.paired.records import Records
from workyard.computer.paired.rules import fenced
from workyard.computer.remote.greeting import VERSION
from workyard.computer.remote.host import Host
from workyard.computer.remote.report import ComputerReport
from workyard.computer.sandbox import backends
from workyard.computer.toolchains import trusted_path
from workyard.errors import WorkyardError
from workyard.racing import first_of

LOOK_SECONDS = 0.25


async def serve_paired(
    records: Records,
    environ: Mapping[str, str],
    on_state: Callable[[State, str], None],
    on_list: Callable[[Allowed], None],
) -> None:
    """It returns once the pairing has been forgotten here. A list that cannot be read ends it, too."""
    paired, allowed = records.required(), records.allowed()
    data, environ = records.furnish(paired), allowed.without_its_programs(environ)
    sandbox = await backends.choose(records.settings.sandbox, trusted_path(environ, [str(data)]))
    if sandbox.name == "none" and records.settings.sandbox is None:
        raise WorkyardError(
            "This computer has no sandbox, so it cannot hold a server to its list.",
            tip="See `workyard doctor` for the fix.",
        )

    def report_of(allowed: Allowed) -> ComputerReport:
        for folder in allowed.folders:  # the file may have been edited
            check_harmless(folder, records.settings.home)
        return ComputerReport(
            **dict(allowed), system=platform.system(), version=VERSION, backend=sandbox.name
        )

    async def follow(known: Allowed) -> None:
        on_list(known)
        while records.pairing() == paired:
            if (now := records.allowed()) != known:
                path = environ["PATH"]
                environ.update(now.without_its_programs(environ))  # for good: what was put there stays there
                if not now.covers(known) or environ["PATH"] != path:
                    await host.close()  # what is open cannot be narrowed
                host.tell(report_of(known := now))
                on_list(now)
            await asyncio.sleep(LOOK_SECONDS)

    host = Host(fenced(Installation(data, environ, sandbox.name), records.allowed), report_of(allowed))
    await first_of(Dialler(host, paired.server, paired.secret, on_state).stay(), follow(allowed))
