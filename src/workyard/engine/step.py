"""The first half of a step: one reply from the model, in a context that has room for it."""

from collections.abc import Iterator, Sequence, Set
from itertools import count

from workyard.engine import summaries
from workyard.engine.halts import unless_halted
from workyard.engine.kit import Kit
from workyard.engine.retries import reply_with_retries
from workyard.events import ContextOverflowed, Event, ModelReplied, ModelRetried
from workyard.models.protocol import Delta, ModelError, Reply
from workyard.values import Call, Part, Text


async def ask_model(kit: Kit) -> None:
    await kit.equip()
    streamed: list[str] = []

    def on_delta(delta: Delta) -> None:
        if delta.kind == "text":
            streamed.append(delta.text)
        kit.on_delta(delta)

    def on_event(event: Event) -> None:
        if isinstance(event, ModelRetried):
            streamed.clear()

    async def fitted_reply() -> Reply:
        if kit.tokens > summaries.FULL * kit.window and not await summaries.compact(kit, only_if_enough=True):
            await summaries.summarize(kit, "automatic")
        summarized = False
        while True:
            try:
                return await reply_with_retries(kit, kit.request(), on_delta)
            except ModelError as error:
                if error.kind != "overflow" or summarized:
                    raise
                await kit.journal.append(ContextOverflowed(window=_window_after(error, kit)))
                if not await summaries.compact(kit, only_if_enough=True):
                    if not await summaries.summarize(kit, "automatic"):
                        raise
                    summarized = True

    kit.journal.listeners.append(on_event)
    try:
        reply = await unless_halted(kit.journal, fitted_reply())
    finally:
        kit.journal.listeners.remove(on_event)
    if reply:
        parts = tuple(_runnable(reply.parts, reply.finish == "complete", kit.state.call_ids))
        await kit.journal.append(ModelReplied(parts=parts, finish=reply.finish, usage=reply.usage))
    elif (text := "".join(streamed)).strip():
        await kit.journal.append(ModelReplied(parts=(Text(text=text),), finish="stopped", usage=None))


def _window_after(overflow: ModelError, kit: Kit) -> int:
    """A server that names no size has at least shown that this request was too large."""
    return overflow.window or min(kit.window, kit.tokens) * 3 // 4


def _runnable(parts: Sequence[Part], complete: bool, earlier_ids: Set[str]) -> Iterator[Part]:
    """Gives each call an id of its own, and marks a last call that may have been cut short."""
    taken: set[str] = set()
    spare = (f"call_{number}" for number in count(len(earlier_ids) + 1))
    for position, part in enumerate(parts, 1):
        if isinstance(part, Call):
            while part.id in earlier_ids or part.id in taken:
                part = part.model_copy(update={"id": next(spare)})
            taken.add(part.id)
            if not complete and position == len(parts) and not part.arguments:
                part = part.model_copy(update={"malformed": part.malformed or ""})
        yield part
