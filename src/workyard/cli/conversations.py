"""`conversations`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workyard.cli.command import ConversationId, Exit, Json, Yes, add, group
from workyard.cli.flags import Changeable, with_flags
from workyard.errors import InvalidInput

if TYPE_CHECKING:
    from workyard.cli.target import Target
    from workyard.conversations.options import Options


async def list_(
    at: "Target",
    search: Annotated[
        str | None, Option(metavar="WORDS", help="Only those with a message that has these words.")
    ] = None,
    limit: Annotated[int, Option(metavar="N", min=1, max=1_000, help="How many to list.")] = 50,
    json: Json = False,
) -> None:
    """List conversations, latest first."""
    from workyard.cli.output import print_json, print_table
    from workyard.conversations.listing import Conversation, list_conversations
    from workyard.display.blocks import cost_words
    from workyard.history.browsing import list_history

    project = await at.project()
    if search:
        page = await at.api(list_history, project, search=search, origin="chat", limit=limit)
        matches = {entry.id: entry for entry in page.entries if entry.matches}
        found: list[Conversation] = [*matches.values()]
    else:
        matches, found = {}, (await at.api(list_conversations, project, limit=limit)).conversations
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
            *(["".join(piece.text for piece in matches[c.id].snippet)] if search else []),
        )
        for c in found
    )
    headings = ("id", "status", "updated", "cost", "title", *(["match"] if search else []))
    print_table(headings, rows, empty="None matches." if search else 'None yet. Try: workyard run "…"')


async def show(at: "Target", conversation: ConversationId, json: Json = False) -> None:
    """Print a conversation; with --json, one event a line."""
    from workyard.cli.follow import stored_events, waiting_in
    from workyard.cli.output import print_json
    from workyard.cli.timeline import Timeline
    from workyard.conversations.listing import get_conversation

    found = await at.api(get_conversation, conversation)
    with Timeline(found, animate=False) as timeline:
        async for event in stored_events(at.api, conversation, 0):
            (print_json if json else timeline.show)(event)
        for decision in () if json else await waiting_in(at.api, found):
            timeline.leave_waiting(decision)


async def export(at: "Target", conversation: ConversationId, json: Json = False) -> None:
    """Print a whole conversation as Markdown or, with --json, as one JSON value."""
    from workyard.cli.output import print_file
    from workyard.history.exporting import export_conversation

    exported = await at.api(export_conversation, conversation, format="json" if json else "markdown")
    print_file(exported.content)


async def stop(at: "Target", conversation: ConversationId, json: Json = False) -> None:
    """End the turn in progress, and keep its files."""
    from workyard.cli.follow import until_at_rest
    from workyard.conversations.listing import get_conversation, list_events
    from workyard.conversations.talk import stop_conversation

    seen = (await at.api(get_conversation, conversation)).seq
    stopping = await at.api(stop_conversation, conversation)
    await until_at_rest(at.api, conversation, seen, lambda _: None, alone=True)
    since = (await at.api(list_events, conversation, after=seen)).events
    doubts = [event.reason or "" for event in since if event.type == "turn_ended" and event.unconfirmed]
    words = " ".join(["Stopped.", *doubts]) if stopping.seq > seen else "It was not at work."
    await _report(at, conversation, words, json)


@with_flags(Changeable)
async def set_(at: "Target", options: "Options", conversation: ConversationId, json: Json = False) -> None:
    """Change the guard, model or budget, even in the middle of a turn."""
    from workyard.conversations.talk import ConversationChange, update_conversation

    if not options.given():
        raise InvalidInput("Say what to change, as in --guard safe.")
    await at.api(update_conversation, conversation, ConversationChange(options=options))
    await _report(at, conversation, "Changed.", json)


async def compact(at: "Target", conversation: ConversationId, json: Json = False) -> None:
    """Prune old tool output from what the model sees. It costs nothing."""
    from workyard.conversations import upkeep

    pruned = (await at.api(upkeep.compact_conversation, conversation)).changed
    await _report(at, conversation, "Pruned." if pruned else "There is no old output to prune.", json)


async def summarize(
    at: "Target",
    conversation: ConversationId,
    focus: Annotated[str | None, Option(metavar="TEXT", help="What the summary should dwell on.")] = None,
    json: Json = False,
) -> None:
    """Have the model replace the earlier history with a summary.

    \b
    Example:
      workyard conversations summarize c_k3v9x2m7q1ab --focus "the schema changes"
    """
    from workyard.conversations import upkeep

    done = await at.api(upkeep.summarize_conversation, conversation, upkeep.SummaryRequest(focus=focus))
    why_not = "It was stopped." if done.stopped else "There is too little history to summarize."
    await _report(at, conversation, "Summarized." if done.changed else why_not, json)


async def goal(
    at: "Target",
    conversation: ConversationId,
    text: Annotated[str | None, Argument(help='The new goal, or "" to clear it.')] = None,
    json: Json = False,
) -> None:
    """Show or set the goal, which the agent keeps through every summary.

    \b
    Example:
      workyard conversations goal c_k3v9x2m7q1ab "All tests pass"
    """
    from workyard.cli.output import report
    from workyard.conversations.context import NewGoal, get_context, set_goal

    if text is None:
        context = await at.api(get_context, conversation)
    else:
        context = await at.api(set_goal, conversation, NewGoal(goal=text))
    report(context, f"Goal: {context.goal}" if context.goal else "It has no goal.", json)


async def forward(
    at: "Target",
    conversation: ConversationId,
    port: Annotated[int | None, Argument(min=1, max=65_535, help="With none, list them.")] = None,
    stop: Annotated[bool, Option("--stop", help="End that port's forward.")] = False,
    json: Json = False,
) -> None:
    """Print a one-time link to a dev server in the conversation's sandbox.

    \b
    Example:
      workyard conversations forward c_k3v9x2m7q1ab 5173
    """
    from workyard.cli.output import print_table, report
    from workyard.cli.printed.resources import ListedPort, extended
    from workyard.ports.opening import NewForward, forward_port, list_ports, stop_forward

    if port and not stop:
        wanted = NewForward.model_validate({"port": port, "origin": at.server})
        made = await at.api(forward_port, conversation, wanted)
        report(made, made.link, json)
        return
    if port:
        await at.api(stop_forward, conversation, port)
    elif stop:
        raise InvalidInput("Say which port to stop forwarding.")
    ports = await at.api(list_ports, conversation)
    if json or stop:
        listed = [extended(each, ListedPort, id=str(each.port)) for each in ports]
        report(listed, f"Port {port} is no longer forwarded.", json)
        return
    rows = (
        (str(p.port), "listening" if p.listening else "stopped", "forwarded" * p.forwarded) for p in ports
    )
    print_table(("port", "server", "forward"), rows, empty="Nothing in its sandbox is listening.")


async def delete(
    at: "Target",
    conversation: ConversationId,
    with_folder: Annotated[
        bool, Option("--with-folder", help="Also delete the files attached or saved in its own folder.")
    ] = False,
    yes: Yes = False,
    json: Json = False,
) -> int:
    """Delete a conversation, its delegates and its snapshots. The workspace stays as it is.

    \b
    Example:
      workyard conversations delete c_k3v9x2m7q1ab --yes
    """
    from workyard.cli.output import report
    from workyard.cli.printed.resources import RemovedConversation
    from workyard.cli.prompts import confirm
    from workyard.conversations.deleting import delete_conversation
    from workyard.conversations.listing import get_conversation

    found = await at.api(get_conversation, conversation)
    if not await confirm(
        f'Delete "{found.title}"? Its changes can then not be undone.', yes=yes, as_json=json
    ):
        return Exit.FAILED
    kept = (await at.api(delete_conversation, conversation, with_folder=with_folder)).kept
    words = f"Deleted. The files of its own folder are now in {kept.root}" if kept else "Deleted."
    report(RemovedConversation(id=found.id, kept=kept), words, json)
    return Exit.DONE


async def _report(at: "Target", conversation: str, words: str, as_json: bool) -> None:
    from workyard.cli.output import report
    from workyard.conversations.listing import get_conversation

    report(await at.api(get_conversation, conversation), words, as_json)


app = group(
    "List, read and manage conversations.\n\n\b\nExamples:\n"
    "  workyard conversations list --search 'rounding bug'\n"
    "  workyard conversations export c_k3v9x2m7q1ab > chat.md\n"
    "  workyard conversations show c_k3v9x2m7q1ab --json\n"
    "  workyard conversations set c_k3v9x2m7q1ab --guard safe"
)
add(app, list_, show, export, stop, set_, compact, summarize, goal, forward, delete)
