"""What an agent does with workflows, in real chats with a scripted model."""

import json
import re
from datetime import UTC, datetime

import pytest

from tests.runs.test_agent_tools import Chat, make
from tests.support.scripted import call
from tests.support.works import ENDED
from workyard.agents.roster import list_agents
from workyard.conversations.options import Options
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.display.blocks import decision_block
from workyard.events import DecisionRequested, ToolFinished
from workyard.runs.evidence import get_run
from workyard.workflows.keeping import create_workflow, delete_workflow, update_workflow
from workyard.workflows.listing import get_workflow, list_workflows
from workyard.workflows.proposing import NewWorkflow, WorkflowChange

DAILY = {"kind": "cron", "expression": "0 9 * * *", "zone": "Asia/Tokyo"}
REMOTE = "https://git.example/team/app.git"


@pytest.fixture(autouse=True)
def same_next_fires(monkeypatch):
    """Or a workflow would differ from itself once its time of day had passed."""
    began = datetime.now(UTC)
    monkeypatch.setattr("workyard.workflows.records.now", lambda: began)


def workflow(action, name="Digest", **arguments):
    return call("workflow", action=action, name=name, **arguments)


def create(name="Digest", **arguments):
    return workflow("create", name, **{"instructions": "Sum up.", "cron": "0 9 * * *"} | arguments)


async def chat(works, *script, by=None, zone="Europe/Paris", agent=None, **options):
    works.model.then(*script)
    agent = agent or (await works(list_agents, works.project))[0]
    chosen = Options(**{"guard": "auto", "model": "scripted", "base_url": works.model.url} | options)
    new = NewConversation(text="Go", options=chosen, zone=zone)
    return Chat(works, (await works(start_conversation, agent.id, new, by=by)).id)


async def saved(works, name="Digest", by=None, **fields):
    new = NewWorkflow(**{"name": name, "instructions": "Sum up.", "trigger": DAILY} | fields)
    return await works(create_workflow, works.project, new, by=by)


async def all_of(works):
    return await works(list_workflows, works.project)


async def check(talk, *expected):
    """Each is an outcome and some of its text."""
    results = await talk.results()
    for (outcome, text), (wanted, words) in zip(results, expected, strict=True):
        assert (outcome, words in text) == (wanted, True), text


async def test_one_approval_creates_just_what_was_shown_though_its_start_moves(works):
    talk = await chat(works, create(colour="teal", cron="", every_minutes=90), guard="balanced")
    shown = (await talk.asked()).subject
    assert await all_of(works) == []
    await talk.approve()
    await check(talk, ("ok", "Created “Digest” (active)."))
    [made], facts = await all_of(works), {fact.label: fact.text for fact in shown.facts}
    assert len(await talk.events(DecisionRequested)) == 1
    assert made.schedule == facts["Schedule"] == "Every 90 minutes"
    assert (made.instructions, made.colour, made.settings.git) == (facts["Instructions"], "teal", "commit")


async def test_a_change_shows_before_and_after_and_keeps_the_zone(works):
    old = await saved(works, activate=True)
    talk = await chat(works, workflow("change", "digest", cron="30 7 * * *"), guard="balanced")
    asked = await talk.asked()
    assert re.search(
        r"Schedule +- Every day at 09:00 \(Tokyo time\)\n +\+ Every day at 07:30 \(Tokyo time\)",
        decision_block(asked.subject, asked.verdict).plain,
    )
    assert [fact.label for fact in asked.subject.workflow.was] == ["Schedule"]
    assert await all_of(works) == [old]
    await talk.approve()
    await check(talk, ("ok", "(active). Every day at 07:30 (Tokyo time)."))


@pytest.mark.parametrize(
    ("asking", "meanwhile"),
    [
        (workflow("change", instructions="Mine."), {"instructions": "Theirs."}),
        (workflow("change", active=True), {"name": "Other"}),
        (workflow("run"), {"instructions": "Theirs."}),
    ],
)
async def test_one_that_changed_while_it_waited_is_a_conflict(works, asking, meanwhile):
    old = await saved(works)
    talk = await chat(works, asking, guard="balanced")
    await talk.asked()
    theirs = await works(update_workflow, old.id, WorkflowChange(**meanwhile))
    await talk.approve()
    await check(talk, ("error", "was changed while this waited"))
    assert await all_of(works) == [theirs]


async def test_an_approval_does_not_pass_to_another_of_the_same_name(works):
    old = await saved(works)
    talk = await chat(works, workflow("change", active=True), guard="balanced")
    await talk.asked()
    await works(delete_workflow, old.id)
    other = await saved(works)
    await talk.approve()
    await check(talk, ("error", "no such workflow"))
    assert await all_of(works) == [other]


async def test_a_member_gets_a_draft_and_is_told_what_did_not_happen(works):
    member = await works.person("member")
    await saved(works, "Theirs", activate=True)
    script = [create(), workflow("change", active=True)]
    script += [workflow("change", "Theirs", **wish) for wish in ({"instructions": "x"}, {"active": False})]
    await check(
        talk := await chat(works, *script, workflow("run", "Theirs"), by=member),
        ("ok", "Created “Digest” (draft). Every day at 09:00 (Paris time).\nNot activated. A member"),
        ("error", "Not activated. A member"),
        ("error", "may change"),
        ("error", "may pause"),
        ("error", "may run"),
    )
    report = (await talk.events(ToolFinished))[0].details
    assert report.left_out.startswith("Not activated.")
    assert "can" not in report.model_dump()["workflows"][0]
    assert [(each.state, each.version) for each in await all_of(works)] == [("draft", 1), ("active", 1)]


async def test_it_hands_on_no_more_than_its_chat_has(works):
    await saved(works, "Free", mode="unattended", network="any", activate=True)
    await make(works, "maker", permissions={"create_agents": True})
    script = [create(), create("Other", agent="maker"), create("Local", repository=str(works.yard.root))]
    script += [workflow("change", "Free", instructions="Mine."), workflow("run", "Free")]
    script += [workflow("change", "Free", active=False), workflow("change", "Free", active=True)]
    lacks = (
        "error",
        "this chat lacks: Access profile “Workspace”, Network “Any”, Git level “Commit”, surface_",
    )
    await check(
        await chat(works, *script, access_profile="read-only", network="none", packages={"surfaces": False}),
        *[("ok", "(active)"), ("error", "“Create agents”"), ("error", "")],
        *[lacks, lacks, ("ok", "(paused)"), lacks],
    )
    made, free = await all_of(works)
    assert (made.settings.access_profile, made.settings.network, made.settings.git) == (
        "read-only",
        "none",
        "local",
    )
    assert "surface_open" in made.tools_off
    assert (free.instructions, free.latest) == ("Sum up.", None)


async def test_a_repository_needs_the_network_and_is_left_for_a_person_to_activate(works):
    script = [create(repository=REMOTE), workflow("run"), workflow("change", active=True)]
    script += [create("Other", repository="https://unlisted.example/secret.git")]
    await check(
        await chat(works, *script, hosts=["git.example"]),
        ("ok", "Not activated. Its runs would use a Git sign-in"),
        ("error", "Git sign-in"),
        ("error", "Git sign-in"),
        ("refused", "not on the network list"),
    )
    assert [(each.state, each.latest) for each in await all_of(works)] == [("draft", None)]


async def test_times_are_the_persons_and_every_answer_says_what_time_it_is(works):
    def once(name, at, **more):
        return create(name, cron="", at=at, **more)

    script = [once("A", "2099-07-01 09:00"), once("B", "2099-07-01T09:00Z")]
    script += [workflow("change", "A", zone="asia/tokyo"), once("C", "2001-01-01 09:00"), once("C", "soon")]
    script += [once("C", "0001-01-01"), create("C", zone="Pariss"), create("C", cron="61 * * * *")]
    script += [create("C", at="2099-01-01"), create("C", cron=""), create("C", instructions=" ")]
    script += [create("a"), workflow("change", "A"), workflow("read", "Ab"), workflow("run", "")]
    causes = ["has passed", "no date and time", "no valid workflow (at", "Europe/Paris?", "is no minute"]
    causes += ["one schedule", "needs a schedule", "(instructions", "already has", "change nothing"]
    causes += ["Did you mean", "`name`"]
    await check(
        talk := await chat(works, *script),
        *[("ok", "09:00 (Paris time)"), ("ok", "11:00 (Paris time)"), ("ok", "09:00 (Tokyo time)")],
        *[("error", cause) for cause in causes],
    )
    for _, text in await talk.results():
        assert re.search(r"\n\[It is now \w+ \d{4}-\d\d-\d\d \d\d:\d\d in Europe/Paris\.\]$", text)
    assert (await all_of(works))[0].trigger.at == datetime(2099, 7, 1, tzinfo=UTC)
    await check(await chat(works, create(), zone="Etc/Unknown"), ("ok", "09:00 (UTC)"))


async def test_reading_asks_nobody_and_a_run_has_no_such_tool(works):
    made = await saved(works)
    talk = await chat(works, workflow("run"))
    await check(talk, ("ok", "Queued as run"))
    run = await works(get_run, (await talk.events(ToolFinished))[0].details.run)
    await works.until(run, *ENDED)
    assert (await works(get_workflow, made.id)).latest.run == run.id
    assert ["workflow" in request.tools for request in works.model.requests].count(False) == 1
    [offered] = [each for each in works.model.requests[0].body["tools"] if "every_minutes" in str(each)]
    assert len(json.dumps(offered, separators=(",", ":"))) < 1_250

    talk = await chat(works, workflow("list", ""), workflow("read"), guard="safe")
    await check(
        talk, ("ok", "- Digest (draft). Every day at 09:00 (Tokyo time)."), ("ok", f"done ({run.id})")
    )


def test_the_command_line_tells_its_zone_and_prints_the_proposal(yard, monkeypatch):
    monkeypatch.setattr("workyard.client.zone.get_localzone_name", lambda: "America/New_York")
    asked = yard.run(script=[create()])
    assert asked.code == 3
    assert re.search(r"Schedule +Every day at 09:00 \(New York time\)", yard("decisions").out)
    yard("approve", asked.decision["decision"])
    told = yard("resume", asked.conversation).out
    assert "✓ Create the workflow Digest\n  Created “Digest” (active)." in told
    assert "It is now" not in told
