"""What a process keeps open for one conversation: its journal, its computer and its model."""

import asyncio
import platform
import time
from collections.abc import Callable, Mapping, Sequence

from sqlalchemy import Connection

from workyard.agents.prompt import system_prompt
from workyard.agents.roster import prompt_of
from workyard.computer.local import open_computer
from workyard.computer.protocol import Admission, Admit, Computer
from workyard.conversations.holds import Holds
from workyard.conversations.rights import author_of, isolates_members
from workyard.conversations.rules import rules_of
from workyard.conversations.spending import limit_reached
from workyard.engine.journal import Journal
from workyard.engine.kit import Author, Kit
from workyard.errors import LimitReached
from workyard.instance.keys import model_environ
from workyard.models.protocol import Delta, Model
from workyard.operations import Services
from workyard.projects.people import find_operator, person_of
from workyard.settings import load_settings
from workyard.tools.tool import Package
from workyard.values import Access, ModelChoice

OpenModel = Callable[[ModelChoice, Mapping[str, str]], Model]

_SHELL_TOOLS = ("shell", "shell_job")


async def computer_for(
    services: Services, conversation: str, root: str, access: Access, environ: Mapping[str, str], admit: Admit
) -> Computer:
    return await open_computer(
        root,
        access,
        home=services.settings.home,
        folder=services.settings.conversations / conversation,
        environ=environ,
        admit=admit,
        backend=load_settings(environ).sandbox,
    )


class Station:
    """It outlasts a turn, so that a dev server is still there after an approval."""

    def __init__(
        self, services: Services, conversation: str, packages: Sequence[Package], open_model: OpenModel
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
        self._packages = packages
        self._open_model = open_model
        self._opening = asyncio.Lock()
        self._computer: Computer | None = None
        self._kit: Kit | None = None
        self._model: tuple[object, Model] | None = None

    async def computer(self, root: str, access: Access, starter: str) -> Computer:
        async with self._opening:
            if self._computer is None:
                environ = await self._services.database.read(lambda db: self._environ(db, starter))
                self._computer = await computer_for(
                    self._services, self.id, root, access, environ, self._admit
                )
        return self._computer

    async def kit(self, journal: Journal) -> Kit:
        if self._kit is None:
            start = journal.state.start
            computer = await self.computer(start.root, start.access, start.by)

            def on_delta(delta: Delta) -> None:
                self._services.hub.drafted(self.id, journal.state.last.seq, delta.kind, delta.text)

            packages = [await package.for_conversation(start) for package in self._packages]
            self._kit = self._kit or Kit(
                journal, computer, packages, self._author, Holds(self._services.database, start), on_delta
            )
        return self._kit

    async def model(self, choice: ModelChoice, environ: Mapping[str, str]) -> Model:
        if self._model is None or self._model[0] != (choice, environ):
            # In a thread, since the first one imports its SDK.
            model = await asyncio.to_thread(self._open_model, choice, environ)
            outdated, self._model = self._model, ((choice, environ), model)
            if outdated:
                await outdated[1].close()
        return self._model[1]

    async def is_priced(self, choice: ModelChoice, environ: Mapping[str, str]) -> bool:
        model = await asyncio.to_thread(self._open_model, choice, environ)
        await model.close()
        return model.priced

    async def close(self) -> None:
        if self._computer:
            await self._computer.close()
        if self._model:
            await self._model[1].close()

    async def _author(self, person: str, choice: ModelChoice) -> Author:
        assert self._kit
        kit, services, start = self._kit, self._services, self._kit.state.start

        def look_up(db: Connection) -> tuple[bool, dict[str, str], str]:
            member = author_of(db, person, self.id)
            if limit := limit_reached(db, member.project, person):
                raise LimitReached(limit)
            operator = member.operator
            own = self.own_environ if operator else None
            return (
                operator,
                model_environ(db, services, person, operator, choice, own),
                prompt_of(db, start.agent),
            )

        operator, environ, identity = await services.database.read(look_up)
        alone = operator and person == start.by  # in a member's, the member could steer the turn
        shell = alone or isolates_members(kit.computer.enforcement.backend)
        return Author(
            person,
            await self.model(choice, environ),
            system_prompt(identity, start, kit.computer, platform.system()),
            tools=tuple(name for name in kit.tools if shell or name not in _SHELL_TOOLS),
            rules=lambda: services.database.read(lambda db: rules_of(db, person, start.workspace)),
        )

    async def _admit(self, host: str, port: int) -> Admission:
        assert self._kit, "only a kit starts commands"
        return await self._kit.doorkeeper.admit(host, port)

    def _environ(self, db: Connection, starter: str) -> Mapping[str, str]:
        """That of whoever started the conversation, even if someone else's act opens its computer."""
        if (operator := find_operator(db)) and operator[0] == starter:
            return self.own_environ or self._services.environ
        person = person_of(db, starter)
        identity = {"NAME": person.name, "EMAIL": person.email or ""}
        return {**self._services.environ} | {
            f"GIT_{role}_{part}": value
            for role in ("AUTHOR", "COMMITTER")
            for part, value in identity.items()
        }
