"""What this process keeps open for conversations: their journals, computers and models."""

import platform
from collections.abc import Mapping, Sequence

from workyard.agents.prompt import system_prompt
from workyard.agents.roster import prompt_of
from workyard.computer.local import open_computer
from workyard.computer.protocol import Admission, Computer
from workyard.conversations.rows import update_rows
from workyard.conversations.rules import rules_of
from workyard.engine.journal import Journal
from workyard.engine.kit import Kit
from workyard.models.protocol import Model
from workyard.models.providers import open_model
from workyard.settings import Settings
from workyard.store.database import Database
from workyard.store.leases import Leases
from workyard.store.log import Log
from workyard.tools.tool import Package
from workyard.values import Access, ModelChoice


class Runtime:
    def __init__(
        self, settings: Settings, environ: Mapping[str, str], database: Database, packages: Sequence[Package]
    ) -> None:
        self.settings = settings
        self.environ = environ
        self.database = database
        self.log = Log(database, update_rows)
        self.leases = Leases(database, settings.state / "processes")
        self._packages = packages
        self._journals: dict[str, Journal] = {}
        self._computers: dict[str, Computer] = {}
        self._kits: dict[str, Kit] = {}
        self._models: dict[ModelChoice, Model] = {}

    async def journal(self, conversation: str) -> Journal:
        if journal := self._journals.get(conversation):
            await journal.catch_up()
            return journal
        return self._journals.setdefault(
            conversation, await Journal.open(self.log, self.leases, conversation)
        )

    async def computer(self, conversation: str, root: str, access: Access) -> Computer:
        """It stays open between turns, so that a dev server outlives an approval."""

        async def admit(host: str, port: int) -> Admission:
            return await self._kits[conversation].doorkeeper.admit(host, port)

        if conversation not in self._computers:
            opened = await open_computer(
                root,
                access,
                home=self.settings.home,
                folder=self.settings.conversations / conversation,
                environ=self.environ,
                admit=admit,
                backend=self.settings.sandbox,
            )
            self._computers.setdefault(conversation, opened)
        return self._computers[conversation]

    async def kit(self, conversation: str) -> Kit:
        journal = await self.journal(conversation)
        if conversation not in self._kits:
            start = journal.state.start
            computer = await self.computer(conversation, start.root, start.access)
            identity = await self.database.read(lambda db: prompt_of(db, start.agent))
            kit = Kit(
                journal,
                computer,
                system_prompt(identity, start.access, computer, platform.system()),
                self._packages,
                self.model,
                rules=lambda person: self.database.read(lambda db: rules_of(db, person, start.workspace)),
            )
            self._kits.setdefault(conversation, kit)
        return self._kits[conversation]

    def model(self, choice: ModelChoice) -> Model:
        if choice not in self._models:
            self._models[choice] = open_model(choice, self.environ)
        return self._models[choice]

    async def close(self) -> None:
        for computer in self._computers.values():
            await computer.close()
        for model in self._models.values():
            await model.close()
        self.leases.close()
