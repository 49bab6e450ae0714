"""What the loop is handed for one conversation."""

import json
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from workyard.computer.engines.terms import Manner, Offering
from workyard.computer.protocol import Computer, Duplex
from workyard.engine.context import estimate
from workyard.engine.doorkeeper import Doorkeeper
from workyard.engine.family import Family, lineage
from workyard.engine.journal import Journal
from workyard.models.protocol import Delta, Function, Model, Request
from workyard.policy.engines import asks_about_commands
from workyard.policy.gate import Policy
from workyard.tools.catalog import Offer
from workyard.tools.tool import Package, Tool
from workyard.values.content import Usage
from workyard.values.details import Surfaces
from workyard.values.terms import ModelChoice, Rule

DEFAULT_WINDOW = 128_000
"""Assumed, in tokens, where neither the person nor the catalog gives a context size."""


@dataclass(frozen=True)
class Allowance:
    tools: Mapping[str, Offer]
    packages: Sequence[Package]
    withheld: Mapping[str, str]
    rules: tuple[Rule, ...]
    project_hosts: tuple[str, ...]
    no_shell: str | None


@dataclass(frozen=True, kw_only=True)
class CallPolicy(Policy):
    """The gate's policy, and what each granted name stood for at that same moment."""

    offers: Mapping[str, Offer]
    packages: Sequence[Package] = field(compare=False)


@dataclass(frozen=True)
class Engine:
    """An external coding agent, as one person has it on the conversation's computer."""

    manner: Manner
    start: Callable[[bool], Awaitable[Duplex]]
    """In the conversation's sandbox, as safe or not. If it cannot be, the error says what to do."""
    on_offering: Callable[[Offering], Awaitable[None]]

    def must_be_safe(self, policy: Policy) -> bool:
        """What it would otherwise do unasked matters only where the gate asks about commands."""
        return self.manner.differs_if_safe and asks_about_commands(policy)


@dataclass(frozen=True)
class Author:
    """The person whose turn it is, and what the agent now is for them."""

    person: str
    model: Model | None
    """Opened with their keys. A side conversation has none."""
    prompt: str
    """The stable start of the system prompt."""
    circumstances: str
    """Its end."""
    tools: tuple[Tool, ...]
    allowance: Callable[[Collection[str]], Awaitable[Allowance]]
    """Looked up anew for each call, given the packages that are switched off."""
    charge: Callable[[Usage], Awaitable[None]]
    """Adds to their spending what no event will record."""
    engine: Engine | None = None
    """In place of `model`."""


class Holds(Protocol):
    async def paused(self) -> bool: ...

    async def folder_taken(self) -> str | None:
        """Why nothing may be changed in the workspace just now."""


class Kit:
    def __init__(
        self,
        journal: Journal,
        computer: Computer,
        authors: Callable[[str, ModelChoice, Collection[str], bool], Awaitable[Author]],
        holds: Holds,
        family: Family,
        init_script_due: Callable[[], Awaitable[str | None]],
        on_delta: Callable[[Delta], None],
        surfaces_of: Callable[[str], Surfaces | None],
    ) -> None:
        self.journal = journal
        self.state = journal.state
        self.computer = computer
        self.doorkeeper = Doorkeeper(journal, self.policy)
        self.holds = holds
        self.family = family
        self.init_script_due = init_script_due
        self.on_delta = on_delta
        self.surfaces_of = surfaces_of
        self._weighed: tuple[tuple[Tool, ...], int] = (), 0
        self._authors = authors
        self._author: Author | None = None
        self.choice = self.state.model
        """The model or engine that `author` has."""

    async def equip(
        self, person: str | None = None, *, unless_known: bool = False, free: bool = False
    ) -> None:
        """Look up the turn's author, or `person`. Each step does, so what they lose is soon lost here too.

        A spending limit refuses it, unless what follows is `free`.
        """
        person = person or (self.state.turn.author if self.state.turn else self.state.start.by)
        if not (unless_known and self._author and self._author.person == person):
            head = (await lineage(self.state, self.family))[0]
            choice = self.state.model
            self._author, self.choice = await self._authors(person, choice, head.packages_off, free), choice

    @property
    def author(self) -> Author:
        assert self._author, "`equip` comes first"
        return self._author

    @property
    def model(self) -> Model:
        assert self.author.model, "no model takes part in a side conversation"
        return self.author.model

    @property
    def window(self) -> int:
        model = self.author.model
        return self.state.learned_window or (model and model.context_window) or DEFAULT_WINDOW

    @property
    def tokens(self) -> int:
        """About how large the next request is."""
        if (tools := self.author.tools) != self._weighed[0]:
            self._weighed = tools, sum(estimate(definition_of(tool)) for tool in tools)
        return self.state.context.tokens(overhead=self._weighed[1] + estimate(self._system))

    @property
    def _system(self) -> str:
        return (
            f"{self.author.prompt}{self.state.context.standing_instructions}\n\n{self.author.circumstances}"
        )

    def request(self) -> Request:
        functions = [Function(tool.name, tool.description, tool.parameters) for tool in self.author.tools]
        return Request(self._system, self.state.context.messages, functions)

    async def policy(self) -> CallPolicy:
        state = self.state
        line = await lineage(state, self.family)
        allowed = await self.author.allowance(line[0].packages_off)
        return CallPolicy(
            tools=frozenset(allowed.tools),
            offers=allowed.tools,
            packages=allowed.packages,
            withheld=allowed.withheld,
            no_shell=allowed.no_shell,
            access=state.start.access,
            boundary=self.computer.boundary,
            sandboxed=self.computer.enforcement.backend != "none",
            guard=line[0].guard,
            rules=allowed.rules,
            project_hosts=allowed.project_hosts,
            approved_hosts=frozenset(host for each in line for host in each.approved_hosts),
            shared=len({person for each in line for person in each.people}) > 1,
            git=state.start.git,
            git_records=tuple(record for each in line for record in each.git_records),
        )


def definition_of(tool: Tool) -> str:
    function = Function(tool.name, tool.description, tool.parameters)
    return json.dumps(vars(function), ensure_ascii=False, separators=(",", ":"))
