"""Starting an engine only to hear what it offers."""

from contextlib import AsyncExitStack

from workyard.computer.machine import Opening
from workyard.computer.protocol import Admission
from workyard.computer.remote.report import ComputerReport
from workyard.engine.acp.introducing import introduce
from workyard.engines.listing import EngineStatus, computer_for_engine, status_on
from workyard.engines.signing import reach
from workyard.engines.using import engine_for
from workyard.errors import InvalidInput
from workyard.operations import Body, Caller, Services, operation
from workyard.store.schema import new_id
from workyard.values.terms import Access

_LEAST = Access(profile="read-only", network="none", git="local")


class EngineCheck(Body):
    computer: str | None = None
    """Left out, it is the first that can run the engine."""


@operation("POST", "/engines/{engine}/check")
async def check_engine(services: Services, caller: Caller, engine: str, body: EngineCheck) -> EngineStatus:
    """Starts it in a read-only sandbox, to learn its models and usage windows. It is given no prompt."""
    computer = await computer_for_engine(services, caller, engine, body.computer)
    known, machine, _ = await reach(services, caller, computer)
    name = new_id("check")
    async with AsyncExitStack() as stack:
        if known.report and not known.report.checkouts:
            root = _to_run_in(known.report)
        else:
            await machine.folders.make(root := f"{machine.facts.runs}/{name}")
            stack.push_async_callback(machine.folders.remove, root)
        stack.push_async_callback(machine.conversations.remove, name)
        opened = await machine.open(Opening(name, root, _LEAST), _refuse)
        stack.push_async_callback(opened.close)
        found = await engine_for(services, engine, caller.person, known.id, opened)
        started = await found.start(True)  # as safe, since the folder may be a project's
        await found.on_offering(await introduce(started, found.manner, root))
    return await status_on(services, caller, engine, known.id)


def _to_run_in(report: ComputerReport) -> str:
    """A paired computer starts nothing outside its owner's list."""
    if root := next((folder.path for folder in report.folders if folder.run), None):
        return root
    raise InvalidInput("That computer allows no folder to run in. See `workyard paired allow` on it.")


async def _refuse(host: str, port: int) -> Admission:
    return Admission(False, "An engine that is being checked reaches only its own hosts.")
