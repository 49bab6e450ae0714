import asyncio
import time
from types import SimpleNamespace

from tests.support.scripted import call

LONG = "\n".join([*(f"true {number}" for number in range(45)), "touch made"])


async def test_a_long_request_takes_no_answer_until_all_of_it_has_been_on_screen(yard, tui):
    script = [call("shell", command=LONG), call("shell", command="touch b"), call("shell", command="touch c")]
    async with tui(*script, guard="safe") as person:
        await person.says("Go", "true 0", "to read before you answer · ↓")
        person.burst("y", "down")
        await person.sees(but_not=["Run this command"])
        person.burst(" ")
        await person.sees("true 20", "to read before", but_not=["touch made"])
        person.burst("a", "pagedown")
        await person.sees("touch made", "y allow")
        assert "decision_answered" not in [event.type for event in person.session.opened.events]

        person.burst("y")
        await person.sees("touch b", "Always would allow", "a always")
        person.burst("n")
        await person.sees("touch c", "a always")
        person.burst("a")
        await person.sees("Done · turn 1", "Always allowing the command `touch", but_not=["Approved"])
        answers = [
            event.answer for event in person.session.opened.events if event.type == "decision_answered"
        ]
    assert answers == ["approved", "denied", "always"]
    assert sorted(path.name for path in yard.root.iterdir()) == ["c", "made"]


async def test_keys_typed_ahead_never_approve_and_words_reach_the_message_whole(yard, tui, monkeypatch):
    def pause(seconds):
        monkeypatch.setattr("workyard.tui.request.PAUSE_SECONDS", seconds)

    pause(3_600)
    async with tui(call("shell", command="touch made"), guard="safe") as person:
        await person.says("Go", "Run this command", "One moment")
        person.burst("yy")
        await person.sees("Too soon to count", but_not=["> y"])
        person.burst("es")
        await person.sees("> yes\n", "tab to answer")

        pause(0.01)
        person.burst("y")
        await person.until(lambda: person.ui.view.request.is_ready)
        person.burst("y")  # however long the pause, a message being written keeps the keys
        await person.says("", "Queued    yesyy", "y allow")

        pause(3_600)
        person.burst("a")
        await person.sees("Always allowing")
        person.ui.view.request._pause._run()  # after a stall, the timer comes before the keys that wait
        await person.says(" test too", "Queued    a test too")
        await person.says("/deny too risky", "Denied: too risky")
    assert not (yard.root / "made").exists()


async def test_an_answer_is_given_though_the_process_stalls_as_each_pause_begins(yard, tui, monkeypatch):
    timers = set()

    def clock():
        """A second passes between a timer's first two looks at it."""
        is_first = asyncio.current_task() not in timers
        timers.add(asyncio.current_task())
        return time.perf_counter() - is_first

    monkeypatch.setattr("textual.timer._time", SimpleNamespace(get_time=clock))
    async with tui(call("shell", command="touch made"), guard="safe") as person:
        await person.says("Go", "touch made", "y allow")
        person.burst("y")
        await person.sees("Done · turn 1")
    assert (yard.root / "made").exists()


async def test_a_live_request_and_questions_are_answered(yard, tui, public_site):
    script = [
        call("shell", command=f"curl -s -o got {public_site.url}/"),
        call("ask", question="Which?", options=["Left", "Right"]),
        call("ask", question="When?", recommended="Today"),
    ]
    async with tui(*script) as person:
        await person.says("Go", "Connect to docs.example", "y allow")
        person.burst("y")
        await person.sees("Which?", "2. Right")
        await person.says("2", "? Which?\n Answered: Right", "When?")
        await person.until(lambda: person.ui.view.request.is_ready)
        await person.says("", "Answered: Today", "Done · turn 1")
    assert (yard.root / "got").exists()


async def test_needs_you_leads_to_a_request_elsewhere_which_then_goes_on(yard, tui):
    async with tui(call("shell", command="touch made"), guard="safe") as person:
        await person.says("Leave a mark", "touch made", "y allow")
        await person.says("/clear", "1 needs you")
        person.burst("", "ctrl+n")
        await person.sees("Needs you", "touch made", "Leave a mark")
        await person.says("", "Run this command", "y allow")
        person.burst("y")
        await person.sees("Done · turn 1", but_not=["needs you"])
    assert (yard.root / "made").exists()
