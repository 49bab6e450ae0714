"""Saving, changing, starring and deleting run profiles."""

from collections.abc import Callable

from sqlalchemy import Connection, delete, insert, update

from workyard.agents.roster import find_agent
from workyard.conversations.rights import check_access
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.instance.keys import check_model
from workyard.instance.picking import check_model_choice
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.fields import Name
from workyard.runs.profiles.records import (
    RunProfile,
    RunProfileSettings,
    computer_named,
    is_named,
    profiles_of,
)
from workyard.runs.profiles.tables import run_profile_stars, run_profiles
from workyard.store.schema import new_id, now
from workyard.values import Value
from workyard.values.terms import Access

MAX_SAVED = 3


class RunProfiles(Value):
    profiles: list[RunProfile]
    """Quick, and then the oldest first."""
    limit: int
    """How many can be saved besides Quick."""


class NewRunProfile(Body):
    name: Name
    settings: RunProfileSettings = RunProfileSettings()


class RunProfileChange(Body):
    name: Name | None = None
    settings: RunProfileSettings | None = None
    """Only the settings that it names change."""


@operation("GET", "/projects/{project}/run-profiles")
async def list_run_profiles(services: Services, caller: Caller, project: str) -> RunProfiles:
    """The caller's own. One that has stopped working is among them, with its remedy."""
    profiles = await services.database.read(lambda db: profiles_of(db, caller, project))
    return RunProfiles(profiles=[await _examined(services, caller, one) for one in profiles], limit=MAX_SAVED)


@operation("POST", "/projects/{project}/run-profiles")
async def create_run_profile(
    services: Services, caller: Caller, project: str, body: NewRunProfile
) -> RunProfile:
    def create(db: Connection, known: list[RunProfile]) -> str:
        if len(known) > MAX_SAVED:
            raise Conflict(f"You can save {MAX_SAVED} run profiles besides Quick. Change or delete one.")
        _check_name(body.name, known)
        _check_settings(db, caller, project, body.settings)
        row = {"id": (profile := new_id("f")), "person": caller.person, "project": project}
        db.execute(insert(run_profiles).values(**row, **body.model_dump(mode="json"), created_at=now()))
        return profile

    return await _changed(services, caller, project, create)


@operation("PATCH", "/projects/{project}/run-profiles/{profile}")
async def update_run_profile(
    services: Services, caller: Caller, project: str, profile: str, body: RunProfileChange
) -> RunProfile:
    """What stays as it was is not checked again, so one that has stopped working can be mended in steps."""

    def change(db: Connection, known: list[RunProfile]) -> str:
        old, given = _saved(known, profile), body.settings or RunProfileSettings()
        name = body.name or old.name
        _check_name(name, [one for one in known if one.id != profile])
        changes = {
            part: value
            for part, value in given
            if part in given.model_fields_set and value != getattr(old.settings, part)
        }
        _check_settings(db, caller, project, RunProfileSettings(**changes))
        settings = old.settings.model_copy(update=changes).model_dump(mode="json")
        db.execute(update(run_profiles).filter_by(id=profile).values(name=name, settings=settings))
        return profile

    return await _changed(services, caller, project, change)


@operation("PUT", "/projects/{project}/run-profiles/{profile}/star")
async def star_run_profile(services: Services, caller: Caller, project: str, profile: str) -> RunProfile:
    """It becomes the default, and any other loses its star. Quick can have it too."""

    def star(db: Connection, known: list[RunProfile]) -> str:
        starred, theirs = _among(known, profile), {"person": caller.person, "project": project}
        db.execute(delete(run_profile_stars).filter_by(**theirs))
        db.execute(insert(run_profile_stars).values(**theirs, profile=None if starred.built_in else profile))
        return profile

    return await _changed(services, caller, project, star)


@operation("DELETE", "/projects/{project}/run-profiles/{profile}/star")
async def unstar_run_profile(services: Services, caller: Caller, project: str, profile: str) -> RunProfile:
    def unstar(db: Connection, known: list[RunProfile]) -> str:
        if _among(known, profile).starred:
            db.execute(delete(run_profile_stars).filter_by(person=caller.person, project=project))
        return profile

    return await _changed(services, caller, project, unstar)


@operation("DELETE", "/projects/{project}/run-profiles/{profile}")
async def delete_run_profile(services: Services, caller: Caller, project: str, profile: str) -> None:
    """Runs that were assigned with it keep their settings."""

    def remove(db: Connection) -> None:
        db.execute(delete(run_profiles).filter_by(id=_saved(profiles_of(db, caller, project), profile).id))

    await services.database.write(remove)
    services.hub.changed("runs", project)


async def _changed(
    services: Services, caller: Caller, project: str, change: Callable[[Connection, list[RunProfile]], str]
) -> RunProfile:
    """`change` is given their profiles, and returns the id of the one that it changed."""

    def write(db: Connection) -> RunProfile:
        profile = change(db, profiles_of(db, caller, project))
        return _among(profiles_of(db, caller, project), profile)

    changed = await services.database.write(write)
    services.hub.changed("runs", project)
    return await _examined(services, caller, changed)


def _among(known: list[RunProfile], profile: str) -> RunProfile:
    for one in known:
        if one.id == profile:
            return one
    raise NotFound("You have no such run profile in this project.")


def _saved(known: list[RunProfile], profile: str) -> RunProfile:
    if (found := _among(known, profile)).built_in:
        raise InvalidInput(f"{found.name} is built in, and stays as it is. Save a profile of your own.")
    return found


def _check_name(name: str, others: list[RunProfile]) -> None:
    for other in others:
        if is_named(other, name):
            raise Conflict(f"You already have a run profile named {other.name}. Choose another name.")


def _check_settings(db: Connection, caller: Caller, project: str, settings: RunProfileSettings) -> None:
    check_access(caller, Access(profile=settings.access_profile, network=settings.network))
    if settings.agent is not None:
        agent = find_agent(db, caller, settings.agent, "use")
        if agent.project != project:
            raise InvalidInput(f"{agent.name} is an agent of another project.")
    if settings.computer is not None:
        computer_named(db, caller, settings.computer)
    if settings.model:
        check_model(db, caller.operator, settings.model)


async def _examined(services: Services, caller: Caller, profile: RunProfile) -> RunProfile:
    agent, model, remedies = profile.settings.agent, profile.settings.model, []
    if agent:
        try:
            await services.database.read(lambda db: find_agent(db, caller, agent, "use"))
        except NotFound:
            remedies.append("Its agent was deleted, or is no longer yours to use. Choose another.")
    if computer := profile.settings.computer:
        try:
            await services.database.read(lambda db: computer_named(db, caller, computer))
        except InvalidInput as error:
            remedies.append(str(error))
    if model:
        modes = {"long_context": model.long_context, "fast": model.fast}
        check = await check_model_choice(
            services, caller, model.name, model.base_url, engine=model.engine, **modes
        )
        if not check.usable and check.remedy:
            remedies.append(check.remedy)
    return profile.model_copy(update={"remedy": " ".join(remedies) or None})
