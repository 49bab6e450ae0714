"""What the command line gives a task: its page and its files."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from workyard.errors import InvalidInput
from workyard.words import Tier

if TYPE_CHECKING:
    from workyard.client.api import Api

Description = Annotated[
    str | None, Option(metavar="TEXT", help="The task's page, in Markdown, or - to read it from stdin.")
]
TierFlag = Annotated[Tier | None, Option(help="How strong a model the task needs.")]
Attach = Annotated[list[Path] | None, Option(metavar="FILE", help="Attach a file to the task. Repeatable.")]

Upload = tuple[str, bytes]


def present(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def page_in(description: str | None) -> str | None:
    from workyard.cli.work import read_stdin
    from workyard.tasks.fields import MAX_PAGE_CHARS

    return read_stdin(MAX_PAGE_CHARS + 1) if description == "-" else description


def read_uploads(paths: Sequence[Path] | None) -> list[Upload]:
    """Call it before anything is stored, so that a bad file leaves no half-made task."""
    from pydantic import TypeAdapter, ValidationError

    from workyard.tasks.attachments import MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS
    from workyard.tasks.fields import FileName

    def read(path: Path) -> Upload:
        if not path.is_file():
            raise InvalidInput(f"There is no file {path}.")
        if path.stat().st_size > MAX_ATTACHMENT_BYTES:
            raise InvalidInput(f"{path} is over the limit of {MAX_ATTACHMENT_BYTES // 10**6} MB.")
        try:
            return TypeAdapter(FileName).validate_python(path.name), path.read_bytes()
        except ValidationError as error:
            raise InvalidInput(f"The name of {path} will not do: {error.errors()[0]['msg']}.") from None

    if len(paths or ()) > MAX_ATTACHMENTS:
        raise InvalidInput(f"A task can have at most {MAX_ATTACHMENTS} attachments.")
    return [*map(read, paths or ())]


async def attach_all(api: "Api", task: str, uploads: Sequence[Upload]) -> None:
    from workyard.tasks.attachments import add_attachment

    for name, content in uploads:
        await api(add_attachment, task, name, content)
