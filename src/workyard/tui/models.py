"""`/model` and `/engine`."""

from typing import TYPE_CHECKING

from workyard.conversations.options import Options
from workyard.display.engines import windows_words
from workyard.engines.checking import EngineCheck, check_engine
from workyard.engines.listing import EngineDetails, EngineStatus, list_engines
from workyard.errors import InvalidInput
from workyard.instance.picking import check_model_choice
from workyard.instance.setup import list_models
from workyard.tui.screens import Choice, Picker, among
from workyard.values.terms import ENGINES_OWN_MODEL, ModelChoice
from workyard.words import SERVER

if TYPE_CHECKING:
    from workyard.tui.app import Ui


async def model(ui: "Ui", name: str) -> str | None:
    session = ui.session
    if name:
        chosen = Options(model=name)
        whole = chosen.over(Options.of(session.model)).model_choice()
        check = await session.api(check_model_choice, whole.name, whole.base_url, engine=whole.engine)
        if not check.usable:
            raise InvalidInput(check.remedy or "That model cannot be used.")
        await session.change(chosen)
        return None
    options, engines = (await session.api(list_models)).options, await _engines(ui)
    choices = [Choice(option.choice, option.label, option.provider) for option in options]
    choices += [choice for each in engines if each.ready_on for choice in _models_of(each, each.computers[0])]
    picker = Picker(
        "Model · /model NAME takes any other", among(choices), empty="None is set up. See /engine"
    )
    if not (picked := await ui.push_screen_wait(picker)):
        return None
    await session.change(Options.of(picked))
    return next((each.notice for each in engines if each.id == picked.engine), None)


async def engine(ui: "Ui", name: str) -> str | None:
    engines = sorted(await _engines(ui), key=lambda each: not each.ready_on)
    found = next((each for each in engines if each.id == name.lower()), None)
    if name and not found:
        raise InvalidInput(f"The engines are: {', '.join(each.id for each in engines)}.")
    choices = [Choice(each, each.title, _standing(each.computers[0])) for each in engines]
    found = found or await ui.push_screen_wait(Picker("Engine · /model leaves it", among(choices)))
    if not found:
        return None
    if (here := found.computers[0]).fix:
        raise InvalidInput(f"{found.title} cannot run. {here.fix}")
    if here.models is None and not name:
        with ui.view.doing(f"Asking {found.title} for its models"):
            here = await ui.session.api(check_engine, found.id, EngineCheck(computer=here.computer))
    models = _models_of(found, here)
    picked: ModelChoice | None = models[0].value
    if len(models) > 1 and not name:
        picked = await ui.push_screen_wait(Picker(f"Model of {found.title}", among(models)))
    if not picked:
        return None
    await ui.session.change(Options.of(picked))
    return found.notice


async def _engines(ui: "Ui") -> list[EngineDetails]:
    """On the computer where the conversation is, or would be."""
    session = ui.session
    computer = session.conversation.computer.id if session.opened else session.setup.computer
    return await session.api(list_engines, computer or SERVER)


def _standing(here: EngineStatus) -> str:
    return here.fix or " · ".join(filter(None, ["Ready", windows_words(here.usage)]))


def _models_of(engine: EngineDetails, here: EngineStatus) -> list[Choice[ModelChoice]]:
    own = ModelChoice(engine=engine.id, name=ENGINES_OWN_MODEL)
    named = (each for each in here.models or () if each.id != own.name)
    return [
        Choice(own, engine.title, " · ".join(filter(None, ["Its default", windows_words(here.usage)]))),
        *(Choice(ModelChoice(engine=engine.id, name=each.id), each.title, engine.title) for each in named),
    ]
