"""What a tool is. A call is first planned, then judged by the gate, and only then carried out."""

from collections.abc import Awaitable, Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from workyard.computer.protocol import Admit, Computer
from workyard.errors import InvalidInput
from workyard.events import CallOutcome, ConversationStarted
from workyard.policy.effects import Effect
from workyard.values import Details, GitRecord, Image, Question, Subject
from workyard.words import Guard


@dataclass(frozen=True)
class Scene:
    """All that a call may use."""

    start: ConversationStarted
    author: str
    """The person whose turn it is."""
    guard: Guard
    computer: Computer
    number: int
    """Its place among the conversation's calls."""
    known_files: Mapping[str, str]
    """The digest of each file as the model last saw it."""
    git_records: tuple[GitRecord, ...]
    approved: Subject | None
    """What a person has approved for this call, if anything."""
    admit: Admit
    paused: Callable[[], bool]
    """Whether a live decision is open. Timeouts stand still meanwhile."""


@dataclass(frozen=True)
class Result:
    text: str
    outcome: CallOutcome = "ok"
    images: tuple[Image, ...] = ()
    details: Details | None = None


@dataclass(frozen=True)
class Action:
    effect: Effect
    subject: Subject | None
    act: Callable[[], Awaitable[Result]]
    """Stop cancels it. It may then still return a result, to keep what it had."""
    preview: Callable[[], Awaitable[Subject]] | None = None
    """A fuller subject for an approval. It may look at the target, so it runs only within access."""
    watches_job: bool = False
    """It changes nothing itself, but what a background job changes meanwhile is put down to it."""


Plan = Action | Question


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, JsonValue]
    plan: Callable[[dict[str, JsonValue], Scene], Awaitable[Plan]]


@dataclass(frozen=True)
class Package:
    name: str
    tools: tuple[Tool, ...]
    offered: Callable[[ConversationStarted], Awaitable[Collection[str]]] | None = None
    """The names of those that a conversation has a use for, if not all. It is asked when one is opened."""

    async def for_conversation(self, start: ConversationStarted) -> "Package":
        if self.offered is None:
            return self
        names = await self.offered(start)
        return Package(self.name, tuple(each for each in self.tools if each.name in names))


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


A = TypeVar("A", bound=Arguments)


def tool(
    name: str, arguments: type[A], description: str
) -> Callable[[Callable[[A, Scene], Awaitable[Plan]]], Tool]:
    """Make a tool of a function that takes validated arguments."""
    schema = arguments.model_json_schema(schema_generator=_Brief)

    def wrap(plan: Callable[[A, Scene], Awaitable[Plan]]) -> Tool:
        async def validated(given: dict[str, JsonValue], scene: Scene) -> Plan:
            try:
                # Many models send null for an argument that they mean to leave out.
                parsed = arguments.model_validate({k: v for k, v in given.items() if v is not None})
            except ValidationError as error:
                faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
                takes = ", ".join(arguments.model_fields)
                raise InvalidInput(f"Wrong arguments for {name} ({faults}). It takes: {takes}.") from None
            return await plan(parsed, scene)

        return Tool(name, description, schema, validated)

    return wrap


class _Brief(GenerateJsonSchema):
    """A schema goes out with every request, so it leaves out titles and the nulls of optional fields."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return {key: value for key, value in super().model_schema(schema).items() if key != "title"}

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        if schema.get("default"):
            return super().default_schema(schema)
        return self.generate_inner(schema["schema"])


def clip(text: str, limit: int) -> str:
    """At most about `limit` characters: the head and the tail, with the cut marked."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters cut …]\n{text[len(text) - half :]}"
