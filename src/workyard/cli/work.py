"""`run` and `resume`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.command import ConversationId, Json
from workyard.cli.flags import Agent, Changeable, Fixed, Folder, with_flags
from workyard.errors import InvalidInput

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.conversations.options import Options


@with_flags(Changeable, Fixed)
async def run(
    at: "Target",
    options: "Options",
    prompt: Annotated[str, Argument(metavar="PROMPT", help="What to do, or - to read it from stdin.")],
    folder: Folder = None,
    agent: Agent = None,
    continue_: Annotated[
        str | None, Option("--continue", metavar="ID", help="Add to a conversation.")
    ] = None,
    fork: Annotated[str | None, Option(metavar="ID", help="Start from a conversation's history.")] = None,
    queue: Annotated[
        bool, Option("--queue", help="With --continue: wait for the turn, not steer it.")
    ] = False,
    attach: Annotated[list[Path] | None, Option(metavar="FILE", help="Attach a file. Repeatable.")] = None,
    json: Json = False,
) -> int:
    """Give an agent a task in a folder.

    Ctrl-C stops it. With no terminal to ask on, a decision is stored and the exit code is 3.

    \b
    Examples:
      workyard run "Fix the failing test"
      workyard run "Explain the build" -C ~/code/app --access read-only
      workyard run "Build this page" --attach sketch.png
      git diff | workyard run - --guard safe --json
      workyard run "Now add a test" --continue c_k3v9x2m7q1ab
    """
    from workyard.cli.follow import follow
    from workyard.client.attaching import uploaded
    from workyard.client.zone import own_zone
    from workyard.conversations.composing.messages import MAX_MESSAGE_CHARS, NewMessage
    from workyard.conversations.forks.forking import NewFork, fork_conversation
    from workyard.conversations.listing import get_conversation
    from workyard.conversations.rights import is_run
    from workyard.conversations.starting import NewConversation, start_conversation
    from workyard.conversations.talk import send_message

    if "" in (continue_, fork):
        raise InvalidInput("The conversation's id is empty.")
    if continue_ and fork:
        raise InvalidInput("Choose one of --continue and --fork.")
    if continue_ and is_run(continue_):
        raise InvalidInput(f'{continue_} is a run. Use `workyard runs follow-up {continue_} "…"`.')
    if queue and not continue_:
        raise InvalidInput("--queue goes with --continue.")
    text = read_stdin(MAX_MESSAGE_CHARS + 1) if prompt == "-" else prompt
    message = NewMessage(text=text, delivery="queue" if queue else "steer", options=options, zone=own_zone())
    earlier = await at.api(get_conversation, named) if (named := continue_ or fork) else None
    if earlier and folder and at.path(folder) != earlier.root:
        raise InvalidInput(f"{named} works in {earlier.root}, and cannot move. Leave out -C.")
    if earlier and agent and agent != earlier.agent_name:
        raise InvalidInput(
            f"{named} is with {earlier.agent_name}, and cannot change agent. Leave out --agent."
        )

    async with uploaded(at.api, attach or ()) as uploads:
        fields = dict(message) | {"uploads": uploads}
        if not earlier:
            new = NewConversation(**fields, folder=at.workspace(folder))
            sent, after = await at.api(start_conversation, await at.agent(agent), new), 0
        elif fork:
            sent = await at.api(fork_conversation, fork, NewFork(**fields))
            after = sent.inherited
        else:
            sent, after = await at.api(send_message, earlier.id, NewMessage(**fields)), earlier.seq
    return await follow(at.api, sent, after=after, as_json=json)


async def resume(at: "Target", conversation: ConversationId, json: Json = False) -> int:
    """Go on with a waiting or interrupted conversation.

    It goes on as it was set up. After a stop, a failure or a spent budget, it takes a new turn. That holds
    too if a running server has gone on by itself after an answer, and the turn has already ended so.

    \b
    Example:
      workyard approve d_8f2m4k7q9xcv && workyard resume c_k3v9x2m7q1ab
    """
    from workyard.cli import runs
    from workyard.cli.follow import follow, latest_answer
    from workyard.cli.output import complain
    from workyard.conversations.listing import get_conversation
    from workyard.conversations.rights import is_run
    from workyard.conversations.talk import resume_conversation

    if is_run(conversation):
        if json:  # which promises events here, and a run there
            raise InvalidInput(f"{conversation} is a run. Use `workyard runs wait {conversation} --json`.")
        return await runs.wait(at, conversation)
    seen = (await at.api(get_conversation, conversation)).seq
    if not at.api.in_process:  # a server goes on by itself after an answer, and may be done by now
        seen = await latest_answer(at.api, conversation) or seen
    resumed = await at.api(resume_conversation, conversation)
    if resumed.seq == seen:
        complain(f'Nothing is left to do. To go on: workyard run --continue {conversation} "…"', "note")
    return await follow(at.api, resumed, after=seen, as_json=json)


def read_stdin(limit: int) -> str:
    with open(0, encoding="utf-8-sig", errors="replace", closefd=False) as stdin:
        return stdin.read(limit)
