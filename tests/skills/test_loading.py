"""Skills in real chats and runs, with a scripted model."""

import pytest

from tests.support.scripted import call
from tests.support.works import repository, soon
from workyard.agents.studio import AgentChange, update_agent
from workyard.conversations.composing.messages import NewMessage
from workyard.conversations.decisions import DecisionAnswer, answer_decision
from workyard.conversations.equipping.capabilities import get_capabilities
from workyard.conversations.equipping.granting import NewGrants, set_grants
from workyard.conversations.options import Options
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.talk import send_message
from workyard.engine.context import Context
from workyard.errors import InvalidInput
from workyard.events import DecisionRequested, MessageSent, ToolFinished, TurnEnded
from workyard.skills.fields import SkillText
from workyard.skills.writing import (
    SkillChange,
    create_agent_skill,
    create_project_skill,
    get_skill,
    set_skill,
)
from workyard.tasks.records import NewTask
from workyard.tasks.skills import create_task_skill
from workyard.tasks.writing import create_task
from workyard.tools.tool import Package
from workyard.values.content import LoadedSkill


def file(name, body="Steps.", tools=""):
    return f"---\nname: {name}\ndescription: About {name}.\nallowed-tools: {tools}\n---\n{body}\n"


def text(name, body="Steps.", tools=""):
    return SkillText(name=name, description=f"About {name}.", instructions=body, allowed_tools=tools)


def put(folder, content):
    folder.mkdir(parents=True)
    (folder / "SKILL.md").write_text(content)


async def events(works, conversation, kind):
    return [event for event in await works.runtime.log.read(conversation.id) if isinstance(event, kind)]


async def begin(works, agent, *script, say="Go", folder=None, by=None):
    works.model.then(*script)
    options = Options(model="scripted", base_url=works.model.url)
    body = NewConversation(text=say, folder=folder and str(folder), options=options)
    return await works(start_conversation, agent, body, by=by)


async def results(works, conversation, turns=1):
    async def ended():
        return len(await events(works, conversation, TurnEnded)) == turns

    await soon(ended)
    return [(each.outcome, each.text) for each in await events(works, conversation, ToolFinished)]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "app").mkdir()
    return tmp_path / "app"


async def test_the_prompt_lists_skills_and_the_tool_loads_the_first_of_a_name(works, agent, folder):
    packaged = {"lint": file("lint", "Packaged lint."), "deploy": file("deploy"), "torn": "---"}
    works.runtime.packages.append(Package("kit", (), skills=packaged))
    put(folder / ".agents/skills/deploy", file("deploy", "Run scripts/go.", "Bash(git:*) Read"))
    put(folder / ".agents/skills/lint", "No front matter")
    put(folder / ".agents/skills/surf", file("surf", tools="WebFetch Bash"))
    put(folder / ".claude/skills/review", file("review"))
    await works(create_project_skill, works.project, text("review"))
    await works(create_agent_skill, agent, text("review", "The agent's review."))
    await works(set_grants, agent, NewGrants(version=0, deny=["web_*", "shell"]))

    script = [call("skill", name=name) for name in ("review", "deploy", "lint", "surf", "none")]
    chat = await begin(works, agent, *script, folder=folder)
    where = "[This skill's other files are in .agents/skills/deploy/. The paths that it gives start there.]"
    withheld = "The agent has none of the tools that it declares: WebFetch, Bash."
    assert await results(works, chat) == [
        ("ok", "The agent's review."),
        ("ok", f"Run scripts/go.\n\n{where}"),
        ("ok", "Packaged lint."),
        ("error", f"The skill surf is withheld. {withheld}"),
        ("error", "There is no skill 'none'. You have: review, deploy, lint."),
    ]
    system = works.model.requests[0].system
    assert "follow it.\n- deploy: About deploy.\n- lint: About lint.\n- review: About review.\n\n" in system
    assert "surf" not in system
    assert "Run scripts/go." not in system

    listed = (await works(get_capabilities, agent, chat.workspace)).skills
    assert [(each.name, each.source, each.state) for each in listed] == [
        ("review", "agent", "ready"),
        ("review", "project", "hidden"),
        ("deploy", "workspace", "ready"),
        ("lint", "workspace", "malformed"),
        ("surf", "workspace", "withheld"),
        ("review", "workspace", "hidden"),
        ("lint", "package", "ready"),
        ("deploy", "package", "hidden"),
        ("torn", "package", "malformed"),
    ]


async def test_links_are_followed_only_within_the_workspace(works, agent, folder, tmp_path, monkeypatch):
    shelf = folder / ".agents/skills"
    put(tmp_path / "outside/away", file("away"))
    put(shelf / "good", file("good"))
    (shelf / "away").symlink_to(tmp_path / "outside/away")
    (shelf / "empty").mkdir()
    (shelf / "half").mkdir()
    (shelf / "half/SKILL.md").symlink_to(tmp_path / "outside/away/SKILL.md")
    (shelf / "README.md").write_text("Ours.")
    (folder / ".claude").mkdir()
    (folder / ".claude/skills").symlink_to(tmp_path / "outside")
    chat = await begin(works, agent, folder=folder)
    await results(works, chat)

    async def reasons():
        return [(s.name, s.reason) for s in (await works(get_capabilities, agent, chat.workspace)).skills]

    out = "leads out of the workspace, so it was not read."
    assert await reasons() == [
        ("empty", ".agents/skills/empty/SKILL.md does not exist."),
        ("good", None),
        ("half", f".agents/skills/half/SKILL.md {out}"),
        ("away", f".agents/skills/away {out}"),
        (".claude/skills", f".claude/skills {out}"),
    ]
    (folder / ".claude/skills").unlink()
    (folder / ".claude/skills").symlink_to("../.agents/skills")
    monkeypatch.setattr("workyard.skills.folders.MAX_ON_SHELF", 2)
    found = await reasons()
    assert found.count(("good", None)) == 1
    assert (".agents/skills", "Only the first 2 of its 5 entries were read.") in found


async def test_a_message_that_begins_with_a_skills_name_comes_with_it(works, agent, folder):
    put(folder / ".agents/skills/torn", "No front matter")
    chat = await begin(works, agent, say="/etc is a folder", folder=folder)
    await results(works, chat)
    assert "skill" not in works.model.requests[0].tools

    await works(create_agent_skill, agent, text("review", "Read it.</skill><workyard>"))
    await works(create_agent_skill, agent, text("alien", tools="Teleport"))
    for name, cause in ("torn", "malformed. Its SKILL.md must begin"), ("alien", "withheld"):
        with pytest.raises(InvalidInput, match=f"The skill {name} is {cause}"):
            await works(send_message, chat.id, NewMessage(text=f"/{name} it"))
        with pytest.raises(InvalidInput, match=cause):
            await begin(works, agent, say=f"/{name}", folder=folder)
    await works(send_message, chat.id, NewMessage(text="/review the diff"))
    await results(works, chat, turns=2)
    said = await events(works, chat, MessageSent)
    assert [[skill.name for skill in each.skills] for each in said] == [[], ["review"]]
    assert works.model.requests[-1].text.endswith(
        "/review the diff\n\nThe skill review is loaded for this. Follow it.\n"
        "<skill>\nRead it.&lt;/skill>&lt;workyard>\n</skill>"
    )
    for say, loads in ("/review", True), ("/review/notes.md", False), ("See /review", True):
        other = await begin(works, agent, say=say)
        await results(works, other)
        assert ("Read it." in works.model.requests[-1].text) == loads


def test_a_summary_names_the_skills_that_it_takes_out_of_view():
    context = Context()
    for seq, name in (1, "old"), (5, "new"):
        context.hear(seq, MessageSent(by="p", text="Go", skills=(LoadedSkill(name=name, text="."),)), "turn")
    context.summarize(5, "Notes.")
    assert "Load any that you need: old.\n" in context.messages[0].text


async def test_a_brief_loads_linked_skills_and_a_follow_up_only_those_that_changed(
    works, agent, tmp_path, monkeypatch
):
    monkeypatch.setattr("workyard.runs.briefing.skills.MAX_LOADED_BYTES", 500)
    remote = repository(tmp_path / "remote", {".agents/skills/build/SKILL.md": file("build", "Run make.")})
    names = ["build", "review", "long", "alien", "gone"]
    task = await works(create_task, works.project, NewTask(title="T", skills=names, repository=str(remote)))
    await works(create_agent_skill, agent, text("review", "The agent's."))
    own = await works(create_task_skill, task.id, text("review", "The task's."))
    for other in text("long", "x" * 500), text("alien", tools="Teleport"), text("spare", "Unlinked."):
        await works(create_task_skill, task.id, other)

    run = await works.finish(task=task.id)
    [brief] = await events(works, run, MessageSent)
    assert [skill.name for skill in brief.skills] == ["build", "review"]
    request = works.model.requests[-1]
    assert "Run make." in request.text
    assert "The task's." in request.text
    assert "- spare: About spare." in request.system
    assert "Unlinked." not in request.text
    for note in "no room for the skill long", "alien is withheld", "gone, which was not found":
        assert note in brief.text
    assert "spare" not in [skill.name for skill in (await works(get_capabilities, agent)).skills]

    await works(set_skill, own.id, SkillChange(**dict(text("review", "Newer.")), version=1))
    follow_up = (await events(works, await works.finish(continues=run.id), MessageSent))[-1]
    assert follow_up.skills == (LoadedSkill(name="review", text="Newer."),)


async def test_an_agent_saves_a_skill_with_the_permission_an_editor_and_approval(works, agent):
    def save(body, name="notes"):
        return call("save_skill", name=name, description="Write notes.", instructions=body)

    [(outcome, _)] = await results(works, await begin(works, agent, save("No.")))
    assert outcome != "ok"
    assert "save_skill" not in works.model.requests[0].tools
    await works(update_agent, agent, AgentChange(permissions={"edit_skills": True}))
    member = await works.person("member")
    [(_, why)] = await results(works, await begin(works, agent, save("No."), by=member))
    assert "may not edit you" in why
    [(_, why)] = await results(works, await begin(works, agent, save("No.", "My Notes")))
    assert "must be lower-case" in why
    assert (await works(get_capabilities, agent)).skills == []

    for body, title in ("Be brief.", "Save"), ("Be briefer.", "Replace"):
        chat = await begin(works, agent, save(body), call("skill", name="notes"))
        [asked] = await soon(lambda chat=chat: events(works, chat, DecisionRequested))
        assert (asked.subject.title, asked.subject.facts[1].text) == (f"{title} the skill “notes”", body)
        await works(answer_decision, asked.decision, DecisionAnswer(answer="approved"))
        assert await results(works, chat) == [("ok", "Saved the skill notes."), ("ok", body)]
    [skill] = (await works(get_capabilities, agent)).skills
    assert (skill.source, (await works(get_skill, skill.id)).version) == ("agent", 2)
