"""Reads the MCP configuration that Claude, Cursor, VS Code and their like save."""

import json
import re
import shlex
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from workyard.errors import InvalidInput, TooLarge
from workyard.mcp.spec import MAX_NAME_CHARS, McpServerSpec, endpoint_of

MAX_LOOSE_CHARS = 100_000
"""Of text that is not strict JSON, whose parser is a thousand times slower."""
MAX_ENTRIES = 100

_HOLDERS = ("mcpServers", "servers", "mcp.servers", "mcp_servers", "context_servers", "mcp")
_URLS = ("url", "serverUrl", "httpUrl")
_PLACEHOLDER = re.compile(r"\$\{(?:env:|input:)?([^{}:]+)(?::-([^{}]*))?\}|\{env:(\w+)\}")


class Unfilled(InvalidInput):
    def __init__(self, names: list[str]) -> None:
        super().__init__(f"It needs a value for {', '.join(names)}.")
        self.names = names


def entries_in(text: str) -> dict[str, dict[str, Any]]:
    found = _parsed(text.removeprefix("\ufeff"))
    while isinstance(found, dict) and (holders := [key for key in _HOLDERS if _holds(found.get(key))]):
        found = next((found[key] for key in holders if found[key]), {})
    if _is_entry(found):
        found = {_own_name(found): found}
    if not isinstance(found, dict) or not any(map(_is_entry, found.values())):
        raise InvalidInput('It names no MCP server. It should look like {"mcpServers": {"NAME": {...}}}.')
    entries = {name: entry for name, entry in found.items() if isinstance(entry, dict)}
    if len(entries) > MAX_ENTRIES:
        raise TooLarge(f"It names {len(entries):,} servers, and the limit is {MAX_ENTRIES}.")
    return entries


def name_for(key: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.-]+", "-", key)[:MAX_NAME_CHARS].strip("_.-") or "server"


def is_enabled(entry: Mapping[str, Any]) -> bool:
    return entry.get("disabled") is not True and entry.get("enabled") is not False


def spec_of(entry: Mapping[str, Any], values: Mapping[str, str]) -> McpServerSpec:
    """Keys that only the other program knows, its approvals among them, are ignored."""
    if entry.get("type", entry.get("transport")) in ("ws", "websocket"):
        raise InvalidInput("It uses WebSocket, and only stdio and HTTP are supported.")
    if entry.get("envFile"):
        raise InvalidInput("Its envFile is not read. Put those variables under env.")
    if url := _url_in(entry):
        fields = {"url": url, "headers": entry.get("headers"), "oauth": _client_in(entry)}
    else:
        fields = _command_in(entry) | {"env": entry.get("env") or entry.get("environment")}
    return filled({name: given for name, given in fields.items() if given}, values)


def filled(fields: Mapping[str, Any], values: Mapping[str, str]) -> McpServerSpec:
    missing: dict[str, None] = {}
    known = {"/": "/", "pathSeparator": "/", "userHome": values.get("HOME"), **values}

    def value_for(match: re.Match[str]) -> str:
        name = match[1] or match[3]
        if (value := known.get(name) or match[2]) is None and known.get(name) is None:
            missing[name] = None
        return value or ""

    def fill(given: Any) -> Any:
        if isinstance(given, dict):
            return {name: fill(each) for name, each in given.items() if each is not None}
        if isinstance(given, list | tuple):
            return [*map(fill, given)]
        return _PLACEHOLDER.sub(value_for, given) if isinstance(given, str) else json.dumps(given)

    whole = fill(dict(fields))
    if missing:
        raise Unfilled(list(missing))
    try:
        return McpServerSpec.model_validate(whole)
    except ValidationError as error:
        raise fault_in(error) from None


def fault_in(error: ValidationError) -> InvalidInput:
    """It repeats no value, since any may be a secret."""
    fault = error.errors()[0]
    where = (
        ".".join(str(part) for part in fault["loc"] if part not in ("spec", "[key]")) or "It cannot be used"
    )
    words = "it holds a character that is not allowed there" if "pattern" in fault["type"] else fault["msg"]
    return InvalidInput(f"{where}: {words.removeprefix('Value error, ')}.")


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text.strip() or "{}")
    if len(text) > MAX_LOOSE_CHARS:
        raise TooLarge(
            f"It is not strict JSON, and is over {MAX_LOOSE_CHARS:,} characters. Give only the servers."
        )
    import json5

    text = re.sub(r"(?m)^\s*```\w*\s*$", "", text).replace("\r\n", "\n")
    is_fragment = re.match(r"""(?:\s|//.*\n|/\*[\s\S]*?\*/)*+["'\w]""", text)
    try:
        return json5.loads(f"{{{text}\n}}" if is_fragment else re.sub(r",\s*\Z", "", text))
    except RecursionError:
        raise InvalidInput("It is nested too deeply.") from None
    except ValueError as error:
        raise InvalidInput(f"It is not JSON: {str(error).replace('<string>:', 'line ')}.") from None


def _is_entry(found: object) -> bool:
    if not isinstance(found, dict):
        return False
    return isinstance(_url_in(found), str) or isinstance(_command_in(found)["command"], str)


def _holds(found: object) -> bool:
    return isinstance(found, dict) and not _is_entry(found)


def _url_in(entry: Mapping[str, Any]) -> Any:
    url = next((entry[key] for key in _URLS if entry.get(key)), None)
    return url.strip() if isinstance(url, str) else url


def _command_in(entry: Mapping[str, Any]) -> dict[str, Any]:
    command, args = entry.get("command"), entry.get("args")
    command = command.strip() if isinstance(command, str) else command
    if isinstance(command, str) and args is None and not re.match(r"[/~.$]|[A-Za-z]:\\", command):
        with suppress(ValueError):
            command = shlex.split(command)  # Cursor takes a whole command line
    if isinstance(command, list) and command and not args:
        command, *args = command
    return {"command": command, "args": args, "cwd": entry.get("cwd")}


def _client_in(entry: Mapping[str, Any]) -> dict[str, Any] | None:
    given = entry.get("oauth") or entry.get("auth")
    keys = (
        {key.replace("_", "").lower(): each for key, each in given.items()} if isinstance(given, dict) else {}
    )
    scopes = keys.get("scopes") or keys.get("scope")
    client = {"client_id": keys.get("clientid"), "client_secret": keys.get("clientsecret")}
    return (
        client | {"scopes": scopes.split() if isinstance(scopes, str) else scopes}
        if "clientid" in keys
        else None
    )


def _own_name(entry: Mapping[str, Any]) -> str:
    with suppress(ValueError):
        return str(entry.get("name") or endpoint_of(str(_url_in(entry)))[0])
    return "server"
