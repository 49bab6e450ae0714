"""The sandbox that one person's terminals in one place share, as a conversation's commands share theirs."""

from collections.abc import Callable
from contextlib import suppress

from workyard.computer.folders import remove_folder
from workyard.computer.machine import Opening
from workyard.computer.protocol import Admission, Computer
from workyard.conversations.rules import rules_of
from workyard.errors import InvalidInput, Offline
from workyard.instance.machine import isolates_members
from workyard.operations import Caller, Services
from workyard.policy import hosts
from workyard.policy.effects import Reaches
from workyard.policy.gate import Policy, judge
from workyard.projects.network import hosts_of
from workyard.store.schema import new_id
from workyard.terminals.rights import Place
from workyard.workspaces.leftovers import remove_conversation_folder
from workyard.workspaces.machines import committer_on, machine_of

_PREFIX = "terminals"


class Sandbox:
    computer: Computer

    def __init__(self, services: Services, place: Place, on_refusal: Callable[[str], None]) -> None:
        self._services = services
        self._place = place
        self._on_refusal = on_refusal
        self._name = new_id(_PREFIX)

    async def open(self, caller: Caller) -> None:
        services, place = self._services, self._place
        machine = await machine_of(services, place.computer, caller.environ or services.environ)
        guest = await services.database.read(lambda db: committer_on(db, place.computer, caller.person))
        opening = Opening(self._name, place.root, place.access, committer=guest)
        self.computer = await machine.open(opening, self._admit)
        if guest and not isolates_members(self.computer.enforcement.backend):
            await self.close()
            raise InvalidInput(
                "This computer's sandbox cannot keep members apart, so only the operator can open a terminal."
            )

    async def close(self) -> None:
        with suppress(Offline):
            await self.computer.close()
        await remove_conversation_folder(self._services, self._place.computer, self._name)

    async def _admit(self, host: str, port: int) -> Admission:
        place = self._place
        rules, listed = await self._services.database.read(
            lambda db: (rules_of(db, place.person, place.workspace), hosts_of(db, place.project))
        )
        boundary, sandboxed = self.computer.boundary, self.computer.enforcement.backend != "none"
        policy = Policy(
            frozenset(), place.access, boundary, sandboxed, "balanced", rules, project_hosts=listed
        )
        verdict = judge(None, Reaches(host, port), policy)
        reason = verdict.reason
        if verdict.action == "ask":
            reason += (
                " A terminal cannot ask for it. Have the agent ask in this workspace, and always allow it."
            )
        if verdict.action != "run":
            self._on_refusal(reason)
        return Admission(verdict.action == "run", reason, hosts.may_be_private(host, port, place.access))


def remove_leftovers(services: Services) -> None:
    """The folders of a server that was killed. Call it only in the server, while no terminal is open."""
    for folder in services.settings.conversations.glob(f"{_PREFIX}_*"):
        remove_folder(folder)
