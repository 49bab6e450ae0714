"""`run` and `resume`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.command import ConversationId, Json
from workyard.cli.flags import Changeable, Fixed, Folder, with_flags
from workyard.errors import InvalidInput

if TYPE_CHECKING:
    from workyard.app import App
    from workyard.conversations.options import Options
    from workyard.values import Image


@with_flags(Changeable, Fixed)
async def run(
    app: "App",
    options: "Options",
    prompt: Annotated[str, Argument(metavar="PROMPT", help="What to do, or - to read it from stdin.")],
    folder: Folder = None,
    continue_: Annotated[
        str | None, Option("--continue", metavar="ID", help="Add to a conversation.")
    ] = None,
    fork: Annotated[str | None, Option(metavar="ID", help="Start from a conversation's history.")] = None,
    queue: Annotated[
        bool, Option("--queue", help="With --continue: wait for the turn, not steer it.")
    ] = False,
    image: Annotated[list[Path] | None, Option(metavar="FILE", help="Attach an image. Repeatable.")] = None,
    json: Json = False,
) -> int:
    """Give an agent a task in a folder.

    Ctrl-C stops it. With no terminal to ask on, a decision is stored and the exit code is 3.

    \b
    Examples:
      workyard run "Fix the failing test"
      workyard run "Explain the build" -C ~/code/app --access read-only
      git diff | workyard run - --guard safe --json
      workyard run "Now add a test" --continue c_k3v9x2m7q1ab
    """
    from workyard.cli.follow import follow
    from workyard.conversations import talk
    from workyard.projects.workspaces import real_folder

    runtime, caller = app.runtime, app.operator
    if continue_ and fork:
        raise InvalidInput("Choose one of --continue and --fork.")
    if queue and not continue_:
        raise InvalidInput("--queue goes with --continue.")
    if prompt == "-":
        with open(sys.stdin.fileno(), encoding="utf-8-sig", errors="replace", closefd=False) as stdin:  # noqa: ASYNC230
            prompt = stdin.read(talk.MAX_MESSAGE_CHARS + 1)
    message = talk.message(caller, prompt, [*map(_image, image or ())], "queue" if queue else "steer")

    earlier = continue_ or fork
    if not earlier:
        conversation = await talk.start(runtime, caller, real_folder(folder or "."), options, message)
        return await follow(app, conversation, after=0, as_json=json)
    state = (await runtime.journal(earlier)).state
    if folder and real_folder(folder) != state.start.root:
        raise InvalidInput(f"{earlier} works in {state.start.root}, and cannot move. Leave out -C.")
    seen = state.last.seq
    if fork:
        conversation = await talk.fork(runtime, caller, fork, options, message)
    else:
        await talk.send(runtime, caller, conversation := earlier, options, message)
    return await follow(app, conversation, after=seen, as_json=json)


async def resume(app: "App", conversation: ConversationId, json: Json = False) -> int:
    """Go on with a waiting or interrupted conversation.

    It goes on as it was set up. After a stop, a failure or a spent budget, it takes a new turn.

    \b
    Example:
      workyard approve d_8f2m4k7q9xcv && workyard resume c_k3v9x2m7q1ab
    """
    from workyard.cli.follow import follow
    from workyard.conversations import talk

    seen = (await app.runtime.journal(conversation)).state.last.seq
    await talk.resume(app.runtime, app.operator, conversation)
    return await follow(app, conversation, after=seen, as_json=json)


def _image(path: Path) -> "Image":
    from workyard.computer.protocol import Picture
    from workyard.computer.reading import read_file

    if not path.is_file():
        raise InvalidInput(f"There is no file {path}.")
    with path.open("rb") as file:
        found = read_file(str(path), file, offset=1, limit=1)
    if not isinstance(found, Picture):
        raise InvalidInput(f"{path} is not a PNG, JPEG, GIF or WebP image.")
    return found.image
