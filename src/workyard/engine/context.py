"""The model's view of a conversation, derived from its events.

It only grows, so each request begins with the one before and prompt caches hit. Pruning, summaries
and refused attachments are the exceptions.
"""

import json
import re
from base64 import b64decode
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from workyard.events import AttachmentsRefused, MessageSent, ModelReplied, ToolFinished
from workyard.models.protocol import AssistantMessage, Message, ResultMessage, UserMessage
from workyard.values.content import Attached, Call, LoadedSkill, Part
from workyard.words import counted

BYTES_PER_TOKEN = 4
IMAGE_TOKENS = 1_500
"""For a picture, and for each page of a PDF."""
PDF = "application/pdf"
PRUNED_CHARS = 200
"""How much of a pruned result stays."""

_PAGE = re.compile(rb"/Type\s*/Page\b")
_OUR_TAG = re.compile(r"<(?=[\s/]*(workyard|skill|report)(?![\w-]))", re.IGNORECASE)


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
        self._asked: list[str] = []
        """The calls of the last reply."""
        self._unanswered: set[str] = set()
        self._notes: list[str] = []
        self._attached: dict[str, None] = {}
        """The name of every attachment so far, in view or not."""
        self._skills: dict[str, int] = {}
        """The `seq` of the last message that came with each."""

    @property
    def messages(self) -> list[Message]:
        return [entry.message for entry in self.entries]

    @property
    def has_replies(self) -> bool:
        return any(isinstance(entry.message, AssistantMessage) for entry in self.entries)

    def tokens(self, overhead: int) -> int:
        """The next request's size. Some servers report only what they kept, so the larger count wins."""
        return max(self._estimated + overhead, self._reported)

    def hear(self, seq: int, message: MessageSent, opens: Literal["turn", "step"]) -> None:
        self.said.append((seq, message.text))
        self._attached |= dict.fromkeys(attached.name for attached in message.attachments)
        self._skills |= {skill.name: seq for skill in message.skills}
        files = (
            f"[{file.name}] is attached at {file.path} ({counted(file.bytes, 'byte')})"
            for file in message.files
        )
        text = "\n\n".join([message.text, *files, *map(_quoted_skill, message.skills)])
        self._add(seq, UserMessage(text, message.attachments), opens)

    def reply(self, event: ModelReplied, model: str) -> None:
        """An engine's calls can overlap. For a model that takes over, they then become one reply."""
        asked = [part.id for part in event.parts if isinstance(part, Call)]
        if self._unanswered:
            at = len(self._unanswered) - len(self._asked) - 1
            last = self.entries[at]
            assert isinstance(last.message, AssistantMessage)
            more = AssistantMessage(event.parts, model)
            joined = replace(last.message, parts=(*last.message.parts, *more.parts))
            self.entries[at] = replace(last, message=joined, tokens=last.tokens + _tokens(more))
            self._estimated += _tokens(more)
            self._asked += asked
        else:
            if event.parts:
                self._add(event.seq, AssistantMessage(event.parts, model), "step")
            self._asked = asked
        if event.usage and not event.engine:
            self._reported = event.usage.input_tokens + event.usage.output_tokens
        self._unanswered.update(asked)

    def answer(self, event: ToolFinished) -> None:
        self._add(
            event.seq, ResultMessage(event.call, event.tool, event.text, event.images, event.outcome != "ok")
        )
        self._unanswered.discard(event.call)
        if not self._unanswered and len(self._asked) > 1:
            self._put_results_in_order()
        self._add_notes(event.seq)

    def hear_report(self, seq: int, text: str, opens: Literal["turn", "step"]) -> None:
        self._add(seq, UserMessage(in_our_voice(text)), opens)

    def note(self, seq: int, text: str) -> None:
        """Tell the model something in Workyard's own voice, as soon as no call is left open."""
        self._notes.append(text)
        self._add_notes(seq)

    def instruct(self, seq: int, path: str, text: str) -> None:
        self.instructions[path] = text
        if self.entries:
            self.note(
                seq, quoted_instructions(path, text) if text else f"{path} no longer holds any instructions."
            )
        else:
            self._restate_instructions()

    def untried(self, model: str | None = None) -> list[Attached]:
        """The attachments that came after the last reply of this model, or of any."""
        if not self._attached:
            return []
        return _attachments(self._since_reply(model))

    def messages_without(self, names: Collection[str]) -> list[Message]:
        """What `messages` would be if these attachments were refused."""
        return [entry.message for entry in self._without(0, names)]

    def detach(self, event: AttachmentsRefused) -> None:
        self._rewrite(self._without(event.seq, event.names))

    def pruned(self, keep_from: int) -> list[Entry]:
        return [_prune(entry) if entry.seq < keep_from else entry for entry in self.entries]

    def compact(self, keep_from: int) -> None:
        self._rewrite(self.pruned(keep_from))

    def summarize(self, keep_from: int, text: str) -> None:
        """Attachments that the model has yet to see go along with the summary. Older ones are only named."""
        kept = [entry for entry in self.entries if entry.seq >= keep_from]
        unseen = _attachments([entry for entry in self._since_reply(None) if entry.seq < keep_from])
        in_view = {attached.name for attached in (*unseen, *_attachments(kept))}
        if gone := [name for name in self._attached if name not in in_view]:
            text += f"\n\nThese attachments are not in view: {_still_reached(gone)}"
        if skills := [name for name, seq in self._skills.items() if seq < keep_from]:
            text += f"\n\nThese skills are no longer in view. Load any that you need: {', '.join(skills)}."
        summary = UserMessage(in_our_voice(text), attachments=tuple(unseen))
        self._rewrite([Entry(0, summary, _tokens(summary)), *kept])
        self._restate_instructions()

    def _since_reply(self, model: str | None) -> list[Entry]:
        for index in reversed(range(len(self.entries))):
            message = self.entries[index].message
            if isinstance(message, AssistantMessage) and model in (None, message.model):
                return self.entries[index + 1 :]
        return self.entries

    def _without(self, seq: int, names: Collection[str]) -> list[Entry]:
        told = f"Your provider refused these attachments, so they are left out: {_still_reached(names)}"
        note = UserMessage(in_our_voice(told))
        return [*(_detach(entry, names) for entry in self.entries), Entry(seq, note, _tokens(note))]

    def _add(self, seq: int, message: Message, opens: Literal["turn", "step"] | None = None) -> None:
        tokens = _tokens(message)
        self.entries.append(Entry(seq, message, tokens, opens))
        self._estimated += tokens
        self._reported += tokens

    def _put_results_in_order(self) -> None:
        """Delegates end in any order, and some providers pair results with calls by position."""

        def position(entry: Entry) -> int:
            return self._asked.index(entry.message.call) if isinstance(entry.message, ResultMessage) else -1

        self.entries[-len(self._asked) :] = sorted(self.entries[-len(self._asked) :], key=position)

    def _add_notes(self, seq: int) -> None:
        if self._notes and not self._unanswered:
            self._add(seq, UserMessage(in_our_voice("\n\n".join(self._notes))))
            self._notes.clear()

    def _rewrite(self, entries: list[Entry]) -> None:
        self.entries, self._estimated, self._reported = entries, total_tokens(entries), 0

    def _restate_instructions(self) -> None:
        self.standing_instructions = "".join(
            f"\n\n{quoted_instructions(path, text)}" for path, text in self.instructions.items() if text
        )


def estimate(text: str) -> int:
    return -(-len(text.encode()) // BYTES_PER_TOKEN)


def total_tokens(entries: Sequence[Entry]) -> int:
    return sum(entry.tokens for entry in entries)


def attachment_tokens(attachments: Sequence[Attached]) -> int:
    """On the low side where a PDF compresses its list of pages. The provider's own count then corrects it."""
    pages = (len(_PAGE.findall(b64decode(a.base64))) if a.media_type == PDF else 1 for a in attachments)
    return IMAGE_TOKENS * sum(max(count, 1) for count in pages)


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
    if isinstance(message, UserMessage):
        return framing + estimate(message.text) + attachment_tokens(message.attachments)
    return framing + estimate(message.text) + IMAGE_TOKENS * len(message.images)


def _attachments(entries: Sequence[Entry]) -> list[Attached]:
    said = (entry.message for entry in entries if isinstance(entry.message, UserMessage))
    return [attached for message in said for attached in message.attachments]


def _detach(entry: Entry, names: Collection[str]) -> Entry:
    message = entry.message
    if not (isinstance(message, UserMessage) and message.attachments):
        return entry
    lighter = replace(message, attachments=tuple(a for a in message.attachments if a.name not in names))
    return replace(entry, message=lighter, tokens=_tokens(lighter))


def _still_reached(names: Collection[str]) -> str:
    return f"{', '.join(names)}. The files remain, at their paths or, for a task's, through save_attachment."


def _prune(entry: Entry) -> Entry:
    result = entry.message
    if not isinstance(result, ResultMessage) or (len(result.text) <= 2 * PRUNED_CHARS and not result.images):
        return entry
    text = f"{result.text[:PRUNED_CHARS]}\n[The rest of this old result was dropped to make room.]"
    short = replace(result, text=text, images=())
    return replace(entry, message=short, tokens=_tokens(short))


def in_our_voice(text: str) -> str:
    return f"<workyard>\n{text}\n</workyard>"


def inert(text: str) -> str:
    """Quoted text must not be able to close its block, or to speak as Workyard."""
    return _OUR_TAG.sub("&lt;", text)


def _quoted_skill(skill: LoadedSkill) -> str:
    text = inert(skill.text)
    return f"The skill {skill.name} is loaded for this. Follow it.\n<skill>\n{text}\n</skill>"


def quoted_instructions(path: str, text: str) -> str:
    return f"Instructions from {path}, for the folder that it is in:\n{text}"
