"""The stable part of what an agent's model receives, from the code that builds its requests."""

import asyncio
from collections import Counter

from sqlalchemy import Connection

from workyard.conversations import choosing
from workyard.conversations.equipping.capabilities import outfit_in, preview
from workyard.conversations.equipping.equipment import Outfit, PromptPart, prompt_parts
from workyard.conversations.options import Options
from workyard.conversations.runtime import Runtime
from workyard.engine.context import estimate, quoted_instructions
from workyard.engine.kit import DEFAULT_WINDOW, definition_of
from workyard.errors import WorkyardError
from workyard.operations import Caller, operation
from workyard.values import Value

LIVE_ADDITIONS = (
    "Where it works: the folder, the operating system, its access and its Git level",
    "The AGENTS.md files of subfolders, as it reaches them",
    "Tools that only some conversations have a use for, such as those for Git and for runs",
    "The messages, calls and results so far, or a summary of them",
    "The text of each skill that it loads",
    "In a run, the task's brief",
)


class SetupPart(PromptPart):
    bytes: int


class SetupTool(Value):
    name: str
    text: str
    """Its name, description and schema as JSON. Each provider wraps that in a few bytes of its own."""
    bytes: int


class SetupContext(Value):
    parts: list[SetupPart]
    """The system prompt begins with these, in this order, with a blank line between them."""
    tools: list[SetupTool]
    prompt_bytes: int
    bytes: int
    """In UTF-8, of the prompt and the tools."""
    tokens: int
    """An estimate: the bytes over four, rounded up."""
    context_window: int
    context_window_assumed: bool
    """The model's context size is unknown."""
    counts: dict[str, int]
    """Of the parts of each kind."""
    packages_enabled: int
    packages_visible: int
    live_additions: tuple[str, ...]


@operation("GET", "/agents/{agent}/setup-context")
async def get_setup_context(
    runtime: Runtime, caller: Caller, agent: str, workspace: str | None = None
) -> SetupContext:
    """For a new chat of the caller's, in their default workspace with that agent unless another is named."""
    seen = await preview(runtime, caller, agent, workspace)

    def read(db: Connection) -> tuple[Outfit, list[PromptPart], Options]:
        has = outfit_in(db, runtime, caller, seen)
        parts = prompt_parts(db, has, seen.start, caller.person)
        return has, parts, seen.saved.over(choosing.inherited(db, runtime, caller, seen.agent))

    has, parts, options = await runtime.database.read(read)
    instructions = await seen.files.instructions(seen.start.root) if seen.files else {}
    parts += [
        PromptPart(kind="instructions", title=path, text=quoted_instructions(path, text))
        for path, text in instructions.items()
        if text
    ]
    tools = {name: definition_of(offer.tool) for name, offer in has.offers.items()}
    prompt, window = "\n\n".join(part.text for part in parts), await _window(runtime, caller, options)
    return SetupContext(
        parts=[SetupPart(**dict(part), bytes=len(part.text.encode())) for part in parts],
        tools=[SetupTool(name=name, text=text, bytes=len(text.encode())) for name, text in tools.items()],
        prompt_bytes=len(prompt.encode()),
        bytes=len((whole := prompt + "".join(tools.values())).encode()),
        tokens=estimate(whole),
        context_window=window or DEFAULT_WINDOW,
        context_window_assumed=window is None,
        counts=dict.fromkeys(("identity", "rules", "instructions", "pinned"), 0)
        | Counter(part.kind for part in parts),
        packages_enabled=len({row.source for row in has.tools if row.effective}),
        packages_visible=len({row.source for row in has.tools}),
        live_additions=LIVE_ADDITIONS,
    )


async def _window(runtime: Runtime, caller: Caller, options: Options) -> int | None:
    try:
        if (choice := options.model_choice()).engine:
            return None
        keys = await choosing.keys_for(runtime, caller, choice, caller.environ)
        model = await asyncio.to_thread(runtime.open_model, choice, keys)
    except WorkyardError:
        return None
    await model.close()
    return model.context_window
