"""The tools with which an agent asks for an artifact to be shown, and learns what is shown already."""

import json

from pydantic import Field

from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput
from workyard.policy.boundary import is_within
from workyard.policy.effects import Stays
from workyard.tools.tool import Action, Arguments, Package, Result, Scene, tool
from workyard.values.details import Opening, Surfaces


class OpenArguments(Arguments):
    path: str = Field(min_length=1, description="A file or NAME.canvas folder. `/` is the workspace root.")


def surface_tools(runtime: Runtime) -> Package:
    @tool("surface_open", OpenArguments, "Ask for an artifact to be shown beside the chat. Returns at once.")
    async def open_surface(given: OpenArguments, scene: Scene) -> Action:
        root = scene.computer.boundary.root
        # Models often give the whole path, as the other tools take it.
        real = await scene.computer.files.locate(
            given.path if is_within(given.path, root) else f"./{given.path}"
        )
        if not is_within(real, root):
            raise InvalidInput(f"{given.path} leads out of the workspace.")

        async def act() -> Result:
            if runtime.hosts.surfaces_of(scene.author, scene.start.conversation) is None:
                return Result(_json(path=given.path, requested=False, reason="not_interactive"))
            opening = Opening(path=real.removeprefix(root).lstrip("/"))
            return Result(_json(path=given.path, requested=True, reason="requested"), details=opening)

        return Action(Stays(), None, act)

    @tool("surface_list_open", Arguments, "The artifacts that the person had open when this turn began.")
    async def list_open(_: Arguments, scene: Scene) -> Action:
        async def act() -> Result:
            turn = (await runtime.journal(scene.start.conversation)).state.turn
            reported = turn.surfaces if turn else None
            return Result(_json(interactive=reported is not None, **(reported or Surfaces()).model_dump()))

        return Action(Stays(), None, act)

    return Package("surfaces", (open_surface, list_open))


def _json(**fields: object) -> str:
    return json.dumps(fields, ensure_ascii=False)
