"""Reading all that a server offers, page by page and within limits."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Any

from mcp import Client
from mcp.client import MCPMessage, SendNext
from mcp.shared.exceptions import MCPError
from mcp_types import METHOD_NOT_FOUND, Prompt, Resource, Tool

from workyard.mcp import listing
from workyard.mcp.listing import ListedPrompt, ListedResource, ListedTool, Listing, McpPromptArgument, Way
from workyard.mcp.naming import called
from workyard.mcp.schemas import Fitted, fitted
from workyard.tools.tool import clip

MAX_PAGES = 200
MAX_SCHEMA_CHARS = 50_000
MAX_NAME_CHARS = 2_000
MANY_TOOLS = 100
"""With Workyard's own, this many are near the most that some providers take."""

_SHAPES = {"properties": dict, "required": list}


async def forgiving(message: MCPMessage[Any], send: SendNext) -> dict[str, Any]:
    """The SDK would refuse a whole list for one tool's sloppy schema, such as the common `{}`."""
    result = await send(message)
    tools = result.get("tools") if message.method == "tools/list" else None
    for tool in tools if isinstance(tools, list) else ():
        if isinstance(tool, dict):
            tool.pop("outputSchema", None)  # results are not held to it
            schema = tool["inputSchema"] if isinstance(tool.get("inputSchema"), dict) else {}
            kept = {key: each for key, each in schema.items() if isinstance(each, _SHAPES.get(key, object))}
            tool["inputSchema"] = kept | {"type": "object"}
    return result


async def read_lists(client: Client, way: Way) -> Listing:
    notes: list[str] = []

    async def every(kind: str, page_at: Callable[..., Awaitable[Any]], limit: int) -> list[Any]:
        if getattr(client.server_capabilities, kind) is None:
            return []
        found, cursors = list[Any](), [None]
        while len(cursors) <= MAX_PAGES and len(found) <= limit:
            page = await page_at(cursor=cursors[-1])
            found += [each for each in getattr(page, kind) if len(each.name) <= MAX_NAME_CHARS]
            if len(found) <= limit and (not page.next_cursor or page.next_cursor in cursors):
                return found
            cursors.append(page.next_cursor)
        notes.append(f"Only its first {min(len(found), limit):,} {kind} are kept.")
        return found[:limit]

    async def any_of(kind: str, page_at: Callable[..., Awaitable[Any]], limit: int) -> list[Any]:
        try:
            return await every(kind, page_at, limit)
        except MCPError as error:
            if type(error) is not MCPError:
                raise  # the connection's own
            if error.code != METHOD_NOT_FOUND:
                notes.append(f"Its {kind} could not be listed: {clip(error.message, 200)}")
            return []

    tools = await every("tools", client.list_tools, listing.MAX_TOOLS)
    prompts = await any_of("prompts", client.list_prompts, listing.MAX_PROMPTS)
    resources = await any_of("resources", client.list_resources, listing.MAX_RESOURCES)
    info, fitting = client.server_info, await asyncio.to_thread(_tools, tools, notes)
    return Listing(
        title=_short(info.title or info.name) if info else None,
        version=_short(info.version) if info else None,
        instructions=_long(client.instructions),
        tools=tuple(fitting),
        prompts=tuple(map(_prompt, prompts)),
        resources=tuple(_resource(each) for each in resources if len(each.uri) <= MAX_NAME_CHARS),
        notes=tuple(notes),
        way=way,
    )


def _tools(sent: list[Tool], notes: list[str]) -> list[ListedTool]:
    kept: dict[str, ListedTool] = {}
    for tool in sent:
        fit = fitted(tool.input_schema) if _is_small(tool.input_schema) else None
        if fit and _is_small(fit.parameters):
            kept.setdefault(called(tool.name), _tool(tool, fit))
        else:
            notes.append(
                f"{_short(tool.name)} is left out: its schema is over {MAX_SCHEMA_CHARS:,} characters."
            )
    if len(kept) > MANY_TOOLS:
        notes.append(f"It has {len(kept)} tools, and OpenAI takes 128 in all. Switch off those not needed.")
    return list(kept.values())


def _is_small(schema: dict[str, Any]) -> bool:
    return len(json.dumps(schema)) <= MAX_SCHEMA_CHARS


def _tool(tool: Tool, fit: Fitted) -> ListedTool:
    meta = tool.meta or {}
    ui = meta["ui"] if isinstance(meta.get("ui"), dict) else {}
    template = ui.get("resourceUri") or meta.get("ui/resourceUri")
    named = ui["visibility"] if isinstance(ui.get("visibility"), list) else ("model", "app")
    return ListedTool(
        name=tool.name,
        offered_as=called(tool.name),
        title=_short(tool.title or (tool.annotations.title if tool.annotations else None)),
        description=_long(tool.description) + fit.remark,
        read_only=bool(tool.annotations and tool.annotations.read_only_hint),
        template=template if isinstance(template, str) and template.startswith("ui://") else None,
        visibility=tuple(each for each in ListedTool.model_fields["visibility"].default if each in named),
        parameters=fit.parameters,
        unfitted=None if fit.parameters == tool.input_schema else tool.input_schema,
        renamed=fit.renamed,
    )


def _prompt(prompt: Prompt) -> ListedPrompt:
    arguments = tuple(
        McpPromptArgument(
            name=each.name, description=_short(each.description) or "", required=bool(each.required)
        )
        for each in prompt.arguments or ()
    )
    about = _short(prompt.description) or ""
    return ListedPrompt(name=prompt.name, title=_short(prompt.title), description=about, arguments=arguments)


def _resource(resource: Resource) -> ListedResource:
    return ListedResource(
        uri=resource.uri,
        name=resource.name,
        title=_short(resource.title),
        description=_short(resource.description) or "",
        media_type=_short(resource.mime_type),
        meta=resource.meta if resource.meta and resource.uri.startswith("ui://") else {},
    )


def _short(text: str | None) -> str | None:
    return text and text[:300]


def _long(text: str | None) -> str:
    return clip((text or "").strip(), listing.MAX_DESCRIPTION_CHARS)
