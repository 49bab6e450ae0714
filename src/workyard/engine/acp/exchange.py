"""One prompt to an engine, from when it is sent until the engine has answered or is given up on."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from workyard.computer.engines.terms import Offering
from workyard.engine.acp.ledger import GAVE_UP, Ledger
from workyard.engine.acp.loans import Loans
from workyard.engine.acp.news import Answer, Asking, Filled, Lent, News, Said, Told
from workyard.engine.acp.reports import Report
from workyard.engine.acp.scribe import Finish, Scribe
from workyard.engine.acp.telling import Prompt
from workyard.engine.halts import REPEATS_BEFORE_NUDGE, Ending, ending_for, engine_ending
from workyard.engine.kit import Engine, Kit
from workyard.engine.notes import denial
from workyard.engine.turn import Turn
from workyard.errors import DatabaseAway, LeaseLost, Offline, WorkyardError
from workyard.tools.shell import MAX_TIMEOUT_S
from workyard.values.details import Todos

if TYPE_CHECKING:
    from workyard.engine.acp.sdk.link import Link

SILENCE_SECONDS = 600
"""Time spent waiting on a person is not counted. During a call it may be as long as a command."""
GRACE_SECONDS = 5
"""For answering a prompt that was cancelled."""

_FINISHES: dict[str, Finish] = {"end_turn": "complete", "max_tokens": "length", "refusal": "filtered"}


class Exchange:
    def __init__(
        self,
        kit: Kit,
        turn: Turn,
        engine: Engine,
        link: "Link",
        dismiss: Callable[[], Awaitable[None]],
        *,
        safe: bool,
    ) -> None:
        self._kit, self._turn, self._engine, self._link, self._dismiss = kit, turn, engine, link, dismiss
        self._choice, self._safe, self._first_step = kit.choice, safe, turn.steps
        self._scribe = Scribe(kit, turn, str(self._choice.engine))
        self._ledger = Ledger(kit, turn, self._scribe, link.news)
        self._loans = Loans(kit, turn, link.stirred, self._ledger.waited)
        self._askings: deque[tuple[Asking, Report]] = deque()
        self._judged: tuple[Asking, int] | None = None
        """The request that waits for a person, and their last event as of then."""
        self._cancelled_at: float | None = None
        self._end: Ending | None = None

    @property
    def cancelled(self) -> bool:
        return self._cancelled_at is not None

    async def run(self, prompt: Prompt) -> Ending | None:
        """With no ending, the log says how the turn goes on."""
        link, answer = self._link, None
        link.news.clear()
        link.listening, link.heard_at = True, time.monotonic()
        answering = asyncio.create_task(link.prompt(prompt.text, prompt.pictures, self._choice.label))
        polling = asyncio.create_task(self._kit.journal.until(link.stirred.set))
        for task in (answering, polling):
            task.add_done_callback(lambda _: link.stirred.set())
        try:
            try:
                answer = await self._follow(answering, polling)
            except (DatabaseAway, LeaseLost, Offline):
                raise
            except WorkyardError as error:
                self._end = self._end or ending_for(error)
            link.listening = False
            return await self._close(answer)
        finally:
            answering.cancel()
            polling.cancel()
            await asyncio.gather(answering, polling, self._loans.cancel(), return_exceptions=True)
            await self._ledger.let_go()

    async def _follow(self, answering: asyncio.Task[Answer], polling: asyncio.Task[None]) -> Answer | None:
        link = self._link
        while self._cancelled_at is None or time.monotonic() - self._cancelled_at < GRACE_SECONDS:
            await link.stirred.wait()
            link.stirred.clear()
            if polling.done():
                polling.result()
            answered = answering.done()
            for _ in range(len(link.news)):
                await self._take(link.news.popleft())
            if answered:
                return None if self._cancelled_at and answering.exception() else answering.result()
            self._loans.check()
            await self._answer_requests()
            await self._mind_silence()
        return None

    async def _take(self, news: News) -> None:
        match news:
            case Said():
                self._scribe.hear(news)
            case Filled():
                self._scribe.filled = news
            case Todos():
                await self._scribe.plan(news)
            case Offering():
                await self._engine.on_offering(news)
            case Told():
                await self._ledger.note(news)
            case Asking():
                report = await self._ledger.note(news.told, asks=True)
                assert report
                report.waits = True
                self._askings.append((news, report))
            case Lent() if self._cancelled_at is None:
                await self._ledger.let_go()  # the tool may need the lock
                self._loans.take(news, await self._scribe.call(news.tool, news.arguments, lent=True))

    async def _answer_requests(self) -> None:
        """One at a time. A denial that the engine is to hear more about cancels the prompt first."""
        state = self._kit.state
        while not await self._cancel_if_due() and self._askings:
            asking, report = self._askings[0]
            if asking.allowed.cancelled():
                await self._ledger.set_aside(report, GAVE_UP)
            elif self._judged == (seen := (asking, state.last_by_person)):
                return
            elif (allowed := await self._ledger.decide(report)) is None:
                self._judged = seen
                continue
            elif not allowed and await self._cancel_if_due():
                break
            else:
                if self._judged and self._judged[0] is asking:
                    await self._ledger.waited()
                if not asking.allowed.done():
                    asking.allowed.set_result(allowed)
            report.waits = False
            self._askings.popleft()
        if self._cancelled_at:
            await self._withdraw_requests()

    async def _cancel_if_due(self) -> bool:
        turn = self._turn
        if self._end is None and (end := engine_ending(turn, self._kit.state.budget)):
            self._end, self._ledger.stopping = end, True
        deferred = any(each.request.call and not each.request.live for each in turn.decisions.values())
        if self._cancelled_at is None and (self._end or deferred or await self._has_news()):
            self._cancelled_at = time.monotonic()
            await self._link.cancel(GRACE_SECONDS)
        return self._cancelled_at is not None

    async def _has_news(self) -> bool:
        """ACP has no way into a prompt, so between two calls one is cancelled and another sent."""
        state, turn, engine = self._kit.state, self._turn, self._engine
        waits = self._askings or self._loans.waiting
        if self._running() or self._loans.at_work or turn.steps == self._first_step:
            return False
        if self._scribe.in_mid_speech and not waits:
            return False
        return (
            any(owed.result.text != denial(None) for owed in state.engine.newly_owed)
            or bool(state.steering)
            or state.model != self._choice
            or (engine.manner.differs_if_safe and engine.must_be_safe(await self._kit.policy()) != self._safe)
            or any(not decision.request.live for decision in turn.decisions.values())
            or turn.repeating >= REPEATS_BEFORE_NUDGE
            or (not turn.decisions and await self._kit.holds.paused())
        )

    def _running(self) -> list[Report]:
        """Some engines never say that a call has begun, and some queue theirs behind a request."""
        going = (each for each in self._ledger.open.values() if not (each.lent or each.turned_down))
        return [each for each in going if not each.waits and (each.pending or not self._askings)]

    async def _withdraw_requests(self) -> None:
        if self._askings:
            for report in self._ledger.open.values():
                report.turned_down |= report.pending is None
        while self._askings:
            asking, report = self._askings.popleft()
            await self._ledger.set_aside(report, "The engine was interrupted first.")
            if not asking.allowed.done():
                asking.allowed.set_result(None)

    async def _mind_silence(self) -> None:
        link, limit = self._link, MAX_TIMEOUT_S if self._ledger.open else SILENCE_SECONDS
        if self._kit.doorkeeper.is_waiting or self._loans.at_work:
            link.heard_at = time.monotonic()
        elif time.monotonic() - link.heard_at > limit:
            raise await link.failure(f"has said nothing for {limit / 60:g} minutes.")

    async def _close(self, answer: Answer | None) -> Ending | None:
        goes_on = self._cancelled_at is not None or bool(self._kit.state.engine.newly_owed)
        await self._withdraw_requests()
        await self._loans.close()
        unfinished = [each for each in self._running() if each.pending or each.input or each.command]
        if unfinished or answer is None:
            await self._dismiss()  # so that nothing changes the folder after its snapshot
        for report in unfinished:
            await self._ledger.cut_short(report)
        finish = None if goes_on or not answer else _FINISHES.get(answer.reason)
        await self._scribe.close(finish or "stopped", answer.usage if answer else None)
        if self._end or finish or goes_on or not answer:
            return self._end
        title = self._engine.manner.title
        if answer.reason == "max_turn_requests":
            return Ending("budget_spent", f"{title} reached its own limit of steps.")
        return Ending("failed", f"{title} cancelled the turn, though nobody had asked it to.")
