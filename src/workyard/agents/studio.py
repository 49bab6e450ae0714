"""Creating agents, and changing them."""

import asyncio
import unicodedata
from collections.abc import Sequence
from typing import Annotated, Any, TypeVar

from pydantic import Field
from sqlalchemy import Connection, delete, insert, select, update

from workyard.agents.init_scripts import checked_script
from workyard.agents.roster import Agent, add_agent, find_agent
from workyard.agents.secrets import refuse_secrets
from workyard.agents.tables import agents, assignments
from workyard.agents.templates import TEMPLATES
from workyard.errors import Conflict, InvalidInput
from workyard.instance.keys import check_model
from workyard.instance.machine import has_shell
from workyard.instance.platform import platform_settings
from workyard.operations import Body, Caller, Services, operation
from workyard.projects.audit import record
from workyard.projects.roles import member_of
from workyard.projects.tables import members, people
from workyard.values.terms import ModelChoice
from workyard.words import Guard, Permission, counted

MAX_NAME_CHARS = 60
MAX_PROMPT_CHARS = 50_000

Icon = Annotated[str, Field(pattern=r"^[a-z0-9-]{1,40}$")]
Colour = Annotated[str, Field(pattern=r"^([a-z]{1,20}|#[0-9a-fA-F]{6})$")]
Prompt = Annotated[str, Field(max_length=MAX_PROMPT_CHARS)]


class _Configuration(Body):
    icon: Icon | None = None
    colour: Colour | None = None
    model: ModelChoice | None = None
    guard: Guard | None = None
    prompt: Prompt | None = None
    init_script: str | None = None
    """Bash, of at most 16,384 bytes. A blank one is none."""
    permissions: dict[Permission, bool] = Field(default={})
    """Those that are left out stay as they are."""
    shared: bool = False


C = TypeVar("C", bound=_Configuration)


class NewAgent(_Configuration):
    name: str
    template: str | None = None
    """Supplies the icon, colour, guard and prompt, where they are not given."""


class NewAgents(Body):
    agents: Annotated[list[NewAgent], Field(min_length=1)]


class AgentChange(_Configuration):
    """What is left out stays as it is. A null, or an empty prompt, returns to what is inherited."""

    name: str | None = None
    init_script_was: str | None = None
    """If given, the init script that this change was made from. If it has been replaced, nothing is saved."""


class AgentAssignees(Body):
    people: list[str]


@operation("POST", "/projects/{project}/agents")
async def create_agents(services: Services, caller: Caller, project: str, body: NewAgents) -> list[Agent]:
    """All are created, or none."""
    wanted = await asyncio.to_thread(lambda: [_vetted(new) for new in body.agents])
    await _check_may_script(services, caller, wanted)

    def create(db: Connection) -> list[Agent]:
        member_of(db, caller, project, "create_agents")
        taken = names_in(db, project)
        check_room(db, len(taken), len(wanted))
        created = []
        for new in wanted:
            taken.append(name := free_name(new.name, taken))
            given = new.model_dump(mode="json", exclude={"template"}, exclude_none=True)
            columns = _checked(db, caller, _from_template(new.template) | given | {"name": name})
            created.append(find_agent(db, caller, add_agent(db, caller.person, project, **columns), "read"))
            record(db, caller, project, "agent.created", name)
        return created

    created = await services.database.write(create)
    services.hub.changed("agents", project)
    return created


@operation("PATCH", "/agents/{agent}")
async def update_agent(services: Services, caller: Caller, agent: str, body: AgentChange) -> Agent:
    body = await asyncio.to_thread(_vetted, body)
    await _check_may_script(services, caller, [body])

    def change(db: Connection) -> Agent:
        old = find_agent(db, caller, agent, "edit")
        was = old.model_dump(mode="json")
        given = body.model_dump(mode="json", include=body.model_fields_set - {"init_script_was"})
        given["permissions"] = old.permissions | body.permissions
        if "name" in given:
            others = [name for name in names_in(db, old.project) if name != old.name]
            given["name"] = free_name(body.name or "", others)
        if "init_script_was" in body.model_fields_set:
            _hold_script(db, agent, body)
        if changes := _checked(db, caller, {key: value for key, value in given.items() if value != was[key]}):
            db.execute(update(agents).filter_by(id=agent).values(changes))
            record(db, caller, old.project, "agent.changed", f"{old.name}: {', '.join(changes)}")
        return find_agent(db, caller, agent, "read")

    changed = await services.database.write(change)
    services.hub.changed("agents", changed.project)
    return changed


@operation("PUT", "/agents/{agent}/assignees")
async def set_agent_assignees(services: Services, caller: Caller, agent: str, body: AgentAssignees) -> Agent:
    """These members, besides its creator, then have it as their own."""

    def assign(db: Connection) -> Agent:
        found = find_agent(db, caller, agent, "assign")
        roster = select(people.c.id, people.c.name).join(members).where(members.c.project == found.project)
        names = {row.id: row.name for row in db.execute(roster) if row.id in body.people}
        if names.keys() != set(body.people):
            raise InvalidInput("An agent can be assigned only to members of its project.")
        db.execute(delete(assignments).filter_by(agent=agent))
        for person in names:
            db.execute(insert(assignments).values(agent=agent, person=person, project=found.project))
        to = ", ".join(sorted(names.values())) or "nobody"
        record(db, caller, found.project, "agent.assigned", f"{found.name} to {to}")
        return find_agent(db, caller, agent, "read")

    assigned = await services.database.write(assign)
    services.hub.changed("agents", assigned.project)
    return assigned


def _vetted(given: C) -> C:
    """The checks on its text, which are too slow to make while holding the database."""
    if given.prompt:
        if "\0" in given.prompt:
            raise InvalidInput("The prompt holds a NUL character, so it is not text.")
        refuse_secrets(given.prompt, "the prompt")
    if "init_script" in given.model_fields_set:
        return given.model_copy(update={"init_script": checked_script(given.init_script)})
    return given


def _hold_script(db: Connection, agent: str, change: AgentChange) -> None:
    stored = db.scalar(select(agents.c.init_script).filter_by(id=agent))
    if stored != (change.init_script_was or None):
        raise Conflict("Someone else has changed the init script since you began, so yours was not saved.")


def names_in(db: Connection, project: str) -> list[str]:
    return list(db.scalars(select(agents.c.name).filter_by(project=project)))


def check_room(db: Connection, existing: int, wanted: int) -> None:
    limit = platform_settings(db).agents_per_project
    if existing + wanted > limit:
        raise Conflict(
            f"A project can have at most {counted(limit, 'agent')}. This one has {existing}, so there is no "
            f"room for {wanted} more. Delete some, or have an owner raise the limit in the platform's "
            "settings."
        )


def free_name(typed: str, taken: Sequence[str]) -> str:
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 1 <= len(name) <= MAX_NAME_CHARS:
        raise InvalidInput(f"An agent needs a name of 1 to {MAX_NAME_CHARS} characters.")
    # Emoji and Persian are written with the two joiners.
    if not (visible := name.replace("\u200c", "").replace("\u200d", "")) or not visible.isprintable():
        raise InvalidInput("An agent's name cannot hold control or invisible characters.")
    if name.casefold() in map(str.casefold, taken):
        raise Conflict(f"The name {name!r} is taken in this project. Choose another.")
    return name


def _from_template(template_id: str | None) -> dict[str, Any]:
    if template_id is None:
        return {}
    for template in TEMPLATES:
        if template.id == template_id:
            return template.model_dump(include={"icon", "colour", "guard", "prompt"})
    known = ", ".join(template.id for template in TEMPLATES)
    raise InvalidInput(f"There is no template {template_id!r}. Choose one of: {known}.")


async def _check_may_script(services: Services, caller: Caller, given: Sequence[_Configuration]) -> None:
    """It would run in the operator's conversations, and so be a shell for someone who has none."""
    if any(each.init_script for each in given) and not await has_shell(services, caller):
        raise InvalidInput(
            "This computer's sandbox cannot keep members apart, so only the operator can write init scripts."
        )


def _checked(db: Connection, caller: Caller, columns: dict[str, Any]) -> dict[str, Any]:
    if model := columns.get("model"):
        # Others will talk to this agent, with their own keys, at whatever server it names.
        check_model(db, caller.operator, ModelChoice(**model))
    if "prompt" in columns and not (columns["prompt"] or "").strip():
        return columns | {"prompt": None}
    return columns
