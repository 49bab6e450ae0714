"""What a command acts on: a Workyard, and a project in it."""

import os
from dataclasses import dataclass

from workyard.agents.roster import DEFAULT_AGENT, list_agents
from workyard.client.api import Api
from workyard.errors import InvalidInput
from workyard.projects.directory import list_projects


@dataclass(frozen=True)
class Target:
    api: Api
    project_name: str | None
    server: str | None
    """Its URL, if it is on another machine."""

    async def project(self) -> str:
        projects = await self.api(list_projects)
        for project in projects:
            if self.project_name in (None, project.name, project.id):
                return project.id
        names = ", ".join(project.name for project in projects) or "none"
        raise InvalidInput(f"You are in no project {self.project_name or 'yet'}. Yours are: {names}.")

    async def agent(self, name: str | None) -> str:
        """With no name: the default agent or, if that is gone, the first that the caller may use."""
        agents = await self.api(list_agents, await self.project())
        named = [agent for agent in agents if agent.name == (name or DEFAULT_AGENT)]
        if found := named or [agent for agent in agents if name is None and "use" in agent.can]:
            return found[0].id
        names = ", ".join(agent.name for agent in agents) or "none yet. Try `workyard agents create NAME`"
        raise InvalidInput(f"There is no agent {name or DEFAULT_AGENT!r}. This project has: {names}.")

    def path(self, path: str | None, computer: str | None = None) -> str:
        """With none, the current folder. A path on another machine is passed on as it was typed."""
        path = "." if path is None else path
        if not path:
            raise InvalidInput("A folder's name is empty.")
        if computer is not None:  # which may well be this one, wherever the server is
            return path if path.startswith(("/", "~")) else os.path.realpath(path)
        return os.path.realpath(os.path.expanduser(path)) if self.api.on_this_machine else path

    def workspace(self, folder: str | None) -> str | None:
        """On another machine, the current folder means nothing, and the caller's own workspace is used."""
        return self.path(folder) if folder is not None or self.api.on_this_machine else None

    def repository(self, address: str, computer: str | None = None) -> str:
        """As Git has it, a colon before the first slash makes it a host's, and anything else is a path."""
        if not address:
            raise InvalidInput("The repository's address is empty.")
        if ":" in address.partition("/")[0]:
            return address
        path = self.path(address, computer)
        return path if address.startswith((".", "~")) or os.path.exists(path) else address
