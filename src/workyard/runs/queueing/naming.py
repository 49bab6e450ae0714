"""What a run's folder is called."""

import asyncio
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import count

from workyard.errors import WorkyardError
from workyard.models.protocol import Model, Request, UserMessage
from workyard.tools.tool import clip
from workyard.values.content import Text, Usage

MIN_CHARS, MAX_CHARS = 3, 40
PATIENCE_S = 4

_PROMPT = (
    f"Name a folder for the task below. Answer with the name alone: two to four words, {MIN_CHARS} to "
    f"{MAX_CHARS} lowercase letters, digits and hyphens, such as fix-login-redirect. Do not do the task."
)
_RESERVED = re.compile(r"runs|files|projects|worktrees|con|prn|aux|nul|(com|lpt)[0-9]")


def is_safe(name: str) -> bool:
    shaped = re.fullmatch(r"[a-z0-9][a-z0-9-]*[a-z0-9]", name) and MIN_CHARS <= len(name) <= MAX_CHARS
    return bool(shaped and re.search("[a-z]", name) and not _RESERVED.fullmatch(name))


async def suggested_name(model: Model, task: str) -> tuple[str, Usage] | None:
    """One try. The name is as the model wrote it, and may be unsafe."""
    with suppress(WorkyardError, TimeoutError):
        async with asyncio.timeout(PATIENCE_S):
            request = Request(_PROMPT, [UserMessage(clip(task, 1_000))], max_output_tokens=1_000)
            reply = await model.reply(request, lambda _: None)
        return "".join(part.text for part in reply.parts if isinstance(part, Text)).strip(
            "` \n\"'"
        ), reply.usage
    return None


def slug_for(suggested: str | None, title: str, run: str) -> str:
    plain = unicodedata.normalize("NFKD", title.casefold()).encode("ascii", "ignore").decode()
    from_title = "-".join(re.findall("[a-z0-9]+", plain))
    if len(from_title) > MAX_CHARS:
        from_title = from_title[: MAX_CHARS + 1].rpartition("-")[0] or from_title[:MAX_CHARS]
    return next(filter(is_safe, [suggested or "", from_title]), f"task-{run[-6:]}")


def dated(slug: str, at: datetime) -> str:
    """A workflow's old folders are deleted, but a branch that was named after one may live on."""
    stamp = f"-{at:%y%m%d-%H%M}"
    return slug[: MAX_CHARS - len(stamp) - len("-99")].rstrip("-") + stamp


def numbered(slug: str) -> Iterator[str]:
    yield slug
    for number in count(2):
        suffix = f"-{number}"
        name = slug[: MAX_CHARS - len(suffix)].rstrip("-") + suffix
        yield name if is_safe(name) else f"task{suffix}"  # cutting it may have taken its only letter
