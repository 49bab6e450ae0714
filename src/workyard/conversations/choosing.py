"""Works out a conversation's settings from the layers of options, and checks that they can work."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row

from workyard.agents.roster import Agent
from workyard.conversations.options import Options
from workyard.conversations.runtime import Runtime
from workyard.conversations.stations import Station
from workyard.errors import InvalidInput
from workyard.instance.keys import model_environ
from workyard.instance.platform import platform_settings
from workyard.models.providers import check_choice
from workyard.operations import Caller
from workyard.settings import load_settings
from workyard.values import Access, Budget, ModelChoice
from workyard.words import Guard


def inherited(db: Connection, runtime: Runtime, caller: Caller, agent: Agent | None) -> Options:
    """The agent's choices, over those of the caller's variables, the platform and the server's."""
    platform = platform_settings(db)
    chosen = _in_variables(runtime.environ) if caller.operator else Options()
    chosen = _of(platform.guard, platform.model).over(chosen, whole_model=True)
    chosen = _in_variables(caller.environ or {}).over(chosen, whole_model=True)
    return _of(agent.guard, agent.model).over(chosen, whole_model=True) if agent else chosen


def current(conversation: Row[Any]) -> Options:
    access, budget = Access.model_validate(conversation.access), Budget.model_validate(conversation.budget)
    limits = {f"max_{name}": limit for name, limit in budget}
    return _of(conversation.guard, ModelChoice.model_validate(conversation.model)).over(
        Options(**dict(access), **limits)
    )


async def keys_for(
    runtime: Runtime, caller: Caller, model: ModelChoice, own: Mapping[str, str] | None
) -> dict[str, str]:
    def look_up(db: Connection) -> dict[str, str]:
        return model_environ(db, runtime, caller.person, caller.operator, model, own)

    check_choice(model, environ := await runtime.database.read(look_up))
    return environ


async def check_usable(runtime: Runtime, caller: Caller, station: Station, chosen: Options) -> None:
    model = chosen.model_choice()
    environ = await keys_for(runtime, caller, model, station.own_environ)
    if chosen.max_usd and not await station.is_priced(model, environ):
        raise InvalidInput(
            f"The price of {model.name} is unknown, so a limit in dollars could not be kept. "
            "Limit its steps or minutes instead."
        )


def _of(guard: Guard | None, model: ModelChoice | None) -> Options:
    return (
        Options(guard=guard, model=model.name, **model.model_dump(exclude={"name"}))
        if model
        else Options(guard=guard)
    )


def _in_variables(environ: Mapping[str, str]) -> Options:
    settings = load_settings(environ)
    return Options(model=settings.model, base_url=settings.base_url, context_window=settings.context_window)
