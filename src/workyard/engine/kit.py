"""What the loop is handed for one conversation."""

import json
from collections.abc import Awaitable, Callable, Sequence

from workyard.computer.protocol import Computer
from workyard.engine.context import estimate
from workyard.engine.doorkeeper import Doorkeeper
from workyard.engine.journal import Journal
from workyard.models.protocol import Delta, Function, Model, Request
from workyard.policy.gate import Policy
from workyard.tools.tool import Package
from workyard.values import ModelChoice, Rule

DEFAULT_WINDOW = 128_000
"""Assumed, in tokens, where neither the person nor the catalog gives a context size."""


class Kit:
    def __init__(
        self,
        journal: Journal,
        computer: Computer,
        prompt: str,
        packages: Sequence[Package],
        models: Callable[[ModelChoice], Model],
        rules: Callable[[str], Awaitable[tuple[Rule, ...]]],
    ) -> None:
        self.journal = journal
        self.state = journal.state
        self.computer = computer
        self.tools = {tool.name: (package, tool) for package in packages for tool in package.tools}
        self.doorkeeper = Doorkeeper(journal, self.policy)
        self.on_delta: Callable[[Delta], None] = lambda _: None
        self._prompt = prompt
        self._functions = [Function(t.name, t.description, t.parameters) for _, t in self.tools.values()]
        self._fixed_tokens = estimate(prompt + json.dumps([vars(function) for function in self._functions]))
        self._models = models
        self._rules = rules

    @property
    def model(self) -> Model:
        return self._models(self.state.model)

    @property
    def window(self) -> int:
        return self.state.learned_window or self.model.context_window or DEFAULT_WINDOW

    @property
    def tokens(self) -> int:
        """About how large the next request is."""
        context = self.state.context
        return context.tokens(overhead=self._fixed_tokens + estimate(context.standing_instructions))

    def request(self) -> Request:
        context = self.state.context
        return Request(self._prompt + context.standing_instructions, context.messages, self._functions)

    async def policy(self) -> Policy:
        state = self.state
        rules = await self._rules(state.turn.author) if state.turn else ()
        return Policy(
            tools=frozenset(self.tools),
            access=state.start.access,
            boundary=self.computer.boundary,
            sandboxed=self.computer.enforcement.backend != "none",
            guard=state.guard,
            rules=rules,
            approved_hosts=state.approved_hosts,
        )
