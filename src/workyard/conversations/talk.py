"""Starting a conversation, speaking in it, and changing how it goes on. `advance` does the rest."""

from collections.abc import Sequence

from sqlalchemy import Connection

from workyard.agents.roster import DEFAULT_AGENT, agent_named
from workyard.conversations.options import Options
from workyard.conversations.runtime import Runtime
from workyard.engine.state import State
from workyard.errors import Conflict, InvalidInput
from workyard.events import ConversationStarted, Event, MessageSent, SettingsChanged, StopRequested
from workyard.models.providers import check_choice
from workyard.projects.people import Caller
from workyard.projects.workspaces import defaults_at, workspace_at
from workyard.settings import Settings
from workyard.store.schema import new_id
from workyard.values import Budget, Image, ModelChoice
from workyard.words import Delivery

MAX_MESSAGE_CHARS = 500_000


def message(
    caller: Caller, text: str, images: Sequence[Image] = (), delivery: Delivery = "steer"
) -> MessageSent:
    if not text.strip():
        raise InvalidInput("The message is empty. Say what the agent should do.")
    if len(text) > MAX_MESSAGE_CHARS:
        raise InvalidInput(
            f"The message is over {MAX_MESSAGE_CHARS:,} characters. Put it in a file, and name that."
        )
    return MessageSent(by=caller.person, text=text, images=tuple(images), delivery=delivery)


async def saved_options(runtime: Runtime, caller: Caller, root: str) -> Options:
    return Options.model_validate(
        await runtime.database.read(lambda db: defaults_at(db, caller.project, root))
    )


async def options_at(runtime: Runtime, caller: Caller, root: str) -> Options:
    """What a new conversation in this folder gets where the person chooses nothing."""
    return (await saved_options(runtime, caller, root)).over(_options_in(runtime.settings))


async def start(runtime: Runtime, caller: Caller, root: str, options: Options, first: MessageSent) -> str:
    chosen = options.over(await options_at(runtime, caller, root))
    started = await _starting(runtime, caller, root, chosen)
    await runtime.log.create(started, then=[first])
    return started.conversation


async def fork(runtime: Runtime, caller: Caller, source: str, options: Options, first: MessageSent) -> str:
    """Go on from another conversation's history, which is the one way to get different access."""
    state = (await runtime.journal(source)).state
    if state.turn:
        raise Conflict(
            f"{source} is in the middle of a turn. End it first: workyard conversations stop {source}"
        )
    started = await _starting(runtime, caller, state.start.root, options.over(_options_of(state)))
    kept = {"forked_from": source} | ({} if options.agent else {"agent": state.start.agent})
    # The history holds the source's own changes of settings, which this overrides.
    settings = SettingsChanged(
        by=caller.person, guard=started.guard, model=started.model, budget=started.budget
    )
    history = (await runtime.log.read(source))[1 : state.last.seq]
    await runtime.log.create(started.model_copy(update=kept), history=history, then=[settings, first])
    return started.conversation


async def send(
    runtime: Runtime, caller: Caller, conversation: str, options: Options, sent: MessageSent
) -> None:
    state = (await runtime.journal(conversation)).state
    changes = await _changes(runtime, caller, state, options)
    check_choice(options.over(_options_of(state)).model_choice(), runtime.environ)
    await runtime.log.append(conversation, *changes, sent)


async def resume(runtime: Runtime, caller: Caller, conversation: str) -> None:
    """A turn that is still open needs only `advance`. One that was cut short is followed by another."""
    state = (await runtime.journal(conversation)).state
    if state.has_work or state.outcome != "done":
        check_choice(state.model, runtime.environ)
        if not state.has_work:
            await runtime.log.append(conversation, message(caller, "Continue."))


async def configure(runtime: Runtime, caller: Caller, conversation: str, options: Options) -> None:
    """The guard, model and budget can change at any moment, in the middle of a turn too."""
    if changes := await _changes(runtime, caller, (await runtime.journal(conversation)).state, options):
        await runtime.log.append(conversation, *changes)


async def stop(runtime: Runtime, caller: Caller, conversation: str) -> bool:
    """Whether there was anything to stop."""
    if busy := (await runtime.journal(conversation)).state.has_work:
        await runtime.log.append(conversation, StopRequested(by=caller.person))
    return busy


async def _starting(runtime: Runtime, caller: Caller, root: str, chosen: Options) -> ConversationStarted:
    """Everything is checked before anything is stored."""
    conversation, access, model, budget = new_id("c"), chosen.access(), chosen.model_choice(), chosen.budget()
    _check(runtime, model, budget)
    if unset := [name for name in access.env if name not in runtime.environ]:
        raise InvalidInput(f"--env {unset[0]}: no such variable is set.")
    agent = await runtime.database.read(
        lambda db: agent_named(db, caller.project, chosen.agent or DEFAULT_AGENT)
    )
    await runtime.computer(conversation, root, access)
    return ConversationStarted(
        conversation=conversation,
        by=caller.person,
        agent=agent,
        workspace=await runtime.database.write(lambda db: workspace_at(db, caller.project, root)),
        root=root,
        access=access,
        guard=chosen.guard or "balanced",
        model=model,
        budget=budget,
    )


async def _changes(runtime: Runtime, caller: Caller, state: State, options: Options) -> list[Event]:
    def is_another_agent(db: Connection) -> bool:
        return (
            options.agent is not None and agent_named(db, caller.project, options.agent) != state.start.agent
        )

    chosen = options.over(_options_of(state))
    if chosen.access() != state.start.access or await runtime.database.read(is_another_agent):
        raise InvalidInput(
            "A conversation's access and agent are fixed when it starts. To go on with others and keep the "
            f"history, use `workyard run --fork {state.start.conversation}`."
        )
    guard, model, budget = chosen.guard, chosen.model_choice(), chosen.budget()
    if (model, budget) != (state.model, state.budget):
        _check(runtime, model, budget)
    elif guard == state.guard:
        return []
    return [
        SettingsChanged(
            by=caller.person,
            guard=guard if guard != state.guard else None,
            model=model if model != state.model else None,
            budget=budget if budget != state.budget else None,
        )
    ]


def _check(runtime: Runtime, model: ModelChoice, budget: Budget) -> None:
    check_choice(model, runtime.environ)
    if budget.usd and not runtime.model(model).priced:
        raise InvalidInput(
            f"The price of {model.name} is unknown, so a limit in dollars could not be kept. "
            "Limit its steps or minutes instead."
        )


def _options_in(settings: Settings) -> Options:
    return Options(model=settings.model, base_url=settings.base_url, context_window=settings.context_window)


def _options_of(state: State) -> Options:
    return Options.of(state.start.access, state.guard, state.model, state.budget)
