"""Cloning a repository from a URL that a person gave. Git runs in the sandbox, like any other command."""

import shlex
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Self
from urllib.parse import unquote, urlsplit

from workyard.computer.folders import remove_folder
from workyard.computer.local import open_computer
from workyard.computer.network import Refused, Unreachable, resolve
from workyard.computer.protocol import Admission, Admit, Computer
from workyard.computer.threads import run_to_end
from workyard.errors import InvalidInput
from workyard.operations import Services
from workyard.policy import hosts
from workyard.values import Access

CLONE_SECONDS = 300
MAX_URL_CHARS = 2_000
_LONGEST_QUOTE = 400
_ANSWER_WITH_LOGIN = r"""!f() { printf 'username=%s\npassword=%s\n' "$CLONE_USER" "$CLONE_PASSWORD"; }; f"""


@dataclass(frozen=True)
class Remote:
    origin: str
    path: str
    host: str
    port: int
    login: dict[str, str] = field(repr=False)
    """Variables for this one clone. They reach no command line, file or log."""

    @classmethod
    def parse(cls, url: str) -> Self:
        """No error repeats the URL, which may hold a password."""
        wrong = InvalidInput(
            "Give a repository's http or https URL, such as https://github.com/OWNER/NAME.git."
        )
        url = url.strip()
        if len(url) > MAX_URL_CHARS or not unquote(url).isprintable() or any(mark in url for mark in " ?#\\"):
            raise wrong
        try:
            parts = urlsplit(url)
            port = parts.port or {"http": 80, "https": 443}.get(parts.scheme, 0)
        except ValueError:
            raise wrong from None
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise wrong
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        login = {"CLONE_USER": user, "CLONE_PASSWORD": password} if user or password else {}
        origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
        return cls(origin, parts.path, hosts.canonical(parts.hostname), port, login)

    @property
    def url(self) -> str:
        return self.origin + self.path

    @property
    def name(self) -> str:
        return PurePosixPath(unquote(self.path)).name.removesuffix(".git") or self.host

    @property
    def command(self) -> str:
        settings = ["protocol.allow=never", "protocol.http.allow=always", "protocol.https.allow=always"]
        settings.append("credential.helper=")
        if self.login:
            settings.append(f"credential.{self.origin}.helper={_ANSWER_WITH_LOGIN}")
        options = [word for setting in settings for word in ("-c", setting)]
        return shlex.join(["git", *options, "clone", "--quiet", "--", self.url, "."])


async def clone(services: Services, remote: Remote, target: Path, *, operator: bool) -> None:
    """`target` appears whole or not at all."""

    async def admit(host: str, port: int) -> Admission:
        """Git may be redirected to any public host."""
        return Admission(True, "a clone", private=operator and (host, port) == (remote.host, remote.port))

    try:  # The proxy enforces this, but Git would report its refusal as a bare status.
        await resolve(remote.host, remote.port, admit)
    except Refused:
        raise InvalidInput(
            f"{remote.host} is a private address, which only the operator can clone from."
        ) from None
    except Unreachable as error:
        raise InvalidInput(str(error)) from None
    staging = services.settings.home / "work" / "clones"
    await run_to_end(lambda: _prepare(staging))
    temporary = TemporaryDirectory(dir=staging)
    try:
        (root := Path(temporary.name, "repository")).mkdir()
        computer = await _sandbox(services, remote, root, admit)
        try:
            await _run(computer, remote, operator)
        finally:
            await computer.close()
        await run_to_end(lambda: root.rename(target))
    finally:
        await run_to_end(temporary.cleanup)


def _prepare(staging: Path) -> None:
    """Clear away what a crash in the middle of a clone has left."""
    staging.mkdir(parents=True, exist_ok=True)
    for folder in staging.iterdir():
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > 2 * CLONE_SECONDS:
                remove_folder(folder)


async def _sandbox(services: Services, remote: Remote, root: Path, admit: Admit) -> Computer:
    return await open_computer(
        str(root),
        Access(hosts=(hosts.exact_entry(remote.host, remote.port),), env=tuple(remote.login)),
        home=services.settings.home,
        folder=root.with_name("scratch"),
        environ={**services.environ, **remote.login},
        admit=admit,
        backend=services.settings.sandbox,
    )


async def _run(computer: Computer, remote: Remote, operator: bool) -> None:
    if computer.enforcement.backend == "none" and not operator:
        raise InvalidInput("This machine has no sandbox, so only the operator can clone a repository.")
    await computer.processes.start("clone", remote.command)
    if not await computer.processes.wait("clone", CLONE_SECONDS):
        raise InvalidInput(f"Cloning {remote.url} took over the limit of {CLONE_SECONDS} seconds.")
    progress = await computer.processes.look("clone")
    if progress.exit_code == 0:
        return
    if "terminal prompts disabled" in progress.output:
        raise InvalidInput(
            f"{remote.url} does not exist, or needs a login. For a private repository, write the URL as "
            "https://USER:TOKEN@HOST/PATH. The token is used once and is not stored."
        )
    raise InvalidInput(
        f"Cannot clone {remote.url}. Git said: {' '.join(progress.output.split())[-_LONGEST_QUOTE:]}"
    )
