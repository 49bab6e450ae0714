"""Cloning a repository from a URL that a person gave, to make a workspace of it."""

from contextlib import suppress
from pathlib import Path

from workyard.computer.git import cloning
from workyard.computer.protocol import Link, Login
from workyard.errors import InvalidInput
from workyard.operations import Caller, Services
from workyard.policy.remotes import Remote, login_in
from workyard.workspaces.git_links import machine_of

_REMEDY = (
    "For a private repository, write the URL as https://USER:TOKEN@HOST/PATH. "
    "The token is used once and is not stored."
)


def link_in(url: str, caller: Caller) -> Link:
    with suppress(InvalidInput):
        if (remote := Remote.parse(url)).kind == "web":
            user, password = login_in(url)
            return Link(
                remote, caller.operator, Login(user, password) if user or password else None, remedy=_REMEDY
            )
    raise InvalidInput("Give a repository's http or https URL, such as https://github.com/OWNER/NAME.git.")


async def clone(services: Services, caller: Caller, link: Link, target: Path) -> None:
    await cloning.clone(machine_of(services, caller), link, target)
