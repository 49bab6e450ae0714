"""`conversations`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from workyard.cli.command import ConversationId, Exit, Json, Yes, add, group
from workyard.cli.flags import Changeable, with_flags
from workyard.errors import InvalidInput

if TYPE_CHECKING:
    from workyard.app import App
    from workyard.conversations.options import Options


async def list_(
    app: "App",
    limit: Annotated[int, Option(metavar="N", min=1, max=10_000, help="How many to list.")] = 50,
    json: Json = False,
) -> None:
    """List conversations, latest first."""
    from workyard.cli.blocks import cost_words
    from workyard.cli.output import print_json, print_table
    from workyard.conversations.listing import list_conversations

    found = await list_conversations(app.runtime, limit)
    if json:
        print_json(found)
        return
    rows = (
        (
            c.id,
            c.status.replace("_", " "),
            f"{c.updated_at.astimezone():%b %d %H:%M}",
            cost_words(c.usage),
            c.title,
        )
        for c in found
    )
    print_table(("id", "status", "updated", "cost", "title"), rows, empty='None yet. Try: workyard run "…"')


async def show(app: "App", conversation: ConversationId, json: Json = False) -> None:
    """Print a conversation; with --json, one event a line."""
    from workyard.cli.output import print_json
    from workyard.cli.timeline import Timeline

    state = (await app.runtime.journal(conversation)).state
    events = await app.runtime.log.read(conversation)
    if json:
        for event in events:
            print_json(event)
        return
    with Timeline(state.start, animate=False) as timeline:
        for event in events:
            timeline.show(event)
        for waiting in state.turn.decisions.values() if state.turn else ():
            timeline.leave_waiting(waiting.request)


async def stop(app: "App", conversation: ConversationId, json: Json = False) -> None:
    """End the turn in progress, and keep its files."""
    from workyard.conversations import talk
    from workyard.engine.loop import advance

    if await talk.stop(app.runtime, app.operator, conversation):
        await advance(await app.runtime.kit(conversation))
        await _report(app, conversation, "Stopped.", json)
    else:
        await _report(app, conversation, "It was not at work.", json)


@with_flags(Changeable)
async def set_(app: "App", options: "Options", conversation: ConversationId, json: Json = False) -> None:
    """Change the guard, model or budget, even in the middle of a turn."""
    from workyard.conversations import talk

    if not options.given():
        raise InvalidInput("Say what to change, as in --guard safe.")
    await talk.configure(app.runtime, app.operator, conversation, options)
    await _report(app, conversation, "Changed.", json)


async def compact(app: "App", conversation: ConversationId, json: Json = False) -> None:
    """Prune old tool output from what the model sees. It costs nothing."""
    from workyard.conversations import upkeep

    pruned = await upkeep.compact(app.runtime, conversation)
    await _report(app, conversation, "Pruned." if pruned else "There is no old output to prune.", json)


async def summarize(
    app: "App",
    conversation: ConversationId,
    focus: Annotated[str | None, Option(metavar="TEXT", help="What the summary should dwell on.")] = None,
    json: Json = False,
) -> None:
    """Have the model replace the earlier history with a summary."""
    from workyard.conversations import upkeep

    done = await upkeep.summarize(app.runtime, conversation, focus)
    await _report(
        app, conversation, "Summarized." if done else "There is too little history to summarize.", json
    )


async def delete(app: "App", conversation: ConversationId, yes: Yes = False, json: Json = False) -> int:
    """Delete a conversation and its snapshots. The workspace stays as it is."""
    from workyard.cli.output import report
    from workyard.cli.prompts import confirm
    from workyard.conversations.cleaning import delete_conversation
    from workyard.conversations.listing import get_conversation

    found = await get_conversation(app.runtime, conversation)
    if not await confirm(
        f'Delete "{found.title}"? Its changes can then not be undone.', yes=yes, as_json=json
    ):
        return Exit.FAILED
    await delete_conversation(app.runtime, conversation)
    report(found, "Deleted.", json)
    return Exit.DONE


async def _report(app: "App", conversation: str, words: str, as_json: bool) -> None:
    from workyard.cli.output import report
    from workyard.conversations.listing import get_conversation

    report(await get_conversation(app.runtime, conversation), words, as_json)


app = group(
    "List, read and manage conversations.\n\n\b\nExamples:\n"
    "  workyard conversations list\n"
    "  workyard conversations show c_k3v9x2m7q1ab --json\n"
    "  workyard conversations set c_k3v9x2m7q1ab --guard safe"
)
add(app, list_, show, stop, set_, compact, summarize, delete)
