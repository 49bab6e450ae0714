"""The model's view of a conversation, derived from its events.

It only grows, so each request begins with the one before and prompt caches hit. Pruning and summaries
are the two exceptions.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from workyard.events import MessageSent, ModelReplied, ToolFinished
from workyard.models.protocol import AssistantMessage, Message, ResultMessage, UserMessage
from workyard.values import Call, Part

BYTES_PER_TOKEN = 4
IMAGE_TOKENS = 1_500
PRUNED_CHARS = 200
"""How much of a pruned result stays."""


@dataclass(frozen=True)
class Entry:
    seq: int
    message: Message
    tokens: int
    opens: Literal["turn", "step"] | None = None
    """History may be cut before such an entry, since no call is then parted from its result."""


class Context:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.said: list[tuple[int, str]] = []
        """Each message from a person that the model has read, by `seq`. Summaries quote them."""
        self.instructions: dict[str, str] = {}
        self.standing_instructions = ""
        """The instructions that were known while no history stood in the way. They join the system prompt."""
        self._estimated = 0
        self._reported = 0
        self._unanswered: set[str] = set()
        self._notes: list[str] = []

    @property
    def messages(self) -> list[Message]:
        return [entry.message for entry in self.entries]

    def tokens(self, overhead: int) -> int:
        """The next request's size. Some servers report only what they kept, so the larger count wins."""
        return max(self._estimated + overhead, self._reported)

    def hear(self, seq: int, message: MessageSent, opens: Literal["turn", "step"]) -> None:
        self.said.append((seq, message.text))
        self._add(seq, UserMessage(message.text, message.images), opens)

    def reply(self, event: ModelReplied, model: str) -> None:
        if event.parts:
            self._add(event.seq, AssistantMessage(event.parts, model), "step")
        if event.usage:
            self._reported = event.usage.input_tokens + event.usage.output_tokens
        self._unanswered = {part.id for part in event.parts if isinstance(part, Call)}

    def answer(self, event: ToolFinished) -> None:
        self._add(
            event.seq, ResultMessage(event.call, event.tool, event.text, event.images, event.outcome != "ok")
        )
        self._unanswered.discard(event.call)
        self._add_notes(event.seq)

    def note(self, seq: int, text: str) -> None:
        """Tell the model something in Workyard's own voice, as soon as no call is left open."""
        self._notes.append(text)
        self._add_notes(seq)

    def instruct(self, seq: int, path: str, text: str) -> None:
        self.instructions[path] = text
        if self.entries:
            self.note(seq, _quoted(path, text) if text else f"{path} no longer holds any instructions.")
        else:
            self._restate_instructions()

    def pruned(self, keep_from: int) -> list[Entry]:
        return [_prune(entry) if entry.seq < keep_from else entry for entry in self.entries]

    def compact(self, keep_from: int) -> None:
        self._rewrite(self.pruned(keep_from))

    def summarize(self, keep_from: int, text: str) -> None:
        summary = UserMessage(_in_our_voice(text))
        kept = [entry for entry in self.entries if entry.seq >= keep_from]
        self._rewrite([Entry(0, summary, _tokens(summary)), *kept])
        self._restate_instructions()

    def _add(self, seq: int, message: Message, opens: Literal["turn", "step"] | None = None) -> None:
        tokens = _tokens(message)
        self.entries.append(Entry(seq, message, tokens, opens))
        self._estimated += tokens
        self._reported += tokens

    def _add_notes(self, seq: int) -> None:
        if self._notes and not self._unanswered:
            self._add(seq, UserMessage(_in_our_voice("\n\n".join(self._notes))))
            self._notes.clear()

    def _rewrite(self, entries: list[Entry]) -> None:
        self.entries, self._estimated, self._reported = entries, total_tokens(entries), 0

    def _restate_instructions(self) -> None:
        self.standing_instructions = "".join(
            f"\n\n{_quoted(path, text)}" for path, text in self.instructions.items() if text
        )


def estimate(text: str) -> int:
    return -(-len(text.encode()) // BYTES_PER_TOKEN)


def total_tokens(entries: Sequence[Entry]) -> int:
    return sum(entry.tokens for entry in entries)


def spelled(part: Part) -> str:
    return (
        f"{part.tool} {json.dumps(part.arguments, ensure_ascii=False)}"
        if isinstance(part, Call)
        else part.text
    )


def _tokens(message: Message) -> int:
    framing = 10
    if isinstance(message, AssistantMessage):
        return sum(framing + estimate(spelled(part)) for part in message.parts)
    return framing + estimate(message.text) + IMAGE_TOKENS * len(message.images)


def _prune(entry: Entry) -> Entry:
    result = entry.message
    if not isinstance(result, ResultMessage) or (len(result.text) <= 2 * PRUNED_CHARS and not result.images):
        return entry
    text = f"{result.text[:PRUNED_CHARS]}\n[The rest of this old result was dropped to make room.]"
    short = replace(result, text=text, images=())
    return replace(entry, message=short, tokens=_tokens(short))


def _in_our_voice(text: str) -> str:
    return f"<workyard>\n{text}\n</workyard>"


def _quoted(path: str, text: str) -> str:
    return f"Instructions from {path}, for the folder that it is in:\n{text}"
