"""What a tool is. A call is first planned, then judged by the gate, and only then carried out."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from workyard.computer.protocol import Admit, Computer
from workyard.errors import InvalidInput
from workyard.events import CallOutcome, ConversationStarted
from workyard.policy.effects import Effect
from workyard.tools.widgets import DockEntry, PackageCard, PackageWidget
from workyard.values.content import Image
from workyard.values.details import Details, GitRecord
from workyard.values.subjects import Question, Subject
from workyard.values.terms import Delegation
from workyard.words import Feature, Guard, Permission, Trust


@dataclass(frozen=True)
class Scene:
    """All that a call may use."""

    start: ConversationStarted
    author: str
    """The person whose turn it is."""
    guard: Guard
    tools: frozenset[str]
    """Those that are effective now."""
    computer: Computer
    call: str
    number: int
    """Its place among the conversation's calls."""
    last_seen: Callable[[str], Awaitable[str | None]]
    """The digest of a file as the caller last saw it."""
    git_records: tuple[GitRecord, ...]
    approved: Subject | None
    """What a person has approved for this call, if anything."""
    admit: Admit
    paused: Callable[[], bool]
    """Whether a live decision is open. Timeouts stand still meanwhile."""
    ask: Callable[[Question], Awaitable[str | None]]
    """A live question. It gives `None` if the person declines, or if nobody is there."""
    report: Callable[[float, float | None, str | None], Awaitable[None]]
    """Logs how much is done, of what total, and in what words."""
    packages: Sequence["Package"] = ()
    """Those that are on for the author in this conversation."""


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


@dataclass(frozen=True)
class Errand:
    """Work for a delegate. It touches nothing itself: the gate judges each of the delegate's calls."""

    delegate: str
    """The id that its conversation will have."""
    task: str
    delegation: Delegation


Plan = Action | Question | Errand


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, JsonValue]
    plan: Callable[[dict[str, JsonValue], Scene], Awaitable[Plan]]
    permissions: tuple[Permission, ...] = ()
    """What the agent must hold."""
    feature: Feature | Literal["shell"] | None = None
    """What the person must hold. From anyone else it is hidden."""
    only: str = "where it is of use"
    """When it is offered, if not always, in words that follow "only"."""
    callers: tuple[Literal["model", "app"], ...] = ("model",)
    """An app is a card of the tool's own package."""
    reads_only: bool = False
    """No call of it changes anything, so an outside client's read-only key may have it."""
    unfitted: dict[str, JsonValue] | None = None
    """Its source's own schema, where `parameters` had to be changed to suit the providers of models."""


@dataclass(frozen=True)
class Persona:
    """A part for a delegate to play."""

    name: str
    description: str
    """One line, for the model that chooses."""
    prompt: str
    tools: tuple[str, ...] = ("*",)
    """Names, or prefixes such as `fs_*`. They only narrow the parent's."""


@dataclass(frozen=True)
class Package:
    name: str
    """Switches, picks and approvals go by it, so it is the only one in a project's catalog."""
    tools: tuple[Tool, ...]
    offered: Callable[[ConversationStarted], Awaitable[Collection[str]]] | None = None
    """The names of those that a conversation has a use for, if not all. It is asked once a turn."""
    rules: str = ""
    """For the prompt. If it has tools, only while one of them is effective."""
    skills: Mapping[str, str] = field(default_factory=dict)
    """The text of each `SKILL.md`, by its folder's path."""
    skill_files: tuple[str, ...] = ()
    """The paths of the other files in those folders."""
    personas: tuple[Persona, ...] = ()
    documents: Mapping[str, str] = field(default_factory=dict)
    """The text of each pinned document, by its name. They go where the rules do."""
    widgets: tuple[PackageWidget, ...] = ()
    dock: tuple[DockEntry, ...] = ()
    cards: tuple[PackageCard, ...] = ()
    read: Callable[[str], Awaitable[bytes]] | None = None
    """Gives one of its files by its path, such as `cards/chart.html`, or raises `NotFound`."""
    revision: str = ""
    """It changes whenever its files do."""
    kind: Literal["folder", "python", "mcp"] = "folder"
    part_of: str | None = None
    """For an MCP server: the package that declares it. It is switched, and has cards, with that one."""
    title: str = ""
    description: str = ""
    version: str = ""
    trust: Trust = "built_in"
    requires: Feature | None = None
    """It is invisible to anyone who lacks this."""
    problem: str | None = None
    """What is wrong with it. What it still lists, it still contributes."""

    @property
    def label(self) -> str:
        return self.title or self.name

    def idle(self, problem: str | None = None) -> "Package":
        """The same, contributing nothing."""
        nothing = replace(self, tools=(), rules="", skills={}, personas=(), documents={}, read=None)
        return replace(nothing, offered=None, widgets=(), dock=(), cards=(), problem=problem or self.problem)


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


A = TypeVar("A", bound=Arguments)


def tool(
    name: str,
    arguments: type[A],
    description: str,
    *,
    permissions: tuple[Permission, ...] = (),
    feature: Feature | Literal["shell"] | None = None,
    only: str = Tool.only,
    reads_only: bool = False,
) -> Callable[[Callable[[A, Scene], Awaitable[Plan]]], Tool]:
    """Make a tool of a function that takes validated arguments."""
    schema = _schema_of(arguments)

    def wrap(plan: Callable[[A, Scene], Awaitable[Plan]]) -> Tool:
        async def validated(given: dict[str, JsonValue], scene: Scene) -> Plan:
            try:
                # Many models send null for an argument that they mean to leave out.
                parsed = arguments.model_validate({k: v for k, v in given.items() if v is not None})
            except ValidationError as error:
                faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
                takes = ", ".join(each.alias or key for key, each in arguments.model_fields.items())
                raise InvalidInput(f"Wrong arguments for {name} ({faults}). It takes: {takes}.") from None
            return await plan(parsed, scene)

        return Tool(name, description, schema, validated, permissions, feature, only, reads_only=reads_only)

    return wrap


@cache
def _schema_of(arguments: type[Arguments]) -> dict[str, JsonValue]:
    return arguments.model_json_schema(schema_generator=_Brief)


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
