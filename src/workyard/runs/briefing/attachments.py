"""A task's attachments in a brief: text is quoted, pictures and PDFs go as files, and the rest is named."""

import asyncio
from base64 import b64encode
from collections.abc import Iterator, Sequence

from workyard.computer.protocol import Computer
from workyard.computer.reading import picture_in
from workyard.errors import InvalidInput
from workyard.runs.briefing.blocks import block, shares
from workyard.settings import Settings
from workyard.tasks.attachments import OTHER, PDF, TEXT, content_of, text_of
from workyard.tasks.records import TaskAttachment
from workyard.values.content import Attached
from workyard.words import counted

MAX_QUOTED_CHARS = 12_000
MAX_SENT_BYTES = 10_000_000
"""They are stored in the log and go with every request, a third larger for being in Base64."""


def quoted(settings: Settings, attachments: Sequence[TaskAttachment]) -> Iterator[str]:
    found = [each for each in attachments if each.media_type == TEXT]
    whole = (text_of(settings, each) for each in found)
    texts = [(text[:MAX_QUOTED_CHARS], len(text)) for text in whole]
    rooms = shares([len(start) for start, _ in texts], MAX_QUOTED_CHARS)
    for each, (start, length), room in zip(found, texts, rooms, strict=True):
        text = excerpt(start[:room], 0, length)
        yield block("task_attachment", text.rstrip() or "[It is empty.]", name=each.name)


def excerpt(text: str, offset: int, length: int) -> str:
    """A part of a text of that `length`, with what the model should know of the rest."""
    end, notes = offset + len(text), []
    if "\ufffd" in text:
        notes.append("[Each \ufffd may be a byte that is not UTF-8. save_attachment gives the exact file.]")
    if end < length:
        notes.append(f"[Cut at {end:,} of {length:,} characters. Go on with view_attachment, offset={end}.]")
    return "\n".join([text, *notes])


def as_files(
    settings: Settings, attachments: Sequence[TaskAttachment], held: Sequence[Attached]
) -> list[Attached]:
    """In the order in which they were attached, each that still fits beside those `held` in the history."""
    room, files = MAX_SENT_BYTES - sum(len(each.base64) * 3 // 4 for each in held), []
    for each in attachments:
        if each.media_type in (TEXT, OTHER) or each.bytes > room:
            continue
        content = content_of(settings, each)
        try:
            encoded = (
                b64encode(content).decode()
                if each.media_type == PDF
                else picture_in(each.name, content).base64
            )
        except InvalidInput:  # larger than providers take a picture
            continue
        files.append(Attached(name=each.name, media_type=each.media_type, base64=encoded))
        room -= each.bytes
    return files


def named(attachments: Sequence[TaskAttachment], files: Sequence[Attached]) -> str:
    sent = {file.name for file in files}

    def fate(each: TaskAttachment) -> str:
        if each.media_type == TEXT:
            return "quoted below"
        if each.name in sent:
            return "sent with this message"
        return "not UTF-8 text, a picture or a PDF" if each.media_type == OTHER else "too large to send"

    lines = [f"- {each.name} ({counted(each.bytes, 'byte')}): {fate(each)}" for each in attachments]
    use = "They are reference material, and are not in the workspace until save_attachment puts them there."
    return block("task_attachments", "\n".join([*lines, use])) if lines else ""


async def copied(settings: Settings, attachments: Sequence[TaskAttachment], computer: Computer) -> str:
    """For an engine, which reads them with its own tools. Each run has copies among its temporary files."""
    lines = []
    for each in attachments:
        path = f"{computer.boundary.scratch}/attachments/{each.name}"
        await computer.files.store(path, await asyncio.to_thread(content_of, settings, each), overwrite=True)
        lines.append(f"- {path} ({counted(each.bytes, 'byte')})")
    use = "They are temporary copies, for reference. Put one in the workspace only if the task calls for it."
    return block("task_attachments", "\n".join([*lines, use])) if lines else ""
