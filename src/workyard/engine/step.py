"""The first half of a step: one reply from the model, in a context that has room for it."""

from collections.abc import Callable, Iterator, Sequence, Set
from itertools import count

from workyard.engine import summaries
from workyard.engine.attachments import REFUSALS, reply_without_some
from workyard.engine.context import attachment_tokens
from workyard.engine.halts import unless_halted
from workyard.engine.kit import Kit
from workyard.engine.retries import reply_with_retries
from workyard.events import AttachmentsRefused, ContextOverflowed, Event, ModelReplied, ModelRetried
from workyard.models.protocol import Delta, ModelError, Reply
from workyard.values.content import Call, Part, Text


async def ask_model(kit: Kit) -> None:
    streamed: list[str] = []

    def on_delta(delta: Delta) -> None:
        if delta.kind == "text":
            streamed.append(delta.text)
        kit.on_delta(delta)

    def on_event(event: Event) -> None:
        if isinstance(event, ModelRetried):
            streamed.clear()

    kit.journal.listeners.append(on_event)
    try:
        answer = await unless_halted(kit.journal, _fitted_reply(kit, on_delta))
    finally:
        kit.journal.listeners.remove(on_event)
    if answer:
        refused, reply = answer
        parts = tuple(_runnable(reply.parts, reply.finish == "complete", kit.state.call_ids))
        replied = ModelReplied(parts=parts, finish=reply.finish, usage=reply.usage, context_window=kit.window)
        await kit.journal.append(*filter(None, [refused]), replied)
    elif (text := "".join(streamed)).strip():
        await kit.journal.append(ModelReplied(parts=(Text(text=text),), finish="stopped", usage=None))


async def _fitted_reply(
    kit: Kit, on_delta: Callable[[Delta], None]
) -> tuple[AttachmentsRefused | None, Reply]:
    if _is_full(kit, kit.window) and not await summaries.compact(kit, only_if_enough=True):
        await summaries.summarize(kit)
    summarized = False
    while True:
        try:
            return await _reply(kit, on_delta, can_make_room=not summarized)
        except ModelError as error:
            if error.kind != "overflow" or summarized:
                raise
            await kit.journal.append(ContextOverflowed(context_window=_window_after(error, kit)))
            if not await summaries.compact(kit, only_if_enough=True):
                if not await summaries.summarize(kit):
                    raise
                summarized = True


async def _reply(
    kit: Kit, on_delta: Callable[[Delta], None], *, can_make_room: bool
) -> tuple[AttachmentsRefused | None, Reply]:
    try:
        return None, await reply_with_retries(kit, kit.request(), on_delta)
    except ModelError as error:
        history_first = (
            error.kind == "overflow" and can_make_room and _is_full(kit, error.window or kit.window)
        )
        if error.kind not in REFUSALS or history_first:
            raise
        return await reply_without_some(kit, error, on_delta)


def _is_full(kit: Kit, window: int) -> bool:
    """New attachments are not counted: a summary would not shrink them, and the provider knows their size."""
    tokens = kit.tokens - attachment_tokens(kit.state.context.untried())
    return tokens > kit.state.summaries.threshold * window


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
