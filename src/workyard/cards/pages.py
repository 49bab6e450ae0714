"""The files behind a package's cards and widgets."""

import asyncio
import posixpath
from urllib.parse import quote

from sqlalchemy import Connection

from workyard.conversations.equipping.equipment import packages_for
from workyard.conversations.runtime import Runtime
from workyard.errors import NotFound, WorkyardError
from workyard.operations import Blob
from workyard.projects.credentials import is_live
from workyard.projects.roles import memberships
from workyard.surfaces.kinds import media_type_of
from workyard.surfaces.passes import WRAP, Sealed, may_be_served
from workyard.surfaces.serving import rooted
from workyard.tools.tool import Package
from workyard.tools.widgets import PackageCard, PackageWidget

CARDS = "/cards"
_NOT_HERE = "There is no such file, or this address has expired. Reload the page."


class PagePass(Sealed):
    person: str
    credential: str | None
    project: str
    package: str
    within: str
    """The page itself, or for a bundle its folder."""

    def url(self, file: str, revision: str) -> str:
        return f"{CARDS}/{self.token()}/{quote(file)}?v={quote(revision)}&{WRAP}"


def scope_of(page: PackageCard | PackageWidget) -> str | None:
    return page.file and (posixpath.dirname(page.file) if page.bundle else page.file)


async def fetch_page(runtime: Runtime, token: str, path: str) -> Blob:
    """The person's rights, and what the package declares, are checked each time."""
    allowed, media_type = PagePass.read(token), media_type_of(path)
    if not (allowed and media_type and path == posixpath.normpath(path)):
        raise NotFound(_NOT_HERE)
    package = await runtime.database.read(lambda db: _package_of(runtime, db, allowed))
    if not (package and package.read and may_be_served(path, allowed.within)):
        raise NotFound(_NOT_HERE)
    try:
        content = await package.read(path)
    except WorkyardError:
        raise NotFound(_NOT_HERE) from None
    top = f"{CARDS}/{token}/{allowed.within}"
    return await asyncio.to_thread(rooted, Blob(content, media_type), top)


def _package_of(runtime: Runtime, db: Connection, allowed: PagePass) -> Package | None:
    member = memberships(db, allowed.person).get(allowed.project)
    if member is None or (allowed.credential and not is_live(db, allowed.credential)):
        return None
    for package in packages_for(runtime.catalog(db, member.project), member):
        pages: list[PackageCard | PackageWidget] = [*package.cards, *package.widgets]
        if package.name == allowed.package and allowed.within in map(scope_of, pages):
            return package
    return None
