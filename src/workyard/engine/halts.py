"""Why a turn may not go on, and how work in progress is cut short when it may not."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Any, TypeVar

from workyard.engine.journal import Journal
from workyard.engine.state import State
from workyard.engine.turn import Turn
from workyard.errors import LimitReached, WorkyardError
from workyard.events import TurnOutcome
from workyard.models.protocol import ModelError
from workyard.values.terms import Budget
from workyard.words import counted

T = TypeVar("T")

REPEATS_BEFORE_NUDGE = 3


@dataclass(frozen=True)
class Ending:
    outcome: TurnOutcome
    reason: str | None = None
    context_full: bool = False
    unconfirmed: bool = False


def ending(turn: Turn, budget: Budget) -> Ending | None:
    """Each limit is checked just before what would spend it, so the last step's calls still run."""
    if turn.stopping:
        return Ending("stopped", turn.stop_reason)
    if turn.finish == "complete":
        return Ending("done")
    if turn.finish == "length":
        return Ending("failed", "The reply was cut off at the model's output limit.")
    if turn.finish == "filtered":
        return Ending("failed", "The provider's content filter ended the reply.")
    if budget.minutes is not None and _out_of_time(turn, budget):
        return _spent(counted(budget.minutes, "minute"))
    if turn.calls and budget.tool_calls and calls_left(turn, budget) <= 0:
        return _spent(counted(budget.tool_calls, "tool call"))
    return None if turn.calls else no_step_left(turn, budget)


def engine_ending(turn: Turn, budget: Budget) -> Ending | None:
    """While an engine works. It may take a step or make a call before anyone can check."""
    if turn.stopping or _out_of_time(turn, budget):
        return ending(turn, budget)
    if budget.tool_calls and calls_left(turn, budget) < bool(turn.unstarted):
        return _spent(counted(budget.tool_calls, "tool call"))
    overran = budget.steps is not None and turn.steps > budget.steps
    return no_step_left(turn, budget) if overran or not turn.calls else None


def ending_for(error: WorkyardError) -> Ending:
    if isinstance(error, LimitReached):
        return Ending("budget_spent", str(error))
    return Ending(
        "failed", str(error), context_full=isinstance(error, ModelError) and error.kind == "overflow"
    )


def no_step_left(turn: Turn, budget: Budget) -> Ending | None:
    sharers = turn.sharers
    if budget.steps and turn.steps + sum(max(t.steps, t.steps_begun) for t in sharers) >= budget.steps:
        return _spent(counted(budget.steps, "step"))
    if budget.usd and sum(t.estimated_usd for t in (turn, *sharers)) >= budget.usd:
        return _spent(f"${budget.usd:g}")
    return None


def calls_left(turn: Turn, budget: Budget) -> int:
    if not budget.tool_calls:
        return len(turn.calls)
    made = (t.tool_calls + len(t.calls) - len(t.unstarted) for t in (turn, *turn.sharers))
    return budget.tool_calls - sum(made)


async def unless_halted(journal: Journal, work: Coroutine[Any, Any, T]) -> T | None:
    """Do `work`, but cancel it at a Stop, when time runs out, or if the lease is lost."""
    task = asyncio.create_task(work)
    halt = asyncio.create_task(journal.until(lambda: is_halted(journal.state)))
    try:
        await asyncio.wait([task, halt], return_when=asyncio.FIRST_COMPLETED)
    finally:
        halt.cancel()
        if task.cancel():
            await asyncio.wait([task])
    if halt.done() and not halt.cancelled():
        halt.result()
        await journal.catch_up()  # the work may have been cancelled in the middle of an append
    return None if task.cancelled() else task.result()


def is_halted(state: State) -> bool:
    return state.turn is not None and (state.turn.stopping or _out_of_time(state.turn, state.budget))


def _out_of_time(turn: Turn, budget: Budget) -> bool:
    return budget.minutes is not None and turn.purse.seconds + turn.seconds >= budget.minutes * 60


def _spent(limit: str) -> Ending:
    return Ending("budget_spent", f"The turn reached its limit of {limit}.")
