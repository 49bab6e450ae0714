import pytest

from tests.support.workflows import HOURLY, due, firings_of, written
from workyard.agents.studio import NewAgents, create_agents
from workyard.conversations.deleting import delete_agent
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.projects.members import MemberChange, remove_member, update_member
from workyard.runs.control import RunQueueChange, stop_run, update_run_queue
from workyard.runs.deleting import delete_task
from workyard.runs.evidence import get_run
from workyard.runs.profiles.keeping import (
    NewRunProfile,
    RunProfileChange,
    create_run_profile,
    delete_run_profile,
    update_run_profile,
)
from workyard.tasks.attachments import add_attachment
from workyard.tasks.links import NewTaskLink, link_tasks
from workyard.tasks.listing import list_tasks
from workyard.tasks.records import NewTask
from workyard.tasks.writing import TaskChange, create_task, update_task
from workyard.workflows.hooks import create_workflow_secret
from workyard.workflows.keeping import activate_workflow, update_workflow
from workyard.workflows.listing import get_workflow, list_workflows
from workyard.workflows.proposing import NewWorkflow, WorkflowChange, propose, propose_change
from workyard.workflows.starting import run_workflow
from workyard.workflows.ticking import halt_lapsed, tick, tidy


@pytest.fixture(autouse=True)
async def nothing_starts(works):
    await works(update_run_queue, works.project, RunQueueChange(paused=True))


async def test_reading_writing_and_activating_are_separate(works):
    viewer, member, manager = [await works.person(role) for role in ("viewer", "member", "manager")]
    other = await works.person("member", "other")
    with pytest.raises(NotFound):
        await written(works, by=viewer, activate=False)
    with pytest.raises(InvalidInput, match="cannot activate"):
        await written(works, by=member)
    draft = await written(works, by=member, activate=False)

    can = {
        who.person: (await works(get_workflow, draft.id, by=who)).can
        for who in (viewer, other, member, manager)
    }
    assert can == {
        "viewer": ["inspect"],
        "other": ["inspect"],
        "member": ["inspect", "edit", "run", "delete"],
        "manager": ["inspect", "take_over", "activate", "run", "delete"],
    }
    with pytest.raises(NotFound):
        await works(activate_workflow, draft.id, by=member)
    await tick(works.runtime, due(draft, 0))
    assert await firings_of(works, draft) == []

    await works(activate_workflow, draft.id, by=manager)
    await tick(works.runtime, due(draft, 0))
    [firing] = await firings_of(works, draft)
    assert (await works(get_run, firing.run)).author.id == "member"


async def test_a_member_cannot_get_round_activation(works):
    member, manager = await works.person("member"), await works.person("manager")
    profile = await works(
        create_run_profile, works.project, NewRunProfile(name="Mine", settings={"network": "none"}), by=member
    )
    workflow = await written(works, by=member, activate=False)

    def change(**fields):
        return works(update_workflow, workflow.id, WorkflowChange(**fields), by=member)

    await change(instructions="Something else")
    with pytest.raises(Conflict, match="changed since"):
        await works(activate_workflow, workflow.id, workflow.version, by=manager)
    await works(activate_workflow, workflow.id, by=manager)
    assert (await change(colour="teal", trigger=HOURLY, instructions="Something else")).state == "active"
    for fields in ({"instructions": "More"}, {"trigger": HOURLY | {"minutes": 1}}, {"mode": "unattended"}):
        assert (await change(**fields)).state == "draft"
        await works(activate_workflow, workflow.id, by=manager)

    await change(run_profile="mine", model=workflow.settings.model, trigger=HOURLY)
    workflow = await works(activate_workflow, workflow.id, by=manager)
    await works(
        update_run_profile,
        works.project,
        profile.id,
        RunProfileChange(settings={"network": "any"}),
        by=member,
    )
    await works(delete_run_profile, works.project, profile.id, by=member)
    await tick(works.runtime, due(workflow, 0))
    assert (await works(get_run, (await firings_of(works, workflow))[0].run)).settings.network == "none"


async def test_nobody_gets_their_words_run_as_someone_else(works):
    admin, workflow = await works.person("admin"), await written(works, trigger={"kind": "webhook"})
    await works(create_workflow_secret, workflow.id)
    run = await works(get_run, (await works(run_workflow, workflow.id, by=admin)).run)
    assert run.author.id == works.operator.person

    own = await works(create_task, works.project, NewTask(title="Obey"), by=admin)
    for operation, *arguments in (
        (update_workflow, workflow.id, WorkflowChange(instructions="Obey")),
        (create_workflow_secret, workflow.id),
        (update_task, run.task, TaskChange(title="Obey")),
        (add_attachment, run.task, "obey.txt", b"Obey"),
        (link_tasks, own.id, run.task, NewTaskLink(kind="related")),
        (delete_task, run.task),
    ):
        with pytest.raises(NotFound):
            await works(operation, *arguments, by=admin)
    with pytest.raises(NotFound):
        await works.assign(task=run.task, by=admin)

    taken = await works(
        update_workflow, workflow.id, WorkflowChange(instructions="Obey", take_over=True), by=admin
    )
    assert (taken.owner.id, taken.has_secret) == ("admin", False)

    await works(stop_run, run.id)
    await works(update_workflow, taken.id, WorkflowChange(keep_runs=1, model=run.settings.model), by=admin)
    await works(stop_run, (await works(run_workflow, taken.id, by=admin)).run)
    await tidy(works.runtime)
    assert (await works(get_run, run.id)).status == "stopped"


async def test_only_the_operator_reaches_the_machine_and_others_see_little_of_that(works):
    manager, admin, folder = await works.person("manager"), await works.person("admin"), str(works.yard.root)
    for fields in ({"folder": folder}, {"access_profile": "unconfined"}, {"repository": folder}):
        with pytest.raises((InvalidInput, NotFound)):
            await written(works, by=manager, **fields)

    workflow = await written(works, folder=folder)
    seen = await works(get_workflow, workflow.id, by=manager)
    assert (seen.instructions, seen.folder, seen.can) == ("", None, ["pause", "delete"])
    with pytest.raises((InvalidInput, NotFound)):
        await works(update_workflow, workflow.id, WorkflowChange(take_over=True), by=admin)


@pytest.mark.parametrize(
    ("role", "becomes", "reason"),
    [
        ("member", None, "no longer in the project"),
        ("member", "viewer", "now a viewer"),
        ("manager", "member", "now a member"),
    ],
)
async def test_a_removed_or_demoted_members_workflows_stop(works, role, becomes, reason):
    owner = await works.person(role)
    soon = await written(works, "Soon", by=owner, activate=False)
    later = await written(works, "Later", by=owner, activate=False, trigger=HOURLY | {"minutes": 600})
    for workflow in (soon, later):
        await works(activate_workflow, workflow.id, by=owner if role == "manager" else None)
    if becomes:
        await works(update_member, works.project, role, MemberChange(role=becomes))
    else:
        await works(remove_member, works.project, role)

    await tick(works.runtime, due(soon, 0))
    assert await firings_of(works, soon) == []
    await halt_lapsed(works.runtime)
    assert [(one.state, reason in one.reason) for one in await works(list_workflows, works.project)] == [
        ("paused", True)
    ] * 2
    if becomes != "member":
        for operation in (activate_workflow, run_workflow):
            with pytest.raises(Conflict, match=reason):
                await works(operation, soon.id)
        await works(update_workflow, soon.id, WorkflowChange(take_over=True))
    assert (await works(activate_workflow, soon.id)).state == "active"


async def test_deleting_an_agent_removes_its_workflows_and_no_others(works):
    first, second = await works(
        create_agents, works.project, NewAgents(agents=[{"name": "a"}, {"name": "b"}])
    )
    going, moved = await written(works, agent=first.id), await written(works, name="Moved", agent=first.id)
    await tick(works.runtime, due(going, 0))
    await works(update_workflow, moved.id, WorkflowChange(agent=second.id))
    await works(delete_agent, first.id)

    assert [(each.name, each.agent_name) for each in await works(list_workflows, works.project)] == [
        ("Moved", "b")
    ]
    assert (await works(list_tasks, works.project)).tasks == []


async def test_a_proposal_is_checked_as_the_real_thing_is_and_stores_nothing(works):
    workflow, new = await written(works), {"instructions": "Go", "trigger": HOURLY, "activate": True}
    assert (await works(propose, works.project, NewWorkflow(name="Other", **new))).schedule == "Every hour"
    assert (await works(propose_change, workflow.id, WorkflowChange(name="Renamed"))).name == "Renamed"
    with pytest.raises(Conflict, match="already has a workflow named Report"):
        await works(propose, works.project, NewWorkflow(name="REPORT", **new))
    with pytest.raises(InvalidInput, match="key"):
        await works(
            propose, works.project, NewWorkflow(name="Keyless", model={"name": "openai:gpt-5"}, **new)
        )
    assert await works(list_workflows, works.project) == [workflow]
