"""How to reach an MCP server, as a person or a package's manifest gives it."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, StringConstraints, model_validator

from workyard.errors import InvalidInput
from workyard.operations import Body
from workyard.policy.hosts import canonical

MAX_NAME_CHARS = 64

ServerName = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*$", max_length=MAX_NAME_CHARS)]
Word = Annotated[str, Field(pattern=r"^[^\x00]*$", max_length=20_000)]
VariableName = Annotated[str, Field(pattern=r"^[^=\x00\s]+$", max_length=200)]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+$", max_length=200)]
HeaderValue = Annotated[
    str, StringConstraints(strip_whitespace=True, pattern=r"^[\t\x20-\x7e]*$", max_length=20_000)
]


class McpOAuthClient(Body):
    """For a server whose provider does not let Workyard register itself."""

    client_id: str = Field(min_length=1, max_length=2_000)
    client_secret: Word | None = Field(default=None, repr=False)
    issuer: str | None = Field(default=None, pattern=r"^https?://\S+$", max_length=2_000)
    """The only provider that is sent the secret. Left out, it is the one that the server first names."""
    scopes: tuple[Annotated[str, Field(pattern=r"^[!#-\[\]-~]+$")], ...] | None = None
    grant: Literal["authorization_code", "client_credentials"] = "authorization_code"
    """With `client_credentials`, nobody signs in."""


class McpServerSpec(Body):
    """A command that speaks MCP on its stdin and stdout, or the URL of a Streamable HTTP endpoint."""

    model_config = ConfigDict(hide_input_in_errors=True)

    command: Word | None = None
    """The program alone."""
    args: tuple[Word, ...] = Field(default=(), repr=False, max_length=200)
    env: dict[VariableName, Word] = Field(default_factory=dict, repr=False)
    cwd: Word | None = None
    url: str | None = Field(default=None, repr=False, max_length=4_000)
    headers: dict[HeaderName, HeaderValue] = Field(default_factory=dict, repr=False)
    oauth: McpOAuthClient | None = None
    timeout_s: float = Field(default=120, gt=0, le=86_400)
    """How long a call may go with no result and no report of progress."""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either a command or a url")
        if self.url and (self.args or self.env or self.cwd):
            raise ValueError("args, env and cwd go with a command, and not with a url")
        if self.command and (self.headers or self.oauth):
            raise ValueError("headers and oauth go with a url, and not with a command")
        if self.url:
            endpoint_of(self.url)
        return self


def endpoint_of(url: str) -> tuple[str, int]:
    """No refusal repeats the URL, which may hold a key."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.port != 0 and not re.search(r"[\x00-\x20\x7f\\]", url):
            return canonical(parts.hostname or ""), parts.port or (443 if parts.scheme == "https" else 80)
    except (ValueError, InvalidInput):
        pass
    raise ValueError("give a whole URL, such as https://mcp.example.com/mcp")
