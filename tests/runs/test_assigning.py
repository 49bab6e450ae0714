import pytest

from tests.support.scripted import call
from tests.support.works import repository
from workyard.conversations.composing.messages import NewMessage
from workyard.conversations.decisions import DecisionAnswer, answer_decision
from workyard.conversations.deleting import delete_conversation
from workyard.conversations.forks.forking import NewFork, fork_conversation
from workyard.conversations.listing import list_events
from workyard.conversations.talk import resume_conversation, send_message
from workyard.conversations.upkeep import UndoRequest, undo_changes
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.instance.platform import PlatformChange, update_platform
from workyard.operations import Caller
from workyard.projects.members import remove_member
from workyard.runs.assigning.enqueuing import plan_run
from workyard.runs.assigning.planning import NewRun
from workyard.runs.control import RunQueueChange, stop_run, update_run_queue
from workyard.runs.deleting import delete_task
from workyard.runs.evidence import get_run
from workyard.runs.listing import get_run_queue, list_runs
from workyard.values.terms import Budget, ModelChoice

URL = "https://git.example/team/app.git"


async def test_an_impossible_combination_is_refused_with_its_cause_and_leaves_nothing(works, tmp_path):
    folder, local = str(works.yard.root), str(repository(tmp_path / "origin", {"a": "a"}))
    refusals = [
        ({"repository": URL, "folder": folder}, "one place"),
        ({"folder": f"{folder}/gone"}, "There is no folder"),
        ({"folder": str(works.yard.home)}, "Workyard's own data"),
        ({"git": "push"}, "this run has no repository"),
        ({"git": "push", "folder": local}, "the folder has no remote"),
        ({"git": "pull-request", "repository": local}, "on a Git host"),
        ({"git": "push", "repository": URL, "access_profile": "read-only"}, "nothing to commit or push"),
        ({"branch": "topic", "folder": folder}, "needs a repository"),
        ({"branch": "topic", "folder": local}, "does not switch your folder"),
        ({"branch": "main", "base": "main", "git": "pull-request", "repository": URL}, "into itself"),
        ({"merge": "checks", "git": "push", "repository": URL}, "only at Git level"),
        ({"merge": "ask", "git": "pull-request", "mode": "unattended", "repository": URL}, "before merging"),
        ({"approve_commits": True, "mode": "unattended", "repository": URL}, "approve its commits"),
        ({"approve_commits": True, "git": "local", "repository": URL}, "no commits to approve"),
        ({"approve_commits": True, "access_profile": "unconfined", "repository": URL}, "full sandbox"),
        ({"git": "pull-request", "sign_in": False, "repository": URL}, "needs your Git sign-in"),
        ({"access_profile": "read-only", "outside": "read-write"}, "cannot write outside"),
        ({"network": "none", "hosts": ["docs.example"]}, "network is `none`"),
        ({"budget": Budget(usd=1)}, "price of scripted is unknown"),
        ({"model": ModelChoice(name="anthropic:claude-sonnet-5-5")}, "ANTHROPIC_API_KEY"),
        ({"send_review": True}, "continues another"),
        ({"run_profile": "Nightly"}, "Nightly"),
    ]
    for fields, cause in refusals:
        with pytest.raises(InvalidInput, match=cause):
            await works.assign(**fields)
    assert (await works(list_runs, works.project)).runs == []


async def test_the_kind_follows_from_the_place_and_a_profiles_level_is_only_a_ceiling(works):
    async def planned(**fields):
        found = await works(plan_run, works.project, NewRun(task={"title": "T", "repository": URL}, **fields))
        return found.kind, found.settings.git, found.settings.merge

    assert await planned() == ("checkout", "full", "ask")
    assert await planned(repository=None) == ("research", "commit", "ask")
    assert await planned(folder=str(works.yard.root)) == ("folder", "commit", "ask")
    assert await planned(access_profile="read-only") == ("checkout", "local", "ask")
    assert await planned(git="pull-request", mode="unattended") == ("checkout", "pull-request", "leave")


async def test_auto_gives_a_task_the_model_of_its_tier(works):
    in_browser = Caller(works.operator.person, True, "web")
    await works(
        update_platform, PlatformChange(tiers={"max": ModelChoice(name="large", base_url=works.model.url)})
    )

    async def model(tier, by):
        return (
            await works(plan_run, works.project, NewRun(task={"title": "T", "tier": tier}), by=by)
        ).settings.model

    assert (await model("max", in_browser)).name == "large"
    assert (await model("low", in_browser)).name == "scripted"
    assert (await model("max", works.operator)).name == "scripted", "WORKYARD_MODEL stands for --model"


async def test_a_member_gets_nothing_of_the_operators_machine(works, tmp_path, site):
    member = await works.person("member")
    local = str(repository(tmp_path / "origin", {"a": "a"}))
    for fields in ({"access_profile": "unconfined"}, {"outside": "read"}, {"repository": local}):
        with pytest.raises(InvalidInput, match="operator"):
            await works.assign(by=member, **fields)
    with pytest.raises(NotFound, match="operator"):
        await works.assign(by=member, folder=local)
    host = f"127.0.0.1:{site.server_port}"
    await works.finish(by=member, hosts=[host], script=[call("web_fetch", url=f"http://{host}/")])
    assert "Refused" in works.model.requests[-1].results[0]


async def test_each_role_has_its_rights_in_a_colleagues_run(works):
    people = {role: await works.person(role) for role in ("viewer", "member", "manager", "admin")}
    author = await works.person("member", "author")
    script = [call("shell", command="touch a"), call("ask", question="Well?")]
    run = await works.until(await works.assign(by=author, script=script), "waiting", by=author)

    assert {role: (await works(get_run, run.id, by=by)).can for role, by in people.items()} == {
        "viewer": ["inspect"],
        "member": ["inspect", "tag"],
        "manager": ["inspect", "stop", "tag"],
        "admin": ["inspect", "answer", "stop", "tag", "continue", "delete"],
    }
    assert {role: (await works(get_run_queue, works.project, by=by)).can for role, by in people.items()} == {
        "viewer": [],
        "member": [],
        "manager": ["pause", "set_slots"],
        "admin": ["pause", "set_slots"],
    }
    assert (await works(list_events, run.id, by=people["viewer"])).events
    with pytest.raises(NotFound):
        await works(
            answer_decision, run.decisions[0].id, DecisionAnswer(answer="denied"), by=people["manager"]
        )
    with pytest.raises(NotFound):
        await works(update_run_queue, works.project, RunQueueChange(paused=True), by=people["member"])
    with pytest.raises(Conflict, match="other people's runs"):
        await works(delete_task, run.task, by=people["manager"])
    await works(stop_run, run.id, by=people["manager"])
    await works.until(run, "stopped")


async def test_of_a_run_in_the_operators_folder_others_see_only_names_and_counts(works):
    member = await works.person("member")
    repository(works.yard.root, {"b.txt": "b"})
    script = [call("shell", command="echo canary > a.txt"), call("git_commit", message="canary")]
    run = await works.finish(folder=str(works.yard.root), instructions="canary", script=script)
    seen = await works(get_run, run.id, by=member)
    assert [file.path for file in seen.changed_files] == ["a.txt"]
    assert "canary" not in seen.model_dump_json()
    with pytest.raises(NotFound):
        await works(list_events, run.id, by=member)
    with pytest.raises(NotFound):
        await works.assign(continues=run.id, by=member)


async def test_a_runs_record_cannot_be_changed_as_a_chats_can(works):
    run = await works.finish(script=[call("fs_write", path="a", content="a")])
    message = NewMessage(text="More")
    for operation, *body in [
        (send_message, message),
        (fork_conversation, NewFork()),
        (undo_changes, UndoRequest(apply=True)),
        (resume_conversation,),
        (delete_conversation,),
    ]:
        with pytest.raises(NotFound):
            await works(operation, run.id, *body)


async def test_a_queued_run_of_someone_who_has_left_does_not_start(works):
    member = await works.person("member")
    await works(update_run_queue, works.project, RunQueueChange(paused=True))
    run = await works.assign(by=member)
    await works(remove_member, works.project, member.person)
    await works(update_run_queue, works.project, RunQueueChange(paused=False))
    assert "may no longer assign" in (await works.until(run, "failed")).reason
    assert works.model.requests == []


async def test_a_follow_up_of_a_private_run_stays_private_with_any_access(works):
    viewer = await works.person("viewer")
    first = await works.finish(outside="read")
    second = await works.finish(continues=first.id, outside="none")
    assert (await works(get_run, second.id, by=viewer)).can == []
    with pytest.raises(NotFound):
        await works(list_events, second.id, by=viewer)


async def test_following_up_someone_elses_run_lends_it_neither_hosts_nor_a_sign_in(works):
    theirs = await works.finish(by=await works.person("member"), hosts=["127.0.0.1:9"])
    settings = (await works(plan_run, works.project, NewRun(continues=theirs.id))).settings
    assert (settings.hosts, settings.sign_in) == ((), False)
