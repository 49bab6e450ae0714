"""The host's side of a running sandbox. `inside/` has the other side, and describes what is said."""

import asyncio
import json
import os
import signal
import socket
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from subprocess import DEVNULL, PIPE
from typing import Self

from workyard.computer.sandbox.confinement import Launch, last_words
from workyard.errors import WorkyardError

PYTHON = os.path.realpath(sys.executable)
SOURCE = os.path.dirname(os.path.realpath(__file__))
KILLED = 128 + signal.SIGKILL

_BOOT = "import sys; sys.path.append(sys.argv[2]); from inside.supervisor import main; main()"


class Command:
    """A program in the sandbox, with all that it starts."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.exit_code: int | None = None
        self.exited = asyncio.Event()
        self._writer = writer
        self._gone = asyncio.create_task(self._follow(reader))

    async def kill(self) -> None:
        if not self._gone.done():
            with suppress(OSError):
                self._writer.write_eof()
            await asyncio.shield(self._gone)

    async def _follow(self, reader: asyncio.StreamReader) -> None:
        try:
            with suppress(OSError, ValueError):
                self.exit_code = int(await reader.readline())
                self.exited.set()
                await reader.read()
        finally:
            if self.exit_code is None:
                self.exit_code = KILLED
            self.exited.set()
            self._writer.close()


@dataclass(frozen=True)
class Sandbox:
    process: asyncio.subprocess.Process
    listener: socket.socket
    """The proxy's socket, which listens on the loopback address as commands see it."""
    _control: socket.socket

    @classmethod
    async def start(cls, launch: Launch) -> Self:
        control, theirs = socket.socketpair()
        control.setblocking(False)
        with ExitStack() as on_failure:
            on_failure.enter_context(control)
            with theirs, _explained():
                process = await asyncio.create_subprocess_exec(
                    *launch.wrapper,
                    *(PYTHON, "-I", "-S", "-B", "-X", "utf8", "-c", _BOOT, str(theirs.fileno()), SOURCE),
                    stdin=DEVNULL,
                    stdout=DEVNULL,
                    stderr=PIPE,
                    pass_fds=[theirs.fileno()],
                    cwd="/",
                    env={},
                    start_new_session=True,
                )
            listener = await _greet(control, launch.setup)
            if listener is None:
                _, said = await process.communicate()
                raise WorkyardError(f"The sandbox did not start: {last_words(said, process.returncode)}.")
            on_failure.pop_all()
        return cls(process, listener, control)

    @property
    def alive(self) -> bool:
        """The supervisor says nothing after its greeting, so anything to read is the end of the file."""
        try:
            self._control.recv(1, socket.MSG_PEEK)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    async def run(
        self, argv: Sequence[str], cwd: str, environment: Mapping[str, str], stdout: int, stderr: int
    ) -> Command:
        channel, theirs = socket.socketpair()
        with theirs, _explained():
            socket.send_fds(self._control, [b"."], [theirs.fileno(), stdout, stderr])
        reader, writer = await asyncio.open_unix_connection(sock=channel)
        writer.write(_line({"argv": list(argv), "cwd": cwd, "environment": dict(environment)}))
        return Command(reader, writer)

    async def close(self) -> None:
        self._control.close()
        self.listener.close()
        await self.process.communicate()


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WorkyardError(f"The sandbox cannot be reached: {error}.") from error


async def _greet(control: socket.socket, setup: Mapping[str, object]) -> socket.socket | None:
    loop = asyncio.get_running_loop()
    answered = asyncio.Event()
    loop.add_reader(control, answered.set)
    try:
        await loop.sock_sendall(control, _line(setup))
        await answered.wait()
        _, descriptors, _, _ = socket.recv_fds(control, 1, 1)
    except ConnectionError:
        return None
    finally:
        loop.remove_reader(control)
    if not descriptors:
        return None
    listener = socket.socket(fileno=descriptors[0])
    listener.set_inheritable(False)
    listener.setblocking(False)
    return listener


def _line(message: Mapping[str, object]) -> bytes:
    return json.dumps(message).encode() + b"\n"
