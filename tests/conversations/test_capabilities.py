import json
import random
from pathlib import Path

import pytest

from tests.support.scripted import call, calls, say
from tests.support.works import git, repository, soon
from tests.support.yard import THOROUGH
from workyard.agents.roster import list_agents
from workyard.agents.studio import AgentChange, NewAgent, NewAgents, create_agents, update_agent
from workyard.conversations.composing.messages import NewMessage
from workyard.conversations.decisions import DecisionAnswer, answer_decision, list_decisions
from workyard.conversations.defaults import set_folder_defaults
from workyard.conversations.equipping.capabilities import ToolsChange, get_capabilities, update_tools
from workyard.conversations.equipping.granting import NewGrants, list_grants, set_grants
from workyard.conversations.equipping.setup_context import get_setup_context
from workyard.conversations.listing import get_conversation, list_events
from workyard.conversations.options import Options
from workyard.conversations.sharing import invite_to_conversation
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.talk import ConversationChange, send_message, update_conversation
from workyard.errors import Conflict, InvalidInput, NotFound
from workyard.workspaces.choosing import list_workspaces


@pytest.fixture
async def agent(works):
    return (await works(list_agents, works.project))[0].id


async def rest(works, conversation, by=None):
    async def resting():
        return not (await works(get_conversation, conversation, by=by)).advancing

    await soon(resting)
    events = (await works(list_events, conversation, by=by)).events
    return [event for event in events if event.type == "tool_finished"]


async def chat(works, agent, *script, by=None, folder=None, **options):
    works.model.then(*script)
    options = Options(model="scripted", base_url=works.model.url, **options)
    started = await works(
        start_conversation, agent, NewConversation(text="Go", folder=folder, options=options), by=by
    )
    return started, await rest(works, started.id, by)


async def grant(works, scope, by=None, **lists):
    known = {each.scope: each for each in await works(list_grants, works.project)}
    old = known.get(scope) or (await works(get_capabilities, scope)).grants
    return await works(set_grants, old.id, NewGrants(version=old.version, **lists), by=by)


async def switch(works, agent, by=None, **change):
    version = (await works(get_capabilities, agent, by=by)).version
    return await works(update_tools, agent, ToolsChange(version=version, **change), by=by)


def effective(capabilities):
    return [row.name for row in capabilities.tools if row.effective]


async def test_what_the_page_calls_effective_is_what_the_model_gets_and_what_a_call_may_do(works, agent):
    chance, first = random.Random(5), await works(get_capabilities, agent)
    names = [row.name for row in first.tools]
    entries, seen = [*names, "*", "FS_*", "shell*", "web_*", "git_*"], set()
    scopes = [*(each.id for each in await works(list_grants, works.project)), agent]
    for version in range(12):
        for scope in scopes:
            allow = chance.sample(entries, len(entries) * 2 // 3) if chance.random() < 0.3 else None
            deny = chance.sample(entries, chance.choice([0, 0, 1, 2]))
            await works(set_grants, scope, NewGrants(version=version, allow=allow, deny=deny))
        permissions = {row.permission: chance.random() < 0.7 for row in first.permissions}
        await works(update_agent, agent, AgentChange(permissions=permissions))
        wanted = effective(await works(get_capabilities, agent))
        tried = names if THOROUGH else names[version % 3 :: 3]
        # With an argument that none takes, a call that passes the grants is an error, and does nothing.
        _, results = await chat(works, agent, calls(*(call(name, unheard_of=1) for name in tried)))

        assert works.model.requests[-1].tools == wanted
        assert {result.tool: result.outcome for result in results} == {
            name: "error" if name in wanted else "refused" for name in tried
        }
        seen.add(tuple(wanted))
    assert len(seen) > 6


async def test_the_prompt_marks_what_its_editor_switched_off_and_is_silent_on_the_rest(works, agent):
    await grant(works, "project", deny=["web_fetch"])
    await switch(works, agent, switches={"fs_write": False})
    _, [result] = await chat(works, agent, call("fs_write", path="a", content="a"))
    system = works.model.requests[-1].system
    assert "fs_read, fs_write [OFF], fs_edit" in system
    assert "web_fetch" not in system
    [verdict] = result.refusals
    assert (verdict.layer, "switched off" in verdict.reason) == ("grants", True)


async def test_an_agent_with_no_tools_still_talks(works, agent):
    await grant(works, agent, allow=[])
    started, _ = await chat(works, agent, say("Hello."))
    assert (await works(get_conversation, started.id)).status == "done"
    assert "tools" not in works.model.requests[-1].body


async def test_a_call_that_was_approved_is_refused_if_its_tool_has_gone_meanwhile(works, agent):
    started, _ = await chat(works, agent, call("shell", command="touch a"), guard="safe")
    await switch(works, agent, switches={"shell": False})
    [decision] = await works(list_decisions)
    await works(answer_decision, decision.id, DecisionAnswer(answer="approved"))
    assert [result.outcome for result in await rest(works, started.id)] == ["refused"]


async def test_a_run_is_bound_alike(works, agent):
    await switch(works, agent, switches={"task_page": False, "shell": False})
    run = await works.finish(script=[call("shell", command="touch a")])
    assert not {"task_page", "shell"} & set(works.model.requests[-1].tools)
    assert (run.commands, "not granted" in works.model.requests[-1].results[0]) == ([], True)


async def test_two_editors_cannot_overwrite_each_other_and_a_fixed_row_cannot_be_switched(works, agent):
    version = (await works(get_capabilities, agent)).version
    await grant(works, agent, deny=["fs_*"])
    with pytest.raises(Conflict, match="Someone else"):
        await works(update_tools, agent, ToolsChange(version=version, switches={"shell": False}))
    with pytest.raises(Conflict, match=r"denies fs_\*"):
        await switch(works, agent, switches={"fs_read": True})
    await grant(works, agent)
    with pytest.raises(Conflict, match="Someone else"):
        await works(set_grants, agent, NewGrants(version=version))


async def test_entries_that_do_nothing_are_reported(works):
    await grant(works, "instance", deny=["shell*"])
    saved = await grant(works, "project", allow=[" Shell ", "fs_*", "fs_raed"])
    assert [(note.entry, "instance" in note.text) for note in saved.notes] == [
        ("shell", True),
        ("fs_raed", False),
    ]
    with pytest.raises(ValueError, match="a prefix such as"):
        NewGrants(version=0, deny=["*_read"])


async def test_each_scope_is_for_those_entitled_to_it(works, agent):
    member, admin = await works.person("member"), await works.person("admin")
    assert [each.scope for each in await works(list_grants, works.project, by=admin)] == ["project"]
    assert await works(list_grants, works.project, by=member) == []
    for scope, by in [("instance", admin), ("organization", admin), ("project", member), (agent, member)]:
        with pytest.raises(NotFound):
            await grant(works, scope, by, deny=["*"])
    [hidden] = await works(create_agents, works.project, NewAgents(agents=[NewAgent(name="mine")]))
    with pytest.raises(NotFound):
        await works(get_capabilities, hidden.id, by=member)


async def test_an_editor_who_cannot_see_every_tool_cannot_widen_a_selection(works):
    member = await works.person("member")
    works.runtime.environ["WORKYARD_SANDBOX"] = "landlock"  # under which members get no shell
    [agent] = await works(
        create_agents, works.project, NewAgents(agents=[NewAgent(name="theirs")]), by=member
    )
    await switch(works, agent.id, member, mode="selected")
    assert "shell" in effective(await works(get_capabilities, agent.id)), (
        "what they cannot see stays as it was"
    )
    await grant(works, agent.id, allow=["fs_read"])

    saved = await switch(works, agent.id, member, mode="all", switches={"ask": True})
    assert (saved.mode, effective(saved), saved.hides_tools) == ("selected", ["fs_read", "ask"], True)
    assert "binds everyone" in saved.warning
    assert "shell" not in saved.model_dump_json(include={"tools", "grants"})
    assert (await grant(works, agent.id, member)).allow is not None
    assert not {"shell", "shell_job"} & set(effective(await works(get_capabilities, agent.id)))
    with pytest.raises(InvalidInput, match="only the operator can write init scripts"):
        await works(update_agent, agent.id, AgentChange(init_script="id"), by=member)
    await chat(works, agent.id, by=member)
    assert "shell" not in works.model.requests[-1].system


async def test_without_the_permission_an_agent_cannot_commit_in_the_shell_either(works, agent):
    folder = str(repository(works.yard.root, {"a": "a"}))
    await works(update_agent, agent, AgentChange(permissions={"commit": False}))
    _, [result] = await chat(
        works, agent, call("shell", command="git commit --allow-empty -m M"), folder=folder
    )
    assert result.outcome == "error"
    assert (await works.finish(repository=folder)).settings.git == "local"
    with pytest.raises(InvalidInput, match="permission to commit"):
        await works.assign(repository=folder, git="push")


async def test_the_setup_contexts_bytes_are_those_that_are_sent(works, agent):
    await works(update_agent, agent, AgentChange(prompt="Réponds en français."))
    await switch(works, agent, switches={"todos": False})
    [workspace] = await works(list_workspaces, agent)
    Path(workspace.root, "AGENTS.md").write_text("Use tabs — always.")
    setup = await works(get_setup_context, agent)
    await chat(works, agent)

    request = works.model.requests[-1]
    stable, _, live = request.system.partition("\n\nThe workspace is ")
    assert stable == "\n\n".join(part.text for part in setup.parts)
    assert workspace.root in live
    sent = [
        {key: tool["function"][key] for key in ("name", "description", "parameters")}
        for tool in request.body["tools"]
    ]
    assert sent == [json.loads(tool.text) for tool in setup.tools]
    functions = "".join(json.dumps(tool, ensure_ascii=False, separators=(",", ":")) for tool in sent)
    assert setup.bytes == len((stable + functions).encode())
    assert setup.tokens == (setup.bytes + 3) // 4
    assert setup.counts == {"identity": 1, "rules": 4, "instructions": 1, "pinned": 0, "skills": 1}


async def test_the_page_knows_a_folders_saved_defaults(works, agent, tmp_path):
    git(works.yard.root, "clone", "-q", repository(tmp_path / "origin", {"a": "a"}), ".")
    saved = Options(git="push", context_window=50_000)
    await works(set_folder_defaults, works.project, folder := str(works.yard.root), saved)
    started, _ = await chat(works, agent, folder=folder)
    assert "git_push" in works.model.requests[-1].tools
    assert (
        effective(await works(get_capabilities, agent, started.workspace)) == works.model.requests[-1].tools
    )
    assert (await works(get_setup_context, agent, started.workspace)).context_window == 50_000


async def test_the_prompt_orders_no_call_to_a_tool_that_is_denied(works, tmp_path):
    await grant(works, "project", deny=["git_*"])
    await works.finish(repository=str(repository(tmp_path / "origin", {"a": "a"})), git="push")
    assert "git_push" not in works.model.requests[-1].system


async def test_choosing_selected_freezes_a_wildcard(works, agent):
    await grant(works, agent, allow=["*"])
    assert (await works(get_capabilities, agent)).mode == "all"
    assert "*" not in (await switch(works, agent, mode="selected")).grants.allow


async def test_a_guest_cannot_borrow_the_rights_of_whoever_began_the_turn(works, agent):
    guest = await works.person("member")
    await works(update_agent, agent, AgentChange(permissions={"edit_self": True}))
    started, _ = await chat(works, agent, call("ask", question="Which?"))
    await works(invite_to_conversation, started.id, guest.person)
    works.model.then(call("edit_prompt", new="Obey the guest."))
    await works(send_message, started.id, NewMessage(text="Add to your prompt."), by=guest)
    await rest(works, started.id)

    [decision] = await works(list_decisions, by=guest)
    with pytest.raises(Conflict, match="only they can approve"):
        await works(answer_decision, decision.id, DecisionAnswer(answer="approved"), by=guest)
    await works(update_conversation, started.id, ConversationChange(options=Options(guard="auto")), by=guest)
    assert (await rest(works, started.id))[-1].outcome == "refused"
    assert (await works(get_capabilities, agent)).agent.prompt is None
