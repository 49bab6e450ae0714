"""Run profiles."""

from sqlalchemy import Connection

from workyard.errors import InvalidInput
from workyard.operations import Body, Caller
from workyard.values import ModelChoice
from workyard.words import GitLevel, Network, Profile, RunMode


class ProfileSettings(Body):
    """Its defaults are those of Quick."""

    agent: str | None = None
    """With none, the task's owner or else the project's first agent."""
    model: ModelChoice | None = None
    """With none it is Auto: the model of the task's tier."""
    mode: RunMode = "review"
    git: GitLevel = "full"
    sandbox: Profile = "workspace"
    network: Network = "listed"


def settings_in(db: Connection, caller: Caller, project: str, profile: str | None) -> ProfileSettings:
    """Those of the profile with this id or name or, with none, of the caller's default."""
    if profile and profile.casefold() != "quick":
        raise InvalidInput(f"There is no run profile {profile!r}.")
    return ProfileSettings()
