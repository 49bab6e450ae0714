"""The bytes behind an artifact's URL."""

import asyncio
import posixpath
import re
from urllib.parse import quote

from workyard.errors import NotFound, TooLarge, WorkyardError
from workyard.operations import Blob, Caller, Services
from workyard.projects.credentials import is_live
from workyard.surfaces.kinds import CSS, HTML, media_type_of
from workyard.surfaces.passes import SERVED, Pass
from workyard.surfaces.reader import decoded
from workyard.surfaces.rights import enter

MAX_SERVED_BYTES = 50_000_000
TOO_LARGE = f"It is over the limit of {MAX_SERVED_BYTES // 10**6} MB for showing. Download it from Files."
_NOT_HERE = "There is no such file, or this address has expired. Open the artifact again."
_FROM_THE_ROOT = re.compile(r"""(?:<\w+\s[^<>]*?\b(?:src|href)=|\burl\()["']?(?=/[^/])""")


async def fetch_served(services: Services, token: str, path: str) -> Blob:
    """The person's rights are checked each time. A hostile page is told nothing of what else there is."""
    if not (allowed := Pass.read(token)) or not (media_type := media_type_of(path)):
        raise NotFound(_NOT_HERE)
    credential = allowed.credential
    if credential and not await services.database.read(lambda db: is_live(db, credential)):
        raise NotFound(_NOT_HERE)
    try:
        here = await enter(services, Caller(allowed.person, operator=False, via="web"), allowed.workspace)
        real = await here.locate(path)
        if not allowed.admits(here.relative(real)):
            raise NotFound(_NOT_HERE)
        content, size = await here.files.fetch(real, MAX_SERVED_BYTES)
    except WorkyardError:
        raise NotFound(_NOT_HERE) from None
    if size > MAX_SERVED_BYTES:
        raise TooLarge(TOO_LARGE)
    return await asyncio.to_thread(rooted, Blob(content, media_type), f"{SERVED}/{token}/{allowed.within}")


def rooted(file: Blob, top: str) -> Blob:
    """A bundler writes `/assets/a.js`, and means the folder that it built."""
    if file.media_type not in (HTML, CSS):
        return file
    text = _FROM_THE_ROOT.sub(rf"\g<0>{quote(posixpath.normpath(top))}", decoded(file.content))
    return Blob(text.encode(errors="replace"), file.media_type)
