"""What a process keeps open for one conversation: its journal, its computer and its model."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import suppress

from sqlalchemy import Connection

from workyard.agents.prompt import circumstances
from workyard.computer.machine import Machine, Opening
from workyard.computer.protocol import Admission, Computer
from workyard.conversations.delegation.delegate_rows import line_of
from workyard.conversations.equipping.equipment import (
    Equipment,
    Outfit,
    Surroundings,
    ToolRow,
    equip,
    look_around,
    outfit,
)
from workyard.conversations.equipping.init_runs import script_due
from workyard.conversations.holds import Holds
from workyard.conversations.hosts import Hosts
from workyard.conversations.metering.spending import charge, limit_reached
from workyard.conversations.metering.windows import Metered
from workyard.conversations.rights import author_of
from workyard.conversations.rules import rules_of
from workyard.engine.family import Family
from workyard.engine.journal import Journal
from workyard.engine.kit import Allowance, Author, Kit
from workyard.engines.using import engine_for
from workyard.errors import LimitReached, Offline
from workyard.events import ConversationStarted
from workyard.instance.keys import model_environ
from workyard.models.protocol import Delta, Model
from workyard.operations import Services
from workyard.projects.network import hosts_of
from workyard.tools.catalog import Offer
from workyard.tools.tool import Package
from workyard.values.content import Usage
from workyard.values.terms import ModelChoice, Requester
from workyard.workspaces.machines import committer_on, machine_of

Catalog = Callable[[Connection, str], Sequence[Package]]
OpenModel = Callable[[ModelChoice, Mapping[str, str]], Model]
Hosted = Callable[[Connection, str, Outfit], Mapping[str, Offer]]
"""The tools that the key with this id reaches, given those that its member has."""


def _no_shell(rows: Sequence[ToolRow]) -> str | None:
    row = next((row for row in rows if row.name == "shell"), None)
    if row is None:
        return "This computer's sandbox cannot keep members apart, so only the operator can run commands."
    return f"The tool shell is not granted here. {row.reason}" if row.state == "denied_above" else None


class Station:
    """It outlasts a turn, so that a dev server is still there after an approval."""

    def __init__(
        self, services: Services, conversation: str, catalog: Catalog, hosted: Hosted, open_model: OpenModel
    ) -> None:
        self.id = conversation
        self.project: str | None = None
        """Known once someone has acted here. Until then, its changes are announced to everyone."""
        self.used_at = time.monotonic()
        self.kept = False
        """It stays however long it is idle."""
        self.journal: Journal | None = None
        self.own_environ: Mapping[str, str] | None = None
        """That of the operator's command line, if it last acted here."""
        self._services = services
        self._catalog = catalog
        self._hosted = hosted
        self._open_model = open_model
        self._opening = asyncio.Lock()
        self.opened: Computer | None = None
        """Its computer, once something has needed that."""
        self.opened_on: tuple[str, Machine] | None = None
        """With the id of its computer."""
        self._kit: Kit | None = None
        self._around: tuple[int, Surroundings] | None = None
        self._model: tuple[object, Model] | None = None

    async def computer(self, start: ConversationStarted) -> Computer:
        async with self._opening:
            if self.opened and await self._is_outdated():
                await self._close_computer()
                self.opened = None
            if self.opened is None:
                self.opened = await self._open(start)
        return self.opened

    async def kit(self, journal: Journal, family: Family, hosts: Hosts) -> Kit:
        start = journal.state.start
        computer = await self.computer(start)
        if self._kit is None or self._kit.computer is not computer:

            def on_delta(delta: Delta) -> None:
                self._services.hub.drafted(self.id, journal.state.last.seq, delta.kind, delta.text)

            self._kit = Kit(
                journal,
                computer,
                self._author,
                Holds(self._services.database, start),
                family,
                lambda: script_due(self._services.database, start, computer.files),
                on_delta,
                lambda person: hosts.surfaces_of(person, self.id),
            )
        return self._kit

    async def model(self, choice: ModelChoice, environ: Mapping[str, str]) -> Model:
        if self._model is None or self._model[0] != (choice, environ):
            # In a thread, since the first one imports its SDK.
            model = await asyncio.to_thread(self._open_model, choice, environ)
            model = Metered(self._services, model, choice, environ)
            outdated, self._model = self._model, ((choice, environ), model)
            if outdated:
                await outdated[1].close()
        return self._model[1]

    async def close(self) -> None:
        await self._close_computer()
        if self._model:
            await self._model[1].close()

    async def _author(self, person: str, choice: ModelChoice, off: Collection[str], free: bool) -> Author:
        assert self._kit
        assert self.opened_on
        kit, services, start = self._kit, self._services, self._kit.state.start
        system = self.opened_on[1].facts.system

        around = await self._surroundings(kit, person)

        def look_up(db: Connection) -> tuple[dict[str, str], Equipment]:
            member = author_of(db, person, self.id)
            if not free and (limit := limit_reached(db, member.project, person)):
                raise LimitReached(limit)
            own = self.own_environ if member.operator else None
            environ = model_environ(db, services, person, member.operator, choice, own)
            return environ, equip(db, self._catalog(db, member.project), member, start, around, off)

        def allowance(db: Connection, off: Collection[str]) -> Allowance:
            member = author_of(db, person, self.id)
            has = outfit(db, self._catalog(db, member.project), member, start, around, off)
            withheld = {row.name: row.reason for row in has.tools if not row.effective}
            rules = rules_of(db, person, start.workspace)
            offers = self._offers(db, start.requester, has)
            listed = hosts_of(db, member.project)
            return Allowance(offers, has.packages, withheld, rules, listed, _no_shell(has.tools))

        def allowed(off: Collection[str]) -> Awaitable[Allowance]:
            return services.database.read(lambda db: allowance(db, off))

        async def charged(usage: Usage) -> None:
            def write(db: Connection) -> str:
                charge(db, start.agent, person, usage)
                return author_of(db, person, self.id).project

            services.hub.spent(await services.database.write(write), start.agent)

        if start.requester:
            return Author(person, None, "", "", (), allowed, charged)
        environ, equipment = await services.database.read(look_up)
        engine = None
        if choice.engine:
            engine = await engine_for(services, choice.engine, person, start.computer, kit.computer)
        return Author(
            person,
            None if engine else await self.model(choice, environ),
            equipment.prompt,
            circumstances(start, kit.computer, system, equipment.effective),
            tuple(offer.tool for offer in equipment.offers.values()),
            allowed,
            charged,
            engine,
        )

    def _offers(self, db: Connection, requester: Requester | None, has: Outfit) -> Mapping[str, Offer]:
        """An app has its own package's tools, whichever source the model has under those names."""
        if requester is None:
            return has.offers
        if requester.key:
            return self._hosted(db, requester.key, has)
        return {offer.tool.name: offer for offer in has.for_apps if offer.package == requester.name}

    async def _surroundings(self, kit: Kit, person: str) -> Surroundings:
        if self._around is None or self._around[0] != kit.state.turn_began:
            backend = kit.computer.enforcement.backend
            packages = await self._services.database.read(
                lambda db: self._catalog(db, author_of(db, person, self.id).project)
            )
            around = await look_around(packages, kit.state.start, kit.computer.files, backend)
            self._around = kit.state.turn_began, around
        return self._around[1]

    async def _admit(self, host: str, port: int) -> Admission:
        assert self._kit, "only a kit starts commands"
        return await self._kit.doorkeeper.admit(host, port)

    async def _open(self, start: ConversationStarted) -> Computer:
        """As whoever started the conversation, even if someone else's act opens it."""
        services = self._services
        guest = await services.database.read(lambda db: committer_on(db, start.computer, start.by))
        environ = services.environ if guest else self.own_environ or services.environ
        machine = await machine_of(services, start.computer, environ)
        self.opened_on = start.computer, machine
        elders = tuple(line_of(self.id)[:-1])
        return await machine.open(Opening(self.id, start.root, start.access, elders, guest), self._admit)

    async def _is_outdated(self) -> bool:
        """What is opened on another computer outlasts a dropped connection, and ends with the lease."""
        assert self.opened_on
        computer, machine = self.opened_on
        return (
            computer != self._services.computer and await machine_of(self._services, computer) is not machine
        )

    async def _close_computer(self) -> None:
        if self.opened:
            with suppress(Offline):
                await self.opened.close()
