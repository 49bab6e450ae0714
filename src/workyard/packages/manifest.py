"""`workyard.toml`. It is public: add keys with defaults, and change none."""

import json
import re
import tomllib
import unicodedata
from difflib import get_close_matches
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from workyard.errors import InvalidInput, TooLarge
from workyard.mcp.spec import McpServerSpec, ServerName
from workyard.operations import Body
from workyard.projects.fields import is_plain_line, one_plain_line
from workyard.skills.fields import unwrapped
from workyard.tools.widgets import Icon, Tab
from workyard.words import Feature

FILE = "workyard.toml"
MAX_MANIFEST_BYTES = 100_000
MAX_OF_A_KIND = 50
MAX_FAULTS = 5

_NAME = r"^[a-z0-9]+([_-][a-z0-9]+)*$"
_TOOL = r"^[A-Za-z0-9_-]+$"
_PATTERNS = {
    _NAME: "must be lower-case letters and digits, with single hyphens or underscores between them",
    _TOOL: "must be a tool's name, of letters, digits, hyphens and underscores",
}


def plain_path(given: str) -> str:
    """One spelling for a path inside a package, whichever system it was written on."""
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", given))
    if ".." in parts or (given and not parts[0]) or re.match(r"[A-Za-z]:|~$", parts[0]):
        raise ValueError(f"{given} leads out of the package's folder")
    if not (path := "/".join(part for part in parts if part not in ("", "."))) or not is_plain_line(path):
        raise ValueError(f"{given!r} is not the path of a file")
    return path


Name = Annotated[str, Field(pattern=_NAME, max_length=64)]
ToolName = Annotated[str, Field(pattern=_TOOL, max_length=64)]
Path = Annotated[str, Field(max_length=500), AfterValidator(plain_path)]
Title = Annotated[str, Field(max_length=60), BeforeValidator(unwrapped), AfterValidator(one_plain_line)]
Line = Annotated[str, Field(max_length=500), BeforeValidator(unwrapped), AfterValidator(one_plain_line)]


class Table(Body):
    model_config = ConfigDict(use_attribute_docstrings=True)


class PersonaTable(Table):
    description: Line
    """For the model that chooses a persona."""
    prompt: str = Field(pattern=r"^[^\x00]+$", max_length=20_000)
    """What a delegate that plays it is told."""
    tools: tuple[str, ...] = Field(default=("*",), max_length=200)
    """Names, or prefixes such as `fs_*`. They only narrow the parent's."""


class WidgetTable(Table):
    title: Title
    file: Path | None = None
    """Its HTML. Only Workyard's own widgets have none."""
    bundle: bool = False
    """Whether it may load the other files in its folder."""
    dock: Literal[False] | None = None
    """`false` says that it is meant to have no dock entry."""


class DockTable(Table):
    widget: Name
    title: Title | None = None
    """By default, the widget's."""
    icon: Icon = "box"


class CardTable(Table):
    file: Path
    """Its HTML."""
    bundle: bool = False
    """Whether it may load the other files in its folder."""
    height: int | None = Field(default=None, ge=40, le=800)
    """In CSS pixels."""
    tab: Tab = "actions"
    """Where Changes & Actions lists its calls."""


class Manifest(Table):
    """A Workyard package. Paths start at the folder of this file."""

    model_config = ConfigDict(title=FILE)

    name: Name
    title: Title = ""
    description: Line = ""
    version: Title = ""
    requires: Feature | None = None
    """The package is invisible to anyone who lacks this feature."""
    rules: Path | None = None
    """A text file for the agent's prompt."""
    skills: tuple[Path, ...] = Field(default=(), max_length=MAX_OF_A_KIND)
    """Folders that each hold a SKILL.md."""
    documents: tuple[Path, ...] = Field(default=(), max_length=MAX_OF_A_KIND)
    """Text files that go out with every request."""
    tools: tuple[ToolName, ...] = Field(default=(), max_length=MAX_OF_A_KIND)
    """Only in a Python distribution: functions of its entry point's module."""
    personas: dict[Name, PersonaTable] = Field(default={}, max_length=MAX_OF_A_KIND)
    servers: dict[ServerName, McpServerSpec] = Field(default={}, max_length=10)
    """MCP servers. A command starts in the package's folder."""
    widgets: dict[Name, WidgetTable] = Field(default={}, max_length=10)
    dock: tuple[DockTable, ...] = Field(default=(), max_length=10)
    cards: dict[ToolName, CardTable] = Field(default={}, max_length=MAX_OF_A_KIND)
    """By the name of the tool."""


def manifest_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Manifest.model_json_schema()}


def fault(key: str, why: str) -> InvalidInput:
    return InvalidInput(f"{FILE}, `{key}`: {why.rstrip('.')}.")


def read_manifest(content: bytes) -> Manifest:
    if len(content) > MAX_MANIFEST_BYTES:
        raise TooLarge(f"{FILE} is over the limit of {MAX_MANIFEST_BYTES // 1000} kB.")
    text = text_of(FILE, content)
    try:
        return Manifest.model_validate(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        pasted = " It has no-break spaces or curly quotes, which TOML takes only inside a text."
        hint = pasted * bool(re.search("[\xa0\u201c\u201d]", text))
        raise InvalidInput(f"{FILE} is not valid TOML: {error}.{hint}") from None
    except RecursionError:
        raise InvalidInput(f"{FILE} is nested too deeply.") from None
    except ValidationError as error:
        # A misspelt key explains a missing one.
        errors = sorted(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise InvalidInput("\n".join(str(_in_words(each)) for each in errors[:MAX_FAULTS])) from None


def text_of(path: str, content: bytes) -> str:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InvalidInput(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return re.sub(r"\r\n?", "\n", text)


def _in_words(error: ErrorDetails) -> InvalidInput:
    """It never repeats a value, which may be a server's secret."""
    *_, last = place = [part for part in error["loc"] if part != "[key]"]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:80]}" for part in place)[1:]
    match error["type"]:
        case "missing":
            why = "it is required"
        case "extra_forbidden" if key == "trust":
            why = "a package cannot choose its trust, which follows from how it was added"
        case "extra_forbidden":
            why = _unknown(str(last), is_top=len(place) == 1)
        case "string_pattern_mismatch":
            why = _PATTERNS.get(error["ctx"]["pattern"], "it is empty, or holds a character that it may not")
        case "tuple_type":
            why = 'must be a list, as in ["one", "two"]'
        case "dict_type" | "model_type":
            why = "must be a table"
        case "int_parsing" | "int_type" | "int_from_float":
            why = "must be a whole number"
        case "bool_parsing" | "bool_type":
            why = "must be true or false"
        case "string_type":
            why = "must be text, in quotes"
        case _:
            why = error["msg"].removeprefix("Value error, ")
    return fault(key, why)


def _unknown(key: str, *, is_top: bool) -> str:
    if not is_top and key in Manifest.model_fields:
        return "there is no such key in this table. The package's own keys come before the first [table]"
    tables: list[type[Body]] = (
        [Manifest] if is_top else [PersonaTable, McpServerSpec, WidgetTable, DockTable, CardTable]
    )
    near = get_close_matches(
        key.lower(), {name for table in tables for name in table.model_fields} - {key}, 1
    )
    return f"there is no such key (did you mean `{near[0]}`?)" if near else "there is no such key"


if __name__ == "__main__":
    print(json.dumps(manifest_schema(), indent=2))
