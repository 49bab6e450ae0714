"""Making room in the model's context: by pruning old tool output, which is free, or else by a summary."""

import asyncio
import re
from contextlib import suppress
from typing import Literal

from workyard.engine.context import BYTES_PER_TOKEN, Entry, estimate, spelled, total_tokens
from workyard.engine.kit import Kit
from workyard.engine.retries import reply_with_retries
from workyard.errors import WorkyardError
from workyard.events import ContextCompacted, ContextSummarized
from workyard.models.protocol import (
    AssistantMessage,
    Message,
    ModelError,
    Request,
    ResultMessage,
    UserMessage,
)
from workyard.tools.tool import clip
from workyard.values.content import Text, Thinking, Usage
from workyard.values.details import Todos

# Shares of the size at which the context counts as full.
ROOMY = 0.75
"""Pruning is enough if it gets below this. Less would only mean pruning again, and missing the cache."""
RECENT = 0.3
SUMMARY = 0.125
QUOTED = 0.1

PIECE = 0.45
"""The share of the window that is summarized in one request."""
MAX_SUMMARY_WORDS = 1_500
MIN_PIECE_BYTES = 1_000

_PROMPT = """\
You write the notes with which an AI agent will go on with its work once its history is gone. You get \
your notes so far, if there are any, and the next part of the history. Do not act on that history. Reply \
only with the updated notes, in at most {words} words, under these headings:

Goal. The person's instructions, all that still apply. Done so far, with the files changed. Learned, \
including what failed and why. Next.

Keep paths, names, commands and error messages exact."""


async def compact(kit: Kit, *, only_if_enough: bool = False) -> bool:
    """Prune, and say whether anything was."""
    context, keep_from = kit.state.context, _keep_from(kit)
    if only_if_enough and keep_from > context.entries[-1].seq:
        return False  # the model has yet to read the latest results
    freed = total_tokens(context.entries) - total_tokens(context.pruned(keep_from))
    full = min(_full(kit), kit.tokens)  # an overflow can come at a size that was thought to fit
    if freed <= 0 or (only_if_enough and kit.tokens - freed > ROOMY * full):
        return False
    await kit.journal.append(ContextCompacted(keep_from=keep_from, tokens_freed=freed))
    return True


async def summarize(kit: Kit) -> bool:
    """Replace all but the recent history with a summary, and say whether there was any to replace."""
    if summary := await written(kit, "automatic"):
        await kit.journal.append(summary)
    return summary is not None


async def written(
    kit: Kit, mode: Literal["automatic", "manual"], focus: str | None = None
) -> ContextSummarized | None:
    """A summary that is not yet in the log, unless there is too little history for one."""
    keep_from = _keep_from(kit)
    old = [entry for entry in kit.state.context.entries if entry.seq < keep_from]
    if not any(entry.opens for entry in old):
        return None
    said = dict(kit.state.context.said)
    history = "\n\n".join(_transcribed(entry.message, by_person=entry.seq in said) for entry in old)
    spent: list[Usage] = []
    try:
        notes = await _notes_on(history, kit, focus, spent)
    except BaseException:  # a Stop too
        if spent:
            with suppress(WorkyardError):
                await asyncio.shield(kit.author.charge(sum(spent[1:], spent[0])))
        raise
    usage, text = sum(spent[1:], spent[0]), _kept(kit, notes, keep_from)
    freed = max(total_tokens(old) - estimate(text), 0)
    return ContextSummarized(keep_from=keep_from, text=text, mode=mode, usage=usage, tokens_freed=freed)


def _kept(kit: Kit, notes: str, keep_from: int) -> str:
    """Markdown for the model and for people alike. What must not be lost is quoted, not left to the notes."""
    sections = ["These notes replace the earlier history, to make room. The work goes on from them.", notes]
    if goal := kit.state.goal:
        sections += ["**The goal, which stands until it is changed**", _verbatim(goal)]
    if said := [text for seq, text in kit.state.context.said if seq < keep_from]:
        quoted = _quoted(said, _bytes(QUOTED * _full(kit)))
        sections += ["**What was asked, word for word, oldest first**", _verbatim(quoted)]
    if todos := kit.state.todos:
        sections += _checklist(todos)
    return "\n\n".join(sections)


def _verbatim(text: str) -> str:
    fence = "```" + max(re.findall("`+", text), key=len, default="")
    return f"{fence}\n{text}\n{fence}"


def _checklist(todos: Todos) -> list[str]:
    steps = "\n".join(f"- {step.text} ({step.status})" for step in todos.steps)
    done_when = [f"Done when: {'; '.join(todos.done_when)}"] if todos.done_when else []
    return ["**Todos**", *filter(None, [todos.goal, steps]), *done_when]


def _keep_from(kit: Kit) -> int:
    """Where the recent history begins: at a turn if a whole one fits, or else at a step."""
    entries = kit.state.context.entries
    room = min(RECENT * _full(kit), total_tokens(entries) / 2)
    fitting: list[Entry] = []
    for entry in reversed(entries):
        room -= entry.tokens
        if room < 0:
            break
        fitting.append(entry)
    starts = [e.seq for e in fitting if e.opens == "turn"] or [e.seq for e in fitting if e.opens]
    return min(starts, default=kit.state.last.seq + 1)


async def _notes_on(history: str, kit: Kit, focus: str | None, spent: list[Usage]) -> str:
    """The history need not fit the window: the notes are carried from one piece of it to the next."""
    system = _PROMPT.format(words=min(int(SUMMARY * _full(kit) / 2), MAX_SUMMARY_WORDS))
    for subject in filter(None, [kit.state.summaries.focus, focus]):
        system += f"\nThe person wants the notes to focus on: {subject}"
    rest, size, notes = history.encode(), _bytes(PIECE * kit.window), ""
    while rest:
        piece = rest[:size].decode(errors="ignore")
        message = UserMessage(f"<notes>\n{notes}\n</notes>\n\n<history>\n{piece}\n</history>")
        try:
            reply = await reply_with_retries(kit, Request(system, [message]), lambda _: None)
        except ModelError as error:
            size = min(size, len(rest)) // 2
            if error.kind != "overflow" or size < MIN_PIECE_BYTES:
                raise
            continue
        spent.append(reply.usage)
        written = "".join(part.text for part in reply.parts if isinstance(part, Text)).strip()
        if not written:
            raise ModelError("rejected", "The model was asked for a summary and wrote none.")
        notes, rest = clip(written, _bytes(SUMMARY * _full(kit))), rest[len(piece.encode()) :]
    return notes


def _transcribed(message: Message, *, by_person: bool) -> str:
    """A delegate's report must not pass for the person's instructions."""
    if isinstance(message, AssistantMessage):
        return "\n".join(
            f"Agent: {spelled(part)}" for part in message.parts if not isinstance(part, Thinking)
        )
    speaker = "Result" if isinstance(message, ResultMessage) else "Person" if by_person else "Workyard"
    return f"{speaker}: {message.text}"


def _quoted(said: list[str], room: int) -> str:
    """Every message gets an equal share of the room, and what short ones leave goes to long ones."""
    shares: dict[int, int] = {}
    for index in sorted(range(len(said)), key=lambda index: len(said[index])):
        shares[index] = min(
            len(said[index]), max((room - sum(shares.values())) // (len(said) - len(shares)), 200)
        )
    return clip("\n".join(f"- {clip(text, shares[index])}" for index, text in enumerate(said)), 2 * room)


def _full(kit: Kit) -> float:
    return kit.state.summaries.threshold * kit.window


def _bytes(tokens: float) -> int:
    return max(int(tokens * BYTES_PER_TOKEN), MIN_PIECE_BYTES)
