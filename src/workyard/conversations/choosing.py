"""Works out a conversation's settings from the layers of options, and checks that they can work."""

import asyncio
from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row

from workyard.agents.roster import Agent
from workyard.conversations.options import Options
from workyard.conversations.runtime import Runtime
from workyard.errors import InvalidInput
from workyard.instance.keys import model_environ
from workyard.instance.platform import platform_settings
from workyard.models.providers import check_choice
from workyard.operations import Caller
from workyard.values.terms import Access, Budget, ModelChoice


def inherited(db: Connection, runtime: Runtime, caller: Caller, agent: Agent | None) -> Options:
    """The agent's choices, over those of the caller's variables, the platform and the server's."""
    platform = platform_settings(db)
    chosen = Options.in_variables(runtime.environ) if caller.operator else Options()
    chosen = Options.of(platform.model, platform.guard).over(chosen, whole_model=True)
    chosen = Options.in_variables(caller.environ or {}).over(chosen, whole_model=True)
    return Options.of(agent.model, agent.guard).over(chosen, whole_model=True) if agent else chosen


def current(conversation: Row[Any]) -> Options:
    return Options(
        **Options.of(ModelChoice.model_validate(conversation.model), conversation.guard).given(),
        **Options.of_access(Access.model_validate(conversation.access)).given(),
        **Options.of_budget(Budget.model_validate(conversation.budget)).given(),
        packages=dict.fromkeys(conversation.packages_off, False),
    )


async def keys_for(
    runtime: Runtime, caller: Caller, model: ModelChoice, own: Mapping[str, str] | None
) -> dict[str, str]:
    def look_up(db: Connection) -> dict[str, str]:
        return model_environ(db, runtime, caller.person, caller.operator, model, own)

    environ = await runtime.database.read(look_up)
    if model.engine is None:
        check_choice(model, environ)
    return environ


async def check_usable(
    runtime: Runtime, caller: Caller, own: Mapping[str, str] | None, chosen: Options
) -> None:
    model = chosen.model_choice()
    environ = await keys_for(runtime, caller, model, own)
    if chosen.max_usd and not await _is_priced(runtime, model, environ):
        raise InvalidInput(
            f"The price of {model.label} is unknown, so a limit in dollars could not be kept. "
            "Limit its steps or minutes instead."
        )


async def _is_priced(runtime: Runtime, choice: ModelChoice, environ: Mapping[str, str]) -> bool:
    if choice.engine:
        return False
    model = await asyncio.to_thread(runtime.open_model, choice, environ)
    await model.close()
    return model.priced
