"""The slash commands. None of them changes access."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeVar

from rich.text import Text

from workyard import events as ev
from workyard.conversations import upkeep
from workyard.conversations.context import NewGoal, get_context, set_goal
from workyard.conversations.forks.forking import NewFork, fork_conversation
from workyard.conversations.options import Options
from workyard.conversations.talk import resume_conversation, stop_conversation
from workyard.display import blocks
from workyard.display.blocks import labelled, stack
from workyard.display.engines import way_to_open
from workyard.display.text import plain
from workyard.errors import InvalidInput
from workyard.runs.control import stop_run
from workyard.tui import browsing, files, models
from workyard.tui.leaving import leave
from workyard.tui.packages import packages
from workyard.tui.screens import Choice, Picker, Reading, among
from workyard.words import Effort, Guard

if TYPE_CHECKING:
    from workyard.tui.app import Ui

Word = TypeVar("Word", bound=str)

KEYS = {
    "enter": "Send. During a turn, queue it for afterwards",
    "ctrl+s": "Send, and have the running turn read it now",
    "ctrl+j": "New line. So do shift+enter, and \\ before enter",
    "ctrl+g": "Write the message in your $EDITOR",
    "esc": "Stop the turn",
    "↑": "Take back the last queued message, or recall an earlier one",
    "@  /": "Complete a path, or a command or skill. Tab picks",
    "y  a  n": "Allow, always allow or deny a request",
    "pgup pgdn": "Scroll. So does the wheel",
    "ctrl+o": "Unfold or fold reads, output and diffs",
    "ctrl+r": "Browse conversations",
    "ctrl+n": "See what needs you",
    "shift+tab": "Change the guard",
    "ctrl+c": "Copy what is selected, clear the message, or twice, quit",
}
_GUARDS: dict[Guard, str] = {
    "safe": "Asks before each edit and command",
    "balanced": "Asks before leaving the workspace",
    "auto": "Never asks, and refuses what is beyond its access",
}
_EFFORTS: dict[Effort | Literal["default"], str] = {
    "default": "As the provider sees fit",
    "off": "No thinking",
    "low": "Quickest",
    "medium": "",
    "high": "Slowest and dearest",
}


@dataclass(frozen=True)
class Command:
    run: Callable[["Ui", str], Awaitable[str | None]]
    """It is given what follows its name, and may return something to say."""
    about: str
    takes: str = ""
    """In brackets, if it can do without."""


async def _help(ui: "Ui", _: str) -> None:
    rows = KEYS | {"": ""} | {f"/{name} {it.takes}": it.about for name, it in COMMANDS.items()}
    text = stack(Text.assemble((f"{name:<18} ", "bold"), about) for name, about in rows.items())
    await ui.push_screen_wait(Reading("Keys and commands", text))


async def _clear(ui: "Ui", _: str) -> str | None:
    was_busy = ui.session.is_busy
    await ui.session.clear()
    return "The last conversation goes on. Ctrl+R goes back to it." if was_busy else None


async def _effort(ui: "Ui", word: str) -> None:
    if ui.session.model and ui.session.model.engine:
        raise InvalidInput("An engine decides for itself how hard to think.")
    now = ui.session.model.effort if ui.session.model else None
    if effort := await _one_of(ui, "Effort", _EFFORTS, word, now or "default"):
        await ui.session.change(Options(effort=effort))


async def _guard(ui: "Ui", word: str) -> None:
    if guard := await _one_of(ui, "Guard", _GUARDS, word, ui.session.guard):
        await ui.session.change(Options(guard=guard))


async def _one_of(
    ui: "Ui", title: str, words: Mapping[Word, str], typed: str, now: str | None
) -> Word | None:
    if not typed:
        ordered = sorted(words, key=lambda word: word != now)  # so that a stray Enter changes nothing
        choices = [Choice(word, word + " (now)" * (word == now), words[word]) for word in ordered]
        return await ui.push_screen_wait(Picker(title, among(choices)))
    if found := [word for word in words if word == typed.lower()]:
        return found[0]
    raise InvalidInput(f"The {title.lower()} is one of: {', '.join(words)}.")


async def _undo(ui: "Ui", turn: str) -> str:
    if turn and not (turn.isdecimal() and len(turn) < 10):
        raise InvalidInput("Give a turn's number, or nothing for the last turn.")
    api, conversation = ui.session.api, ui.session.conversation.id
    request = upkeep.UndoRequest(turn=int(turn) if turn else None, skip_conflicts=True)
    preview = await api(upkeep.undo_changes, conversation, request)
    title, text = blocks.undo_title(preview), stack(blocks.undo_lines(preview, diff=10_000))
    if not await ui.push_screen_wait(Reading(title, text, "Go ahead?")):
        return "Nothing was changed."
    request = request.model_copy(update={"apply": True, "change": preview.change})
    done = await api(upkeep.undo_changes, conversation, request)
    return "Done. /undo takes this back in turn." if done.applied else "There was nothing left to change."


async def _diff(ui: "Ui", _: str) -> str | None:
    while ui.session.opened and ui.session.opened.has_earlier:
        await ui.session.read_earlier()
    lines = []
    for event in ui.session.opened.events if ui.session.opened else ():
        if isinstance(event, ev.ToolFinished | ev.ChangesUndone) and event.changes:
            undone = [plain("An undo:", "dim")] * isinstance(event, ev.ChangesUndone)
            lines += [*undone, *blocks.change_lines(event.changes, files=1_000, diff=10_000), Text()]
    if not lines:
        return "No file has been changed."
    await ui.push_screen_wait(Reading("Changes, oldest first", stack(lines)))
    return None


async def _goal(ui: "Ui", text: str) -> str | None:
    api, conversation = ui.session.api, ui.session.conversation.id
    if text:
        await api(set_goal, conversation, NewGoal(goal=None if text == "clear" else text))
        return None  # its event is told
    context = await api(get_context, conversation)
    return f"Goal: {blocks.one_line(context.goal, 300)}" if context.goal else "It has no goal."


async def _summarize(ui: "Ui", focus: str) -> str | None:
    conversation, request = ui.session.conversation.id, upkeep.SummaryRequest(focus=focus or None)
    with ui.view.doing("Summarizing"):
        done = await ui.session.api(upkeep.summarize_conversation, conversation, request)
    why_not = "It was stopped." if done.stopped else "There is too little history to summarize."
    return None if done.changed else why_not


async def _compact(ui: "Ui", _: str) -> str | None:
    done = await ui.session.api(upkeep.compact_conversation, ui.session.conversation.id)
    return None if done.changed else "There is no old tool output to prune."


async def _fork(ui: "Ui", _: str) -> str:
    await ui.session.open((await ui.session.api(fork_conversation, ui.session.conversation.id, NewFork())).id)
    return "You are now in a fork. The original is as it was."


async def _stop(ui: "Ui", _: str) -> None:
    async with ui.sending:  # the turn to stop may be the one that it starts
        session, now = ui.session, ui.session.opened.conversation if ui.session.opened else None
    if now and now.origin == "run" and session.is_busy:
        if await ui.push_screen_wait(Reading(now.title, plain("Its files are kept."), "Stop this run?")):
            await session.api(stop_run, now.id)
    elif now and "stop" in now.can:
        session.take(await session.api(stop_conversation, now.id))
    elif session.is_busy:
        raise InvalidInput("It cannot be stopped from here.")


async def _continue(ui: "Ui", _: str) -> None:
    ui.session.take(await ui.session.api(resume_conversation, ui.session.conversation.id))


async def _deny(ui: "Ui", reason: str) -> None:
    if not (decision := ui.view.request.decision):
        raise InvalidInput("Nothing is being asked.")
    await ui.session.answer(decision, "denied", reason or None)


async def _copy(ui: "Ui", _: str) -> str:
    told = ui.session.opened.story.sheet.blocks if ui.session.opened else []
    if not (replies := [block for block in told if isinstance(block, str)]):
        raise InvalidInput("There is no reply yet.")
    ui.copy_to_clipboard(replies[-1])
    return "The last reply was sent to your terminal's clipboard."


async def _status(ui: "Ui", _: str) -> None:
    session, presentation = ui.session, ui.session.presentation
    facts: dict[str, list[str]] = {"Through": ["this process" if session.api.api.in_process else "a server"]}
    if presentation:
        facts |= {"Workspace": [presentation.root], "Access": [presentation.profile]}
        facts["Sandbox"] = [*presentation.diagnostics]
    facts |= {"Model": [session.model.label if session.model else ""], "Guard": [session.guard or ""]}
    sections = {name: [plain(line) for line in lines if line] for name, lines in facts.items()}
    if session.opened:
        now = session.conversation
        context = await session.api(get_context, now.id)
        sections = {
            "Title": [plain(now.title)],
            "Id": [plain(now.id)],
            "Agent": [plain(now.agent_name)],
        } | sections
        sections["Access"] = [
            plain(f"{now.access.profile}, network {now.access.network}, Git {now.access.git}")
        ]
        used = f"{context.tokens:,} of {context.context_window:,} tokens"
        used += f", summarized at {context.terms.threshold:.0%}"
        sections |= {
            "Context": [plain(used)],
            "Usage": [plain(blocks.usage_words(each)) for each in now.usage],
        }
        if engine := now.model.engine:  # it keeps its own context
            del sections["Context"]
            sections["Open"] = [plain(f"workyard {way_to_open(engine, now.root)}")]
        sections["Goal"] = [plain(context.goal)] if context.goal else []
        sections["Plan"] = blocks.todo_lines(context.todos) if context.todos else []
        sections["Summary"] = [*map(plain, context.summary.text.split("\n"))] if context.summary else []
    await ui.push_screen_wait(Reading("Status", stack(labelled(sections, indent=""))))


COMMANDS = {
    "help": Command(_help, "Show the keys and commands"),
    "clear": Command(_clear, "Start a new conversation here, with the same access"),
    "resume": Command(browsing.conversations, "Browse and search conversations"),
    "needs": Command(browsing.needs_you, "See what needs you, in any conversation or run"),
    "undo": Command(_undo, "Take back a turn's file changes", "[TURN]"),
    "diff": Command(_diff, "Show each change that this conversation made to a file"),
    "attach": Command(files.attach, "Send a file or a picture with a message", "PATH"),
    "model": Command(models.model, "Change the model", "[NAME]"),
    "engine": Command(models.engine, "Use a coding agent on your own plan", "[NAME]"),
    "effort": Command(_effort, "Change how hard the model thinks", "[LEVEL]"),
    "guard": Command(_guard, "Change when you are asked", "[GUARD]"),
    "packages": Command(packages, "Switch packages on or off in this conversation", "[NAME]"),
    "queue": Command(browsing.queue, "Edit, move, send or remove queued messages"),
    "delegates": Command(browsing.delegates, "Read a delegate's transcript"),
    "deny": Command(_deny, "Deny the request, and say why", "[REASON]"),
    "stop": Command(_stop, "Stop the turn, or the background delegate that is open"),
    "continue": Command(_continue, "Go on after a stop, a failure or a spent budget"),
    "goal": Command(_goal, "Show or set the goal. /goal clear removes it", "[TEXT]"),
    "summarize": Command(_summarize, "Have the model summarize the history", "[FOCUS]"),
    "compact": Command(_compact, "Prune old tool output from the context"),
    "fork": Command(_fork, "Go on in a copy of this conversation"),
    "status": Command(_status, "Show the access, context, usage and plan"),
    "copy": Command(_copy, "Copy the last reply"),
    "export": Command(files.export, "Save the conversation as Markdown, or as FILE.json", "[FILE]"),
    "quit": Command(leave, "Leave"),
}
ALIASES = {"new": "clear", "history": "resume", "sessions": "resume", "exit": "quit"}
