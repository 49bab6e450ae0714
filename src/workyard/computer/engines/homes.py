"""One person's home for one engine, and the sign-in in it. Commands write there, so no link is followed."""

import fcntl
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from workyard.computer.descriptors import open_folder, read_start, replace_file
from workyard.computer.engines.entries import Entry
from workyard.computer.engines.terms import EngineUser, SignedIn, SignIn
from workyard.computer.folders import remove_folder
from workyard.errors import InvalidInput, TooLarge, WorkyardError

MAX_SIGN_IN_BYTES = 64_000


@dataclass(frozen=True)
class EngineHome:
    name: str
    entry: Entry
    user: EngineUser
    data: Path
    environ: Mapping[str, str]

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[\w-]{1,64}", self.user.person):
            raise InvalidInput("That is not a person's id.")

    @property
    def folder(self) -> Path:
        return self.data / "work" / "engines" / self.user.person / self.name

    @property
    def signed_in(self) -> SignedIn | None:
        if self._own.exists():
            return "own"
        if self.user.owner and any(_read(self._original(path)) for path in self.entry.sign_in):
            return "borrowed"
        return "key" if self._owners_key() else None

    def sign_in(self, given: SignIn) -> None:
        if any(len(text.encode()) > MAX_SIGN_IN_BYTES for text in (given.key or "", *given.files.values())):
            raise TooLarge(f"A sign-in is at most {MAX_SIGN_IN_BYTES // 1000} kB.")
        key = {} if given.key is None else self._as_variable(given.key.strip())
        if not (key or given.files) or not given.files.keys() <= set(self.entry.sign_in):
            raise InvalidInput(f"That is not a sign-in of {self.entry.title}.")
        with self._alone():
            self._clear_sign_in()
            for path, text in given.files.items():
                _write(self.folder / path, text.encode())
            _write(self._own, json.dumps(key).encode())

    def sign_out(self) -> None:
        """The engine's sessions go too."""
        with self._alone():
            remove_folder(self.folder)
            self._own.unlink(missing_ok=True)

    def furnish(self, root: str, *, safe: bool) -> dict[str, str]:
        """Put the sign-in and the entry's files in place, and return the variables that the engine gets."""
        key: dict[str, str] = {}
        with self._alone():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for path, text in self.entry.files.items():
                _write(self.folder / path, text.encode())
            match self.signed_in:
                case "own":
                    key = json.loads(self._own.read_bytes())
                case "borrowed":
                    self._borrow()
                case _:
                    self._clear_sign_in()
                    key = self._owners_key()
        variables = {"HOME": "{home}", **self.entry.variables, **(key and self.entry.with_key)}
        if safe:
            variables |= self.entry.safe_variables
        return {name: self.spelled_out(value, root) for name, value in variables.items()} | key

    def spelled_out(self, text: str, root: str) -> str:
        meanings = {"{home}": str(self.folder), "{quoted_folder}": json.dumps(root, ensure_ascii=False)}
        return re.sub(r"\{\w+\}", lambda found: meanings.get(found[0], found[0]), text)

    @property
    def _state(self) -> Path:
        return self.data / "state" / "engines" / self.user.person / self.name

    @property
    def _own(self) -> Path:
        """It marks the sign-in as their own, and holds any key."""
        return self._state / "own.json"

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """A person's runs share the home, from any process."""
        self._state.mkdir(mode=0o700, parents=True, exist_ok=True)
        with open(self._state / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _original(self, path: str) -> Path:
        return Path(os.path.realpath(Path(self.environ.get("HOME") or Path.home(), path)))

    def _owners_key(self) -> dict[str, str]:
        names = (name for name in self.entry.keys if self.user.owner and self.environ.get(name))
        return next(({name: self.environ[name]} for name in names), {})

    def _as_variable(self, key: str) -> dict[str, str]:
        if not re.fullmatch(r"[!-~]+", key):
            raise InvalidInput("A key is one word of plain characters, with no space or line break in it.")
        return next(({name: key} for name, start in self.entry.keys.items() if key.startswith(start)), {})

    def _borrow(self) -> None:
        """Nothing goes back, since a command could put another account's tokens in the person's own tool."""
        for path in self.entry.sign_in:
            if original := _read(self._original(path)):
                _write(self.folder / path, self._to_lend(original))

    def _to_lend(self, original: bytes) -> bytes:
        """Without the means to renew it, since that would void the tool's own token."""

        def blanked(table: dict[str, object]) -> dict[str, object]:
            # A token that never expires can stand under both names, as Copilot's does in OpenCode.
            alone = (key for key in self.entry.withheld if [*table.values()].count(table.get(key)) == 1)
            return table | {key: "" for key in alone if key in table}

        if not self.entry.withheld:
            return original
        try:
            return json.dumps(json.loads(original, object_hook=blanked)).encode()
        except (ValueError, RecursionError):
            raise WorkyardError(
                f"The sign-in that {self.entry.title} has saved is not valid JSON. Sign in to it again."
            ) from None

    def _clear_sign_in(self) -> None:
        for path in (self.folder / each for each in self.entry.sign_in):
            with suppress(OSError), open_folder(str(path.parent)) as folder:
                os.unlink(path.name, dir_fd=folder)


def _read(path: Path) -> bytes | None:
    try:
        with open_folder(str(path.parent)) as folder:
            content = read_start(folder, path.name, MAX_SIGN_IN_BYTES + 1)
    except OSError:
        return None
    return content if len(content) <= MAX_SIGN_IN_BYTES else None


def _write(path: Path, content: bytes) -> None:
    try:
        if _read(path) != content:
            with open_folder(str(path.parent), create=True) as folder:
                replace_file(folder, path.name, content, 0o600)
    except OSError as error:
        raise WorkyardError(
            f"{path} could not be written: {error.strerror}. Signing out gives an engine a new home."
        ) from error
