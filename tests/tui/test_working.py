import asyncio

import pytest
from textual import events
from textual.worker import WorkerFailed

from tests.support.scripted import call, hang, say
from tests.support.yard import is_running
from workyard.tui.session import Session

HOSTILE = "[bold]x[/] [@click=app.quit]q[/] \x1b[2J\x1b]0;t\x07 \u202e"
AS_TEXT = r"[bold]x[/] [@click=app.quit]q[/] \x1b[2J\x1b]0;t\x07 \u202e"


async def test_a_turn_streams_folds_its_reads_shows_its_diff_and_can_be_undone(yard, tui):
    (yard.root / "cart.py").write_text("price = 1\n")
    script = [
        call("fs_read", path="cart.py") + call("fs_grep", pattern="price"),
        call("todos", steps=[{"text": "Raise it", "status": "in_progress"}, {"text": "Check"}]),
        call("fs_edit", path="cart.py", old="1", new="2"),
        say("It is **raised**, ", "and") + hang() + say(" checked."),
    ]
    async with tui(*script, size=(80, 30)) as person:
        await person.sees("~/project  WORKSPACE", "balanced · scripted")
        person.burst("Raise @cax", "backspace", "tab")
        await person.sees("> Raise @cart.py")
        await person.says("now", "> Raise @cart.py now", "It is raised, and", "Plan 0/2  Raise it")
        await person.sees("Explored: read cart.py, searched price", "-price = 1", "+price = 2", "[ ] Check")
        yard.model.release()
        await person.sees("and checked.", "Done · turn 1", "% context")

        person.burst("", "ctrl+o")
        await person.sees("✓ read cart.py", "✓ searched price", "tokens in", but_not=["Explored"])
        person.burst("/dif")
        await person.sees("Show each change")
        await person.says("", "Changes, oldest first", "+price = 2")
        person.burst("", "escape")
        await person.sees("Reply ·")
        await person.says("/undo", "Undoing the file changes of turn 1", "+price = 1")
        assert (yard.root / "cart.py").read_text() == "price = 2\n"
        person.burst("y")
        await person.sees("Undid the file changes of turn 1", but_not=["/undo takes back these"])
    assert (yard.root / "cart.py").read_text() == "price = 1\n"


async def test_messages_queue_during_a_turn_and_wait_after_a_stop(yard, tui):
    async with tui(say("Hm") + hang(), say("First answer"), say("Second answer")) as person:
        await person.says("Go", "Hm")
        person.burst("one", "ctrl+j")
        await person.says("and more", "Queued    one and more")
        await person.says("tow", "Queued    tow")
        person.burst("", "up")
        await person.sees("> tow", but_not=["Queued    tow"])
        await person.press("backspace")
        await person.sees("> to\n")
        person.burst("", "backspace")
        await person.says("wo", "Queued    two")

        await person.says("/queue", "enter picks")
        await person.says("two", "Move to the front")
        await person.says("front", "Queued    two\n Queued    one")
        person.burst("", "escape")
        await person.sees("Stopped", "The queue is held")
        assert len(yard.model.requests) == 1
        await person.says("", "Done · turn 3")
        told = [
            block if isinstance(block, str) else block.plain
            for block in person.session.opened.story.sheet.blocks
        ]
    said = [text.strip() for text in told if "> " in text or "answer" in text]
    assert said == ["> Go", "> two", "First answer", "> one\n> and more", "Second answer"]


async def test_commands_change_the_model_effort_and_guard_and_mistakes_lose_nothing(yard, tui):
    (skill := yard.root / ".agents/skills/tidy").mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: tidy\ndescription: Tidies [b]up[/b]\n---\nSweep first.\n")
    async with tui() as person:
        await person.says("/guard auto", "auto · scripted")
        await person.says("/guard reckless", "The guard is one of: safe, balanced, auto.")
        await person.says("/access unconfined", "There is no /access", "> /access unconfined")
        await person.press("ctrl+c")
        person.burst("/tid")
        await person.sees("/tidy  Tidies [b]up[/b]")
        await person.press("enter")
        await person.says("it", "Done · turn 1")
        assert "Sweep first." in yard.model.requests[0].text

        await person.says("/effort", "Slowest")
        person.burst("", "down", "down", "down", "down")
        await person.says("", "auto · scripted · high effort")
        await person.says("/model other", "auto · other · high effort")
        await person.says("/goal Ship it", "Goal: Ship it")
        await person.says("/status", "Ship it", "network listed")
        person.burst("", "escape")
        await person.sees("Reply ·")
        await person.press("question_mark")
        await person.sees("Keys and commands", "ctrl+s")
        person.burst("", "escape")
        await person.sees("Reply ·")
        original = person.session.conversation
        await person.says("/fork", "You are now in a fork")
        assert (original.guard, original.model.effort) == ("auto", "high")
        assert person.session.conversation.id != original.id


async def test_files_go_with_the_message_that_holds_their_marks_and_an_export_overwrites_nothing(yard, tui):
    for name in ("notes.txt", "unwanted.txt", "a shot.png"):
        (yard.folder / name).write_text(name)
    async with tui() as person:
        await person.says("/attach gone.txt", "There is no file")
        await person.says("/attach ../unwanted.txt", "> [unwanted.txt]")
        person.burst("", "ctrl+c")
        await person.sees("> What should be done?")
        await person.says("/attach ../notes.txt", "> [notes.txt]")
        person.ui.post_message(events.Paste(f"'{yard.folder}/a shot.png' "))
        await person.sees("> [notes.txt] [a shot.png]")
        await person.says("Look", "Attached: notes.txt, a shot.png", "Done · turn 1")
        await person.says("/export chat.md", "Saved as")
        await person.says("/export chat.md", "Give another name")
    assert "unwanted" not in yard.model.requests[0].text
    assert "Look" in (yard.root / "chat.md").read_text()


async def test_escapes_markup_and_overrides_stay_text_wherever_they_come_from(yard, tui):
    (yard.root / "a\x1b[2J[red].txt").write_text("")
    script = [
        call("fs_write", path="f", content=HOSTILE) + call("shell", command="cat f"),
        say(f"Reply {HOSTILE} &#x202E; <http://x/%1B>"),
    ]
    async with tui(*script, size=(120, 30)) as person:
        person.burst("@red")
        await person.sees(r"a\x1b[2J[red].txt")
        await person.press("ctrl+c")
        person.ui.post_message(events.Paste(f"Paste {HOSTILE}\r\nmore"))
        await person.sees(f"> Paste {AS_TEXT}\n   more")
        await person.says("", f"+{AS_TEXT}", f"   {AS_TEXT}", f"Reply {AS_TEXT} \\u202e http://x/\\x1b")
        assert not {"\x1b", "\x07", "\u202e"} & set(person.screen)
        person.burst("", "ctrl+r")
        await person.sees("Conversations", "Paste [bold]x[/]")


async def test_a_delegate_asks_through_its_parent_and_its_transcript_can_be_read(yard, tui):
    script = [
        call("delegate", task="Make a mark"),
        call("shell", command="touch mark"),
        say("Marked"),
        say("All"),
    ]
    async with tui(*script, guard="safe") as person:
        await person.says("Go", "From the delegate “Make a mark”", "touch mark", "y allow")
        person.burst("y")
        await person.sees("Done · turn 1", "/undo takes")
        await person.says("/delegates", "Make a mark", "enter picks")
        person.burst("", "enter")
        await person.sees("Marked", "Files", "Read only · esc goes back", but_not=["/undo"])
        person.burst("", "escape")
        await person.sees("> Go", "Reply ·")
    assert (yard.root / "mark").exists()


async def test_quitting_with_no_server_asks_and_then_stops_the_work(yard, tui):
    marker = f"sleep 600 {yard.folder.name}"
    async with tui(call("shell", command=f"sh -c 'sleep 600; :' {marker}")) as person:
        await person.says("Go", "$ sh -c")
        conversation = person.session.conversation.id
        await person.says("/clear", "The last conversation goes on")
        await person.says("/quit", "Stop it and quit?")
        person.burst("y")
        await person.until(lambda: person.ui.return_code is not None)
    assert not is_running(marker)
    assert (await asyncio.to_thread(yard.log, conversation)).ending["outcome"] == "stopped"


async def test_a_crash_prints_no_variables(yard, tui, capfd):
    async def fail():
        secret = yard.folder.name[::-1]
        raise RuntimeError(f"A fault with {len(secret)} letters in hand")

    async def crash():
        async with tui() as person:
            person.ui.act(fail)
            await person.until(lambda: person.ui.return_code)

    with pytest.raises(WorkerFailed):
        await crash()
    printed = "".join(capfd.readouterr())
    assert "A fault" in printed
    assert yard.folder.name[::-1] not in printed


@pytest.fixture
def held_up(monkeypatch):
    """Each message stays on its way until this is set."""
    arrives, send = asyncio.Event(), Session.send

    async def slowly(*arguments):
        await arrives.wait()
        await send(*arguments)

    monkeypatch.setattr(Session, "send", slowly)
    return arrives


async def test_stopping_and_quitting_wait_for_a_message_that_is_on_its_way(tui, held_up):
    async def overtakes(text, key):
        held_up.clear()
        person.burst(text, "enter")
        await person.until(person.ui.sending.locked)
        await person.press(key)
        held_up.set()

    held_up.set()
    async with tui(say("One"), hang(), hang()) as person:
        await person.says("First", "Done · turn 1")
        await overtakes("Second", "escape")
        await person.until(lambda: person.session.conversation.status == "stopped")
        await person.says("/clear", "What should be done?")
        await overtakes("Third", "ctrl+d")
        await person.sees("Stop it and quit?")


async def test_ctrl_z_takes_back_a_paste_of_several_lines(tui):
    async with tui() as person:
        for lines in (3, 30):
            person.ui.post_message(events.Paste("pasted\n" * lines))
            await person.sees("pasted")
            person.burst("", "ctrl+z")
            await person.sees("What should be done?", but_not=["pasted"])
