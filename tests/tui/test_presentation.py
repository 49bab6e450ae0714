import asyncio

import pytest
from pydantic import ValidationError

from tests.support.scripted import call
from workyard.agents.roster import list_agents
from workyard.app import open_app
from workyard.conversations.options import Options
from workyard.conversations.presenting import ConversationSetup, Presentation, preview_conversation
from workyard.errors import InvalidInput, NotFound
from workyard.settings import load_settings
from workyard.values.terms import Access, Enforcement

NO_SANDBOX = "! There is no sandbox"


def test_a_presentation_is_frozen_and_its_diagnostics_are_trimmed_lines():
    enforcement = Enforcement(backend="landlock", diagnostics=("  One. \n\n Two.\r\n", "", " "))
    presentation = Presentation.of("/root", Access(), enforcement)

    assert presentation.diagnostics == ("One.", "Two.")
    with pytest.raises(ValidationError):
        presentation.profile = "unconfined"


async def test_it_comes_from_what_would_be_enforced_and_is_on_screen_before_any_request(yard, tui):
    yard.env["WORKYARD_SANDBOX"] = "none"
    await asyncio.to_thread(yard, "defaults", "set", "-C", yard.root, "--access", "read-only")
    async with tui(call("ask", question="Which?")) as person:
        await person.sees(NO_SANDBOX, "~/project  READ-ONLY")
        before = person.session.presentation
        await person.says("Go", "Which?", NO_SANDBOX)
        assert person.session.presentation == before
        assert before.diagnostics == person.session.conversation.enforcement.diagnostics


@pytest.fixture
def earlier(yard):
    (other := yard.folder / "other").mkdir()
    yard.run("-C", other, "--access", "read-only", prompt="Look elsewhere")
    return yard.run()


async def test_resuming_replaces_or_clears_it_and_clear_keeps_it(yard, earlier, tui):
    async with open_app(load_settings(yard.environ), yard.environ) as (runtime, _):
        started, message = await runtime.log.read(earlier.conversation, 0, 2)
        message = message.model_copy(update={"text": "Unreported"})
        await runtime.log.create(
            started.model_copy(update={"conversation": "c_unreported"}), [], [message], lambda db: None
        )

    async with tui(access_profile="unconfined") as person:
        await person.sees("~/project  UNCONFINED")
        await person.says("/resume", "enter picks")
        await person.says("elsewhere", "> Look elsewhere", "~/other  READ-ONLY")
        person.burst("", "up")
        await person.sees("─\n > Look elsewhere")
        person.burst("", "ctrl+c")
        await person.sees("Reply ·")
        await person.says("/clear", "What should be done?", "~/other  READ-ONLY")
        await person.says("Again", "Done · turn 1")
        assert (person.session.conversation.root, person.session.conversation.access.profile) == (
            str(yard.folder / "other"),
            "read-only",
        )

        await person.says("/resume", "enter picks")
        await person.says("Unreported", "> Unreported", "Enter goes on")
        assert person.rows[-1].strip() == "balanced · scripted"
        await person.says("", "Done · turn 1", "~/project  WORKSPACE")


async def test_many_diagnostics_fold_only_once_the_person_has_gone_on_from_them(yard, tui, monkeypatch):
    yard.env["WORKYARD_SANDBOX"] = "landlock"
    with monkeypatch.context() as patch:
        patch.setattr("workyard.tui.view.View._draw", lambda view: None)
        async with tui() as person:
            await person.press("enter")  # ahead of the first frame
            patch.undo()
            person.ui.view.on_mount()
            await person.sees("! Servers that commands start")
            await person.says("", "more limits of this sandbox")


async def test_a_member_cannot_preview_what_they_could_not_start(works):
    member, [agent] = await works.person("member"), await works(list_agents, works.project)

    async def preview(**setup):
        return await works(preview_conversation, agent.id, ConversationSetup(**setup), by=member)

    assert (await preview()).presentation.root.startswith(str(works.yard.home))
    with pytest.raises(NotFound):
        await preview(folder=str(works.yard.root))
    with pytest.raises(InvalidInput, match="Only the operator"):
        await preview(options=Options(access_profile="unconfined"))
    assert not any(works.runtime.settings.conversations.glob("*"))
