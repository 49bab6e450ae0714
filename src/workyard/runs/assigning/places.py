"""A run in a person's own folder. If its computer is offline, the folder is checked once that is back."""

from collections.abc import Collection
from dataclasses import dataclass

from workyard.operations import Caller, Services
from workyard.runs.assigning.combinations import Place, settle
from workyard.runs.settings import RunSettings
from workyard.values import Value
from workyard.values.terms import GitTerms
from workyard.workspaces.checkouts import is_repository, terms_in_folder, terms_on
from workyard.workspaces.machines import backend_on, folder_on, visit


class Unchecked(Value):
    folder: str
    """As it was typed."""
    asked: tuple[str, ...]
    """The settings that were chosen by name."""


@dataclass(frozen=True)
class Found:
    folder: str | None
    """With none, a new one is made."""
    terms: GitTerms
    is_repository: bool


async def look_at(
    services: Services, caller: Caller, computer: str, typed: str, settings: RunSettings
) -> Found:
    folder = await folder_on(services, computer, typed)
    await visit(services, computer, folder, caller.environ)
    if not await is_repository(services, computer, folder):
        return Found(folder, await terms_on(services, caller, computer, settings.terms(None)), False)
    return Found(
        folder, await terms_in_folder(services, caller, computer, folder, settings.terms(None)), True
    )


async def settled(
    services: Services,
    caller: Caller,
    computer: str,
    found: Found,
    settings: RunSettings,
    asked: Collection[str],
) -> RunSettings:
    place = Place(found.is_repository, found.terms.remote, await backend_on(services, caller, computer))
    on_branch = settings.model_copy(update={"branch": found.terms.branch, "base": found.terms.base})
    return settle(on_branch, asked, place)
