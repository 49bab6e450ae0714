"""What this computer keeps of its pairing, in the part of the data folder that no sandbox sees."""

import fcntl
import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import Field, ValidationError

from workyard.computer.descriptors import open_folder, replace_file
from workyard.computer.engines import entries
from workyard.computer.paired.allowed import Allowed
from workyard.computer.remote.report import MAX_ENTRIES
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.settings import Settings
from workyard.values import Value

V = TypeVar("V", bound=Value)

_PAIRING, _ALLOWED = "pairing.json", "allowed.json"


class Paired(Value):
    """Its name and its owner are the server's to say."""

    server: str
    secret: str = Field(repr=False, pattern=r"^[!-~]+$")


@dataclass(frozen=True)
class Records:
    settings: Settings

    def pairing(self) -> Paired | None:
        return self._read(_PAIRING, Paired)

    def required(self) -> Paired:
        if paired := self.pairing():
            return paired
        raise NotFound(
            "This computer is not paired.", tip="Run `workyard pair URL`, with your server's address."
        )

    def allowed(self) -> Allowed:
        return self._read(_ALLOWED, Allowed) or Allowed()

    def begin(self, paired: Paired) -> None:
        """What was allowed to an earlier server is not allowed to this one."""
        self.forget()
        self._write(_PAIRING, paired)

    def forget(self) -> None:
        for name in (_ALLOWED, _PAIRING):
            (self.settings.state / name).unlink(missing_ok=True)

    def change(self, edit: Callable[[Allowed], Allowed]) -> Allowed:
        with self._locked("allowed.lock", fcntl.LOCK_EX):
            self.required()
            allowed = edit(self.allowed())
            if max(map(len, (allowed.folders, allowed.hosts, allowed.git))) > MAX_ENTRIES:
                raise InvalidInput(f"The list holds at most {MAX_ENTRIES} entries of each kind.")
            self._write(_ALLOWED, allowed)
        return allowed

    def data_folder(self, paired: Paired) -> Path:
        """Each pairing has its own, so a server sees nothing of what this computer did for anyone else."""
        return self.settings.home / "paired" / hashlib.sha256(paired.secret.encode()).hexdigest()[:8]

    def furnish(self, paired: Paired) -> Path:
        (folder := self.data_folder(paired)).mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            (folder / entries.FILE).symlink_to(f"../../{entries.FILE}")
        return folder

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Held by the one process that is connected."""
        with self._locked("pairing.lock", fcntl.LOCK_EX | fcntl.LOCK_NB):
            yield

    @contextmanager
    def _locked(self, name: str, how: int) -> Iterator[None]:
        for folder in (self.settings.home, self.settings.state):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.settings.state / name).open("w") as lock:
            try:
                fcntl.flock(lock, how)
            except BlockingIOError:
                raise Conflict(f"`workyard pair` is already running on {self.settings.home}.") from None
            yield

    def _read(self, name: str, kind: type[V]) -> V | None:
        """A key that is not known here is refused, since it may be a restriction."""
        path = self.settings.state / name
        try:
            return kind.model_validate_json(path.read_text("utf-8-sig", "replace"), extra="forbid")
        except FileNotFoundError:
            return None
        except ValidationError as error:
            fault = error.errors()[0]
            if fault["type"] == "extra_forbidden":
                raise InvalidInput(
                    f"{path} has the key `{fault['loc'][-1]}`, which this Workyard does not know. "
                    "If a newer one wrote it, upgrade. If not, mend it."
                ) from None
            cause = ": ".join([*map(str, fault["loc"]), fault["msg"]])
        except InvalidInput as error:
            cause = str(error).rstrip(".")
        raise InvalidInput(f"{path} is damaged ({cause}). Mend it, or remove it and start again.")

    def _write(self, name: str, value: Value) -> None:
        with open_folder(os.path.realpath(self.settings.state)) as folder:
            replace_file(folder, name, f"{value.model_dump_json(indent=2)}\n".encode(), 0o600)
            os.fsync(folder)
