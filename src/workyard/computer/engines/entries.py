"""Engines as data: those in `shipped.toml`, with the data folder's `engines.toml` laid over them."""

import re
import tomllib
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, JsonValue, ValidationError

from workyard.computer.engines.terms import NAME
from workyard.errors import InvalidInput, NotFound
from workyard.policy.hosts import parse_entry
from workyard.values import Value

FILE = "engines.toml"
MAX_FILE_BYTES = 100_000

_IN_WORDS = {
    "missing": "it is required",
    "extra_forbidden": "there is no such key",
    "tuple_type": 'must be a list, as in ["one", "two"]',
    "string_type": "must be text, in quotes",
    "dict_type": "must be a table",
}


def _below_home(path: str) -> str:
    parts = PurePosixPath(path).parts
    if not parts or parts[0] in ("/", "~") or ".." in parts:
        raise ValueError("must lead down from the home folder, as .tool/auth.json does")
    return "/".join(parts)


def _host(typed: str) -> str:
    try:
        return parse_entry(typed)
    except InvalidInput as error:
        raise ValueError(str(error)) from None


Word = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Variable = Annotated[str, Field(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
HomePath = Annotated[Word, AfterValidator(_below_home)]


class Entry(Value):
    """docs/engines.md says what each key means."""

    model_config = ConfigDict(extra="forbid")

    title: str
    command: tuple[Word, ...] = Field(min_length=1)
    install: str | None = None
    terminal: tuple[Word, ...] = ()
    login: tuple[Word, ...] = ()
    sign_in: tuple[HomePath, ...] = ()
    withheld: tuple[str, ...] = ()
    keys: dict[Variable, str] = Field(default={})
    with_key: dict[Variable, Word] = Field(default={})
    hosts: tuple[Annotated[str, AfterValidator(_host)], ...] = ()
    listens: tuple[int, ...] = ()
    reads: tuple[Word, ...] = ()
    variables: dict[Variable, Word] = Field(default={})
    safe_variables: dict[Variable, Word] = Field(default={})
    files: dict[HomePath, str] = Field(default={})
    mode: str | None = None
    safe_mode: str | None = None
    session: dict[str, JsonValue] = Field(default={})


def entries(data: Path) -> dict[str, Entry]:
    """It is read anew each time, so that an edit needs no restart."""
    file, tables = data / FILE, _shipped()
    own = _read(file)
    return {name: _entry(file, name, tables.get(name, {}), own.get(name, {})) for name in tables | own}


def entry_of(data: Path, name: str) -> Entry:
    known = entries(data)
    if name not in known:
        raise NotFound(f"There is no engine {name[:80]}. There are: {', '.join(known)}.")
    return known[name]


@cache
def _shipped() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("shipped.toml").read_text("utf-8"))


def _read(file: Path) -> dict[str, Any]:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise InvalidInput(f"{file} is over the limit of {MAX_FILE_BYTES // 1000} kB.")
        return tomllib.loads(file.read_text("utf-8-sig"))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise InvalidInput(f"{file} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InvalidInput(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InvalidInput(f"{file} is not valid TOML: {error}.") from None


def _entry(file: Path, name: str, shipped: dict[str, Any], own: object) -> Entry:
    if not (isinstance(own, dict) and re.fullmatch(NAME, name)):
        raise InvalidInput(
            f"{file}, `{name[:80]}`: an engine is a table with a name in small letters, such as [my-agent]."
        )
    table = {"title": name} | shipped | own
    if isinstance(own.get("hosts"), list):
        table["hosts"] = shipped.get("hosts", []) + own["hosts"]
    for key in ("variables", "safe_variables", "files"):
        if isinstance(own.get(key), dict):
            table[key] = shipped.get(key, {}) | own[key]
    try:
        return Entry.model_validate(table)
    except ValidationError as error:
        # A misspelt key explains a missing one. No value is repeated, since it may be a secret.
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        why = _IN_WORDS.get(fault["type"], fault["msg"].removeprefix("Value error, "))
        raise InvalidInput(f"{file}, `{name}.{fault['loc'][0]}`: {why.rstrip('.')}.") from None
