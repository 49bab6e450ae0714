"""Writes an engine's words and calls into the log, as a model's replies would be."""

from itertools import groupby
from typing import Literal

from pydantic import JsonValue

from workyard.engine.acp.news import Filled, Said
from workyard.engine.kit import Kit
from workyard.engine.turn import PendingCall, Turn
from workyard.errors import WorkyardError
from workyard.events import ModelReplied, ToolFinished, ToolStarted
from workyard.models.protocol import Delta
from workyard.policy.engines import UNASKED
from workyard.store.schema import new_id
from workyard.values.content import Call, Part, Text, Thinking, Usage
from workyard.values.details import Todos
from workyard.words import counted

MAX_REPLY_CHARS = 2_000_000

Finish = Literal["complete", "length", "filtered", "stopped"]


class Scribe:
    def __init__(self, kit: Kit, turn: Turn, engine: str) -> None:
        self.engine, self.package = engine, f"engine:{engine}"
        self.filled = Filled(0, 0)
        self._kit, self._turn = kit, turn
        self._said: list[Said] = []
        self._chars = 0

    @property
    def in_mid_speech(self) -> bool:
        return bool(self._said)

    def hear(self, said: Said) -> None:
        last = self._said[-1] if self._said else said
        if last.kind == said.kind and last.message and said.message and last.message != said.message:
            said = Said(said.kind, f"\n\n{said.text}", said.message)
        self._chars += len(said.text)
        if self._chars > MAX_REPLY_CHARS:
            raise WorkyardError(f"The engine wrote over {MAX_REPLY_CHARS:,} characters in one reply.")
        self._said.append(said)
        self._kit.on_delta(Delta(said.kind, said.text))

    async def call(self, tool: str, arguments: dict[str, JsonValue], *, lent: bool = False) -> PendingCall:
        call = Call(id=new_id("call"), tool=tool, arguments=arguments, engine=None if lent else self.engine)
        await self._kit.journal.append(self._reply("complete", None, call))
        return self._turn.calls[call.id]

    async def plan(self, todos: Todos) -> None:
        if todos.steps == (self._kit.state.todos.steps if self._kit.state.todos else ()):
            return
        call = (await self.call("todos", todos.model_dump(mode="json", include={"steps"}))).call.id
        finished = sum(step.status == "done" for step in todos.steps)
        done = f"{finished} of {counted(len(todos.steps), 'step')} done."
        await self._kit.journal.append(
            ToolStarted(call=call, tool="todos", package=self.package, subject=None, verdict=UNASKED),
            ToolFinished(call=call, tool="todos", outcome="ok", text=done, details=todos),
        )

    async def close(self, finish: Finish, usage: Usage | None) -> None:
        if self._said or usage or finish != "stopped":
            await self._kit.journal.append(self._reply(finish, usage))

    def _reply(self, finish: Finish, usage: Usage | None, *calls: Call) -> ModelReplied:
        parts: list[Part] = []
        for kind, pieces in groupby(self._said, lambda said: said.kind):
            if (text := "".join(said.text for said in pieces)).strip():
                parts.append(Text(text=text) if kind == "text" else Thinking(text=text))
        self._said, self._chars = [], 0
        return ModelReplied(
            parts=(*parts, *calls),
            finish=finish,
            usage=usage,
            context_window=self.filled.window or None,
            engine=self.engine,
            context_used=self.filled.tokens,
        )
