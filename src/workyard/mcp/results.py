"""From a tool's result as MCP spells it, to what the model is told and what screens are given."""

import json
from collections.abc import Mapping
from typing import Any

from workyard.computer.reading import picture_in
from workyard.errors import InvalidInput, WorkyardError
from workyard.mcp.contents import Content, as_file
from workyard.store.schema import new_id
from workyard.tools.tool import Result, Scene, clip
from workyard.values.content import Image
from workyard.values.details import McpResult
from workyard.values.subjects import McpCall
from workyard.words import counted

MAX_CHARS = 50_000
MAX_IMAGES = 8
MAX_FILES = 20
MAX_DETAILS_CHARS = 1_000_000


async def result_of(sent: Mapping[str, Any], call: McpCall, scene: Scene, *, has_apps: bool) -> Result:
    """Whatever the model cannot be sent goes into a file that it is told of."""
    blocks, structured = sent.get("content", []), sent.get("structuredContent")
    texts: list[str] = []
    images: list[Image] = []
    saved: list[str] = []

    async def save(content: Content) -> str:
        if len(saved) >= MAX_FILES:
            return "not kept"
        name, data = as_file([content])
        saved.append(path := f"{scene.computer.boundary.scratch}/{new_id('mcp')}-{name}")
        try:
            await scene.computer.files.store(path, data, overwrite=False)
        except WorkyardError:
            return "not kept"
        return f"saved as {path}"

    for block in blocks:
        if block["type"] == "text":
            texts.append(block["text"])
        elif block["type"] == "resource_link":
            texts.append(f"[Resource {block['name']}: {block['uri']}] {block.get('description', '')}".strip())
        elif isinstance((content := Content.of(block.get("resource", block))).data, str):
            texts.append(f"[Resource {content.uri}]\n{content.data}")
        elif len(images) < MAX_IMAGES and (image := _image(content)):
            images.append(image)
        else:
            size = counted(len(content.data), "byte")
            texts.append(f"[{content.media_type or 'Data'}, {size}, {await save(content)}]")
    if structured is not None and not any(block["type"] == "text" for block in blocks):
        texts.append(json.dumps(structured, ensure_ascii=False))
    text = "\n\n".join(texts) or ("It returned pictures." if images else "It returned nothing.")
    if len(text) > MAX_CHARS:
        text = f"{clip(text, MAX_CHARS)}\n[The whole result was {await save(Content('result', None, text))}]"
    whole = has_apps or scene.start.requester
    kept = {"structured": structured} | ({"content": blocks, "meta": sent.get("_meta")} if whole else {})
    details = McpResult(
        **dict(call), **(kept if len(json.dumps(kept)) <= MAX_DETAILS_CHARS else {"cut": True})
    )
    return Result(text, "error" if sent.get("isError") else "ok", tuple(images), details)


def _image(content: Content) -> Image | None:
    try:
        return picture_in(content.uri, content.raw)
    except InvalidInput:
        return None
