import pytest
from pydantic import ValidationError

from workyard.agents.studio import NewAgent, NewAgents, create_agents
from workyard.conversations.deleting import delete_agent
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.projects.audit import list_audit
from workyard.runs.deleting import delete_task
from workyard.skills.fields import SkillText
from workyard.skills.writing import (
    SkillChange,
    create_agent_skill,
    create_project_skill,
    delete_skill,
    get_skill,
    set_skill,
)
from workyard.tasks.records import NewTask
from workyard.tasks.skills import create_task_skill, list_task_skills
from workyard.tasks.writing import create_task


def text(name="review", kind=SkillText, **fields):
    return kind(**{"name": name, "description": "Review code.", "instructions": "Read it."} | fields)


async def test_a_skill_is_changed_only_by_those_who_may_change_its_holder(works, agent):
    member, viewer = await works.person("member"), await works.person("viewer")
    [private] = await works(create_agents, works.project, NewAgents(agents=[NewAgent(name="private")]))
    task = (await works(create_task, works.project, NewTask(title="T"))).id
    for create, holder, members, viewers in [
        (create_task_skill, task, ["read", "edit"], ["read"]),
        (create_agent_skill, agent, ["read"], ["read"]),
        (create_agent_skill, private.id, [], ["read"]),
        (create_project_skill, works.project, ["read"], ["read"]),
    ]:
        skill = await works(create, holder, text())
        for by, can in ((viewer, viewers), (member, members)):
            attempts = [
                ("read", get_skill, skill.id),
                ("edit", create, holder, text("another")),
                ("edit", set_skill, skill.id, text(kind=SkillChange, version=1)),
                ("edit", delete_skill, skill.id),
            ]
            for needs, *attempt in attempts:
                if needs in can:
                    await works(*attempt, by=by)
                else:
                    with pytest.raises(NotFound):
                        await works(*attempt, by=by)
    offered = [(each.source, each.place) for each in await works(list_task_skills, task, by=member)]
    assert offered == [("task", None), ("agent", "assistant"), ("project", None)]


async def test_no_edit_is_lost_limits_hold_and_each_change_is_audited(works, agent, monkeypatch):
    monkeypatch.setattr("workyard.skills.records.MAX_HELD", 2)
    skill = await works(create_agent_skill, agent, text(allowed_tools="Bash(git log:*), Read"))
    assert skill.allowed_tools == ["Bash(git log:*)", "Read"]
    await works(set_skill, skill.id, text(kind=SkillChange, version=1, instructions="First."))
    with pytest.raises(Conflict):
        await works(set_skill, skill.id, text(kind=SkillChange, version=1, instructions="Second."))
    with pytest.raises(InvalidInput, match="already has a skill named review"):
        await works(create_agent_skill, agent, text())
    with pytest.raises(InvalidInput, match="needs instructions"):
        await works(create_agent_skill, agent, text("blank", instructions=" \n"))
    with pytest.raises(InvalidInput, match="Line 2 of the instructions seems to hold a secret"):
        await works(create_agent_skill, agent, text("key", instructions="Use:\nghp_" + "aB3dE6" * 6))
    with pytest.raises(ValidationError, match="100,000 bytes"):
        text(instructions="é" * 50_001)
    other = await works(create_agent_skill, agent, text("other"))
    with pytest.raises(InvalidInput, match="already has"):
        await works(set_skill, other.id, text(kind=SkillChange, version=1))
    with pytest.raises(InvalidInput, match="has 2 skills"):
        await works(create_agent_skill, agent, text("third"))
    await works(delete_skill, other.id)

    assert (await works(get_skill, skill.id)).instructions == "First."
    assert [(each.action, each.subject) for each in (await works(list_audit, works.project)).entries[:3]] == [
        ("skill.deleted", "other, for assistant"),
        ("skill.created", "other, for assistant"),
        ("skill.changed", "review, for assistant"),
    ]


async def test_a_skill_goes_with_its_agent_or_task(works):
    [agent] = await works(create_agents, works.project, NewAgents(agents=[NewAgent(name="brief")]))
    task = await works(create_task, works.project, NewTask(title="T"))
    for create, delete, holder in (
        (create_agent_skill, delete_agent, agent),
        (create_task_skill, delete_task, task),
    ):
        skill = await works(create, holder.id, text())
        await works(delete, holder.id)
        with pytest.raises(NotFound):
            await works(get_skill, skill.id)
