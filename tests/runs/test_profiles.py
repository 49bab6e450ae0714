import asyncio

import pytest
from pydantic import ValidationError

from workyard.agents.studio import NewAgents, create_agents
from workyard.computers.listing import revoke_computer
from workyard.conversations.deleting import delete_agent
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.instance.providers import delete_provider, list_providers
from workyard.projects.directory import NewProject, create_project
from workyard.runs.assigning.enqueuing import plan_run
from workyard.runs.assigning.planning import NewRun
from workyard.runs.profiles.keeping import (
    NewRunProfile,
    RunProfileChange,
    create_run_profile,
    delete_run_profile,
    list_run_profiles,
    star_run_profile,
    unstar_run_profile,
    update_run_profile,
)
from workyard.workflows.keeping import create_workflow
from workyard.workflows.proposing import NewWorkflow


async def save(works, name, by=None, **settings):
    return await works(create_run_profile, works.project, NewRunProfile(name=name, settings=settings), by=by)


async def change(works, profile, by=None, **body):
    return await works(update_run_profile, works.project, profile, RunProfileChange(**body), by=by)


async def listed(works, by=None, project=None):
    return (await works(list_run_profiles, project or works.project, by=by)).profiles


async def default(works):
    [name] = [one.name for one in await listed(works) if one.default]
    return name


async def planned(works, by=None, **fields):
    return await works(plan_run, works.project, NewRun(task={"title": "Do it"}, **fields), by=by)


async def agent(works, name, project=None):
    [made] = await works(create_agents, project or works.project, NewAgents(agents=[{"name": name}]))
    return made


async def test_the_default_is_the_starred_one_or_else_the_oldest_saved_or_else_quick(works):
    [quick] = await listed(works)
    assert (quick.name, quick.built_in, quick.default, quick.starred) == ("Quick", True, True, False)
    assert (quick.settings.mode, quick.settings.git, quick.settings.model) == ("review", "full", None)

    night, careful = await save(works, "Night", mode="unattended"), await save(works, "Careful", mode="ask")
    assert await default(works) == "Night"
    assert (await planned(works)).settings.mode == "unattended"

    await works(star_run_profile, works.project, "quick")
    assert await default(works) == "Quick"
    await works(star_run_profile, works.project, careful.id)
    await works(unstar_run_profile, works.project, night.id)
    assert [one.name for one in await listed(works) if one.starred] == ["Careful"]
    assert (await planned(works)).settings.mode == "ask"
    await works(unstar_run_profile, works.project, careful.id)
    assert await default(works) == "Night"

    await works(star_run_profile, works.project, careful.id)
    await works(delete_run_profile, works.project, careful.id)
    assert await default(works) == "Night"
    await works(delete_run_profile, works.project, night.id)
    assert await listed(works) == [quick]


async def test_a_run_starts_from_the_profile_that_it_names_and_keeps_its_settings(works):
    scout, model = await agent(works, "scout"), {"name": "other", "base_url": works.model.url}
    saved = await save(
        works, "Café noir", agent=scout.id, model=model, access_profile="read-only", network="none"
    )

    for profile in (saved.id, " CAFE\u0301  noir"):
        plan = await planned(works, run_profile=profile, mode="ask")
        assert (plan.agent, plan.settings.model.name, plan.settings.mode) == (scout.id, "other", "ask")
        assert (plan.settings.access_profile, plan.settings.network) == ("read-only", "none")
    assert (await planned(works, run_profile="quick")).settings.access_profile == "workspace"
    with pytest.raises(InvalidInput, match=r"no run profile 'Tea'\. You have: Quick, Café noir"):
        await planned(works, run_profile="Tea")

    run = await works.assign()
    await works(delete_run_profile, works.project, saved.id)
    assert (await works.until(run, "done")).settings.network == "none"


async def test_its_computer_is_taken_for_a_run_with_no_path_and_never_for_a_workflow(works, laptop):
    ada, model = laptop.owner, {"name": "scripted", "base_url": works.model.url}
    await save(works, "At home", by=ada, computer=laptop.id, model=model)
    assert (await planned(works, by=ada)).computer.name == "laptop"
    assert (await planned(works, by=ada, computer=None)).computer is None
    for path in ({"folder": str(laptop.folder)}, {"repository": str(laptop.folder)}):
        with pytest.raises((InvalidInput, NotFound), match="Only the operator"):
            await planned(works, by=ada, **path)
    new = NewWorkflow(name="Nightly", instructions="Go.", trigger={"kind": "webhook"})
    workflow = await works(create_workflow, works.project, new, by=ada)
    assert (workflow.run_profile, workflow.settings.computer) == ("At home", None)
    with pytest.raises(InvalidInput, match="not yours to use"):
        await save(works, "Hers", computer=laptop.id)

    await works(revoke_computer, laptop.id, by=ada)
    assert "computer is gone" in (await listed(works, by=ada))[1].remedy
    with pytest.raises(InvalidInput, match="computer is gone"):
        await planned(works, by=ada)


async def test_three_can_be_saved_even_when_more_are_sent_at_once(works):
    tried = await asyncio.gather(*(save(works, f"No. {n}") for n in range(5)), return_exceptions=True)
    refused = [str(one) for one in tried if isinstance(one, Conflict)]
    assert refused == ["You can save 3 run profiles besides Quick. Change or delete one."] * 2
    assert len(await listed(works)) == 4


async def test_a_change_touches_only_what_it_names_and_never_quick(works):
    model = {"name": "other", "base_url": works.model.url}
    night, _ = await save(works, "Night", mode="unattended", model=model), await save(works, "Day")

    assert (await change(works, night.id, name=" NIGHT ")).settings == night.settings
    changed = await change(works, night.id, settings={"git": "commit", "model": None})
    assert changed.name == "NIGHT"
    assert changed.settings == night.settings.model_copy(update={"git": "commit", "model": None})

    for taken in ("day", "QUICK"):
        with pytest.raises(Conflict, match="already have"):
            await change(works, night.id, name=taken)
        with pytest.raises(Conflict, match="already have"):
            await save(works, taken)
    with pytest.raises(InvalidInput, match="Quick is built in"):
        await change(works, "quick", name="Slow")
    with pytest.raises(InvalidInput, match="Quick is built in"):
        await works(delete_run_profile, works.project, "quick")


@pytest.mark.parametrize(
    "body",
    [{"name": " "}, {"name": "a\nb"}, {"name": "x" * 81}, {"name": "Wide", "settings": {"outside": "read"}}],
)
def test_a_profile_has_a_plain_name_and_never_outside_access(body):
    with pytest.raises(ValidationError):
        NewRunProfile(**body)


async def test_profiles_are_one_persons_in_one_project(works):
    member, viewer = await works.person("member"), await works.person("viewer")
    other, mine = await works(create_project, NewProject(name="Other")), await save(works, "Night")

    assert [one.name for one in await listed(works, by=member)] == ["Quick"]
    assert [one.name for one in await listed(works, project=other.id)] == ["Quick"]
    for operation in (star_run_profile, unstar_run_profile, delete_run_profile):
        with pytest.raises(NotFound):
            await works(operation, works.project, mine.id, by=member)
        with pytest.raises(NotFound):
            await works(operation, other.id, mine.id)
    with pytest.raises(NotFound):
        await change(works, mine.id, by=member, name="Taken")
    with pytest.raises(InvalidInput, match="no run profile"):
        await planned(works, by=member, run_profile=mine.id)
    with pytest.raises(NotFound):
        await save(works, "Night", by=viewer)
    with pytest.raises(InvalidInput, match="another project"):
        await save(works, "Abroad", agent=(await agent(works, "stranger", other.id)).id)
    assert (await save(works, "Night", by=member)).default


async def test_a_member_cannot_store_what_they_could_not_ask_for(works):
    member, private = await works.person("member"), await agent(works, "private")
    theirs = await save(works, "Mine", by=member)
    for settings, words in [
        ({"access_profile": "unconfined"}, "Only the operator"),
        ({"agent": private.id}, "may not use it"),
        ({"model": {"name": "m", "base_url": f"{works.model.url}/other"}}, "not one of this instance's"),
    ]:
        with pytest.raises((InvalidInput, NotFound), match=words):
            await save(works, "Other", by=member, **settings)
        with pytest.raises((InvalidInput, NotFound), match=words):
            await change(works, theirs.id, by=member, settings=settings)
    assert (await listed(works, by=member))[1:] == [theirs]


async def test_one_whose_agent_is_deleted_stays_with_its_remedy_and_no_other_agent_steps_in(works):
    scout, spare = await agent(works, "scout"), await agent(works, "spare")
    saved = await save(works, "Scouting", agent=scout.id)
    assert saved.remedy is None
    await works(delete_agent, scout.id)

    renamed = await change(works, saved.id, name="Looking", settings=saved.settings.model_dump())
    assert renamed.default
    assert "agent was deleted" in renamed.remedy
    with pytest.raises((InvalidInput, NotFound), match="agent"):
        await planned(works)
    assert (await planned(works, agent=spare.id)).agent == spare.id
    assert (await change(works, saved.id, settings={"agent": spare.id})).remedy is None


async def test_one_whose_model_stops_working_stays_with_its_remedy(works):
    member = await works.person("member")
    saved = await save(works, "Local", by=member, model={"name": "scripted", "base_url": works.model.url})
    assert saved.remedy is None
    [provider] = await works(list_providers)
    await works(delete_provider, provider.id)

    _, broken = await listed(works, by=member)
    assert broken.settings == saved.settings
    assert "An owner can add it in Settings" in broken.remedy
