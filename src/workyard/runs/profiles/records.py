"""What a run profile is, and which one a run starts from. They are one person's, in one project."""

import unicodedata

from sqlalchemy import Connection, select

from workyard.computers.records import Known, computers_for
from workyard.errors import InvalidInput
from workyard.operations import Body, Caller
from workyard.projects.roles import member_of
from workyard.runs.profiles.tables import run_profile_stars, run_profiles
from workyard.values import Value
from workyard.values.terms import ModelChoice
from workyard.words import AccessProfile, GitLevel, Network, RunMode

QUICK = "quick"


class RunProfileSettings(Body):
    """Its defaults are those of Quick."""

    agent: str | None = None
    """With none, the task's owner or else the project's first agent."""
    model: ModelChoice | None = None
    """With none it is Auto: the model of the task's tier."""
    computer: str | None = None
    """An id. With none, the server or one of its workers."""
    mode: RunMode = "review"
    git: GitLevel = "full"
    access_profile: AccessProfile = "workspace"
    network: Network = "listed"


class RunProfile(Value):
    id: str
    """That of Quick is `quick`."""
    name: str
    settings: RunProfileSettings
    built_in: bool
    starred: bool
    default: bool
    """The starred one is, or else the oldest saved one, or else Quick."""
    remedy: str | None = None
    """Why it cannot be used as it stands, and what to do about that."""


def profiles_of(db: Connection, caller: Caller, project: str) -> list[RunProfile]:
    """Quick, and then the oldest first."""
    member_of(db, caller, project, "assign")
    theirs = {"person": caller.person, "project": project}
    saved = db.execute(select(run_profiles).filter_by(**theirs).order_by(run_profiles.c.created_at)).all()
    star = db.execute(select(run_profile_stars).filter_by(**theirs)).first()
    starred = (star.profile or QUICK) if star else None
    default = starred or (saved[0].id if saved else QUICK)
    known = [(row.id, row.name, RunProfileSettings.model_validate(row.settings)) for row in saved]
    return [
        RunProfile(
            id=profile,
            name=name,
            settings=settings,
            built_in=profile == QUICK,
            starred=profile == starred,
            default=profile == default,
        )
        for profile, name, settings in [(QUICK, "Quick", RunProfileSettings()), *known]
    ]


def settings_in(db: Connection, caller: Caller, project: str, profile: str | None) -> RunProfileSettings:
    return profile_named(db, caller, project, profile).settings


def profile_named(db: Connection, caller: Caller, project: str, profile: str | None) -> RunProfile:
    """The one with this id or name or, with none, the caller's default."""
    known = profiles_of(db, caller, project)
    if profile is None:
        found = [one for one in known if one.default]
    else:
        found = [one for one in known if one.id == profile or is_named(one, profile)]
    if not found:
        names = ", ".join(one.name for one in known)
        raise InvalidInput(f"There is no run profile {profile!r}. You have: {names}.")
    return found[0]


def computer_named(db: Connection, caller: Caller, computer: str) -> Known:
    """The one that a profile names, which may have been revoked since."""
    for known in computers_for(db, caller.person):
        if known.id == computer:
            return known
    raise InvalidInput("The run profile's computer is gone, or is not yours to use. Choose another.")


def is_named(profile: RunProfile, name: str) -> bool:
    return _plain(profile.name) == _plain(name)


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()
