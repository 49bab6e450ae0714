import json

import pytest
from sqlalchemy import delete, func, select, update

from workyard.agents.layouts import Layout, get_layout, set_layout
from workyard.agents.pictures import (
    MAX_PICTURE_BYTES,
    get_agent_picture,
    remove_agent_picture,
    set_agent_picture,
)
from workyard.agents.roster import agent_named, create_default_agent, get_agent, list_agents, remove_agent
from workyard.agents.studio import AgentAssignees, AgentChange, set_agent_assignees, update_agent
from workyard.agents.tables import assignments, layouts, pictures
from workyard.errors import InvalidInput, NotFound, TooLarge
from workyard.projects.tables import members

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
OWN = ["read", "use", "edit", "delete"]


async def can(office, caller):
    return {agent.name: agent.can for agent in await list_agents(office, caller, office.project)}


async def test_each_role_gets_its_share_of_the_agents(office):
    await office.database.write(lambda db: create_default_agent(db, office.operator.person, office.project))
    await office.agent(office.member, "private")
    assert await can(office, office.member) == {"assistant": ["read", "use"], "private": OWN}
    assert await can(office, office.colleague) == {"assistant": ["read", "use"]}
    assert await can(office, office.viewer) == {"assistant": ["read"], "private": ["read"]}
    assert await can(office, office.manager) == dict.fromkeys(("assistant", "private"), [*OWN, "assign"])  # noqa: RUF024
    with pytest.raises(NotFound):
        await can(office, office.stranger)
    with pytest.raises(NotFound):
        await office.agent(office.viewer)


async def test_a_forbidden_agent_looks_like_a_missing_one(office):
    agent = await office.agent(office.member, "private")
    messages = set()
    for caller, agent_id in (office.colleague, agent.id), (office.stranger, agent.id), (office.admin, "a_0"):
        with pytest.raises(NotFound) as refusal:
            await get_agent(office, caller, agent_id)
        messages.add(str(refusal.value))
    assert len(messages) == 1
    with pytest.raises(InvalidInput, match="This project has: none"):
        await office.database.read(lambda db: agent_named(db, office.colleague, office.project, "private"))


async def test_sharing_gives_use_and_assigning_gives_ownership(office):
    agent = await office.agent(office.member)
    await update_agent(office, office.member, agent.id, AgentChange(shared=True))
    with pytest.raises(NotFound):
        await update_agent(office, office.colleague, agent.id, AgentChange(prompt="Mine now."))
    with pytest.raises(NotFound):
        await set_agent_assignees(office, office.member, agent.id, AgentAssignees(people=["colleague"]))
    with pytest.raises(InvalidInput, match="only to members"):
        await set_agent_assignees(
            office, office.manager, agent.id, AgentAssignees(people=["colleague", "stranger"])
        )

    await set_agent_assignees(
        office, office.manager, agent.id, AgentAssignees(people=["colleague", "viewer"])
    )
    assert await can(office, office.colleague) == {"helper": OWN}
    assert await can(office, office.viewer) == {"helper": ["read"]}
    assert (await office.trail())[-1] == ("agent.assigned", "helper to colleague, viewer")


async def test_leaving_the_project_ends_an_assignment_and_a_demotion_ends_ownership(office):
    agent = await office.agent(office.member)
    await set_agent_assignees(office, office.admin, agent.id, AgentAssignees(people=["colleague"]))
    await office.database.write(lambda db: db.execute(delete(members).filter_by(person="colleague")))
    demote = update(members).filter_by(person="member").values(role="viewer")
    await office.database.write(lambda db: db.execute(demote))
    seen = await get_agent(office, office.member, agent.id)
    assert (seen.assignees, seen.can) == ([], ["read"])


@pytest.mark.parametrize(
    ("content", "media_type"),
    [(PNG, "image/png"), (b"\xff\xd8\xff\xe0", "image/jpeg"), (b"RIFF\n\0\0\0WEBPVP8 ", "image/webp")],
)
async def test_a_picture_is_served_only_to_those_who_may_read_the_agent(office, content, media_type):
    agent = await office.agent(office.member)
    await set_agent_picture(office, office.member, agent.id, content)
    served = await get_agent_picture(office, office.viewer, agent.id)
    assert (served.content, served.media_type) == (content, media_type)
    with pytest.raises(NotFound):
        await get_agent_picture(office, office.colleague, agent.id)
    with pytest.raises(NotFound):
        await remove_agent_picture(office, office.viewer, agent.id)


async def test_a_refused_picture_leaves_the_old_one_and_a_new_one_has_a_new_version(office):
    agent = await office.agent(office.member)
    first = (await set_agent_picture(office, office.member, agent.id, PNG)).picture
    for bad in b"<svg xmlns='http://www.w3.org/2000/svg'/>", b"GIF89a\1\0", b"":
        with pytest.raises(InvalidInput, match="PNG, JPEG or WebP"):
            await set_agent_picture(office, office.member, agent.id, bad)
    with pytest.raises(TooLarge, match="2 MB"):
        await set_agent_picture(office, office.member, agent.id, PNG + bytes(MAX_PICTURE_BYTES))
    assert (await get_agent(office, office.member, agent.id)).picture == first
    assert (await set_agent_picture(office, office.member, agent.id, PNG + b"2")).picture not in (first, None)
    assert (await remove_agent_picture(office, office.member, agent.id)).picture is None


async def test_a_layout_belongs_to_one_person_and_one_agent(office):
    one, other = await office.agents(office.member, "one", "other")
    for value in {"tiles": ["chat"]}, {"tiles": ["chat", "files"]}:
        await set_layout(office, office.viewer, one.id, Layout(value=value))
    with pytest.raises(InvalidInput, match="too deeply"):
        await set_layout(office, office.viewer, one.id, Layout(value=json.loads("[" * 255 + "]" * 255)))
    assert (await get_layout(office, office.viewer, one.id)).value == {"tiles": ["chat", "files"]}
    assert (await get_layout(office, office.viewer, other.id)).value is None
    assert (await get_layout(office, office.member, one.id)).value is None
    with pytest.raises(NotFound):
        await set_layout(office, office.colleague, one.id, Layout(value=1))


async def test_a_removed_agent_leaves_nothing_and_takes_nothing_of_the_others(office):
    gone, kept = await office.agents(office.member, "gone", "kept")
    for agent in gone, kept:
        await set_layout(office, office.member, agent.id, Layout(value=agent.name))
        await set_agent_picture(office, office.member, agent.id, PNG)
        await set_agent_assignees(office, office.admin, agent.id, AgentAssignees(people=["colleague"]))
    await office.database.write(lambda db: remove_agent(db, gone.id))

    def counts(db):
        return [db.scalar(select(func.count()).select_from(t)) for t in (layouts, pictures, assignments)]

    assert await office.database.read(counts) == [1, 1, 1]
    assert (await get_layout(office, office.member, kept.id)).value == "kept"
    reborn = await office.agent(office.member, "gone")
    assert (reborn.picture, reborn.assignees) == (None, [])
