"""What a server offers, as it is stored. A turn reads only this, and so never waits for a server."""

from typing import Literal

from pydantic import Field, JsonValue

from workyard.values import Value

MAX_TOOLS = 500
MAX_PROMPTS = 500
MAX_RESOURCES = 2_000
MAX_DESCRIPTION_CHARS = 4_000

Way = Literal["newest", "handshake", "sse"]
"""Asking for the newest protocol, going straight to the handshake of before 2026, or HTTP+SSE of 2024."""


class McpTool(Value):
    name: str
    """The server's own name for it."""
    offered_as: str
    """Its name in Workyard: the same, wherever providers accept that."""
    title: str | None = None
    description: str = ""
    read_only: bool = False
    """As the server marks it."""
    template: str | None = None
    """The `ui://` resource of its app."""
    visibility: tuple[Literal["model", "app"], ...] = ("model", "app")


class ListedTool(McpTool):
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
    unfitted: dict[str, JsonValue] | None = None
    renamed: dict[str, str] = Field(default_factory=dict)
    """The server's own name for each argument that models know by another."""


class McpPromptArgument(Value):
    name: str
    description: str = ""
    required: bool = False


class ListedPrompt(Value):
    name: str
    title: str | None = None
    description: str = ""
    arguments: tuple[McpPromptArgument, ...] = ()


class ListedResource(Value):
    uri: str
    name: str
    title: str | None = None
    description: str = ""
    media_type: str | None = None
    meta: dict[str, JsonValue] = Field(default_factory=dict)
    """Its `_meta`, which is kept only for an app's template."""


class Listing(Value):
    title: str | None = None
    version: str | None = None
    instructions: str = ""
    tools: tuple[ListedTool, ...] = ()
    prompts: tuple[ListedPrompt, ...] = ()
    resources: tuple[ListedResource, ...] = ()
    notes: tuple[str, ...] = ()
    """What was left out, and why."""
    way: Way | None = None
    """How it was last reached, which is tried first."""
