"""What counts as a Git remote, and as the name of a branch."""

import re
from dataclasses import dataclass
from typing import Literal, Self
from urllib.parse import unquote, urlsplit

from workyard.errors import InvalidInput
from workyard.policy import hosts

MAX_REMOTE_CHARS = 2_000
MAX_BRANCH_CHARS = 200

_PORTS = {"http": 80, "https": 443, "ssh": 22}
_SCP = re.compile(r"(?:\w[\w.-]*@)?(?P<host>\w[\w.-]*):(?P<path>[\w~/.][^:@]*)")
_SSH_LOGIN = re.compile(r"(\w[\w.-]*@)?[\w\[][\w.:\[\]-]*")
# The rules of `git check-ref-format --branch`, and three spellings that Git would take for something else.
_NOT_A_BRANCH = re.compile(r"[ ~^:?*\[\\]|\.\.|@\{|//|^[-/+]|[/.]$|(^|/)\.|\.lock(/|$)|^(@|HEAD)$|^refs/")


@dataclass(frozen=True)
class Remote:
    kind: Literal["web", "ssh", "path"]
    url: str
    """As Git is given it. It holds no password."""
    path: str
    host: str = ""
    port: int = 0
    origin: str = ""
    """Where the host answers on the web, such as `https://github.com`. A token belongs to one."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """A web URL loses its login. No error repeats the text, which may hold a password."""
        wrong = InvalidInput("Give a repository's URL, such as https://github.com/OWNER/NAME.git.")
        text = text.strip()
        if len(text) > MAX_REMOTE_CHARS:
            raise InvalidInput(f"A repository's address is at most {MAX_REMOTE_CHARS:,} characters.")
        if not unquote(text).isprintable():
            raise wrong
        if text.startswith(("/", "file:///")):
            path = text if text.startswith("/") else unquote(text.removeprefix("file://"))
            return cls("path", path, path)
        if any(mark in text for mark in " ?#\\"):
            raise wrong
        try:
            if "://" not in text and (short := _SCP.fullmatch(text)):
                host = hosts.canonical(short["host"])
                return cls("ssh", text, short["path"], host, _PORTS["ssh"], _origin("https", host, None))
            parts = urlsplit(text)
            host, port = hosts.canonical(parts.hostname or ""), parts.port or _PORTS[parts.scheme]
        except (ValueError, KeyError, InvalidInput):
            raise wrong from None
        if parts.scheme in ("http", "https"):
            origin = _origin(parts.scheme, host, port)
            return cls("web", origin + parts.path.rstrip("/"), parts.path.rstrip("/"), host, port, origin)
        if parts.scheme != "ssh" or not _SSH_LOGIN.fullmatch(parts.netloc):
            raise wrong
        return cls("ssh", text, parts.path, host, port, _origin("https", host, None))

    @property
    def name(self) -> str:
        return unquote(self.path).rstrip("/").rpartition("/")[2].removesuffix(".git") or self.host


def login_in(url: str) -> tuple[str, str]:
    """The user and the password in a URL that `Remote.parse` has taken for a web one."""
    parts = urlsplit(url.strip())
    return unquote(parts.username or ""), unquote(parts.password or "")


def branch_name(typed: str) -> str:
    name = typed.strip()
    if len(name) > MAX_BRANCH_CHARS:
        raise InvalidInput(f"A branch's name is at most {MAX_BRANCH_CHARS} characters.")
    if not name or not name.isprintable() or _NOT_A_BRANCH.search(name):
        raise InvalidInput(
            f"{name!r} cannot be the name of a branch. Use letters, digits, hyphens and slashes, "
            "as in fix/login-page."
        )
    return name


def _origin(scheme: str, host: str, port: int | None) -> str:
    return f"{scheme}://{hosts.exact_entry(host, None if port == _PORTS[scheme] else port)}"
