"""Tools that speak to the person: a plan, and a question."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from workyard.errors import InvalidInput
from workyard.policy.effects import Stays
from workyard.tools.tool import Action, Arguments, Result, Scene, tool
from workyard.values.details import Todo, Todos
from workyard.values.subjects import Question
from workyard.words import counted

MAX_STEPS = 50
MAX_OPTIONS = 10

_HABITS = {"in_progress": "doing", "completed": "done"}
"""What models have learnt to send from other products' tools."""


def _as_step(step: Any) -> Any:
    match step:
        case str():
            return {"text": step}
        case {"status": str(status)}:
            return step | {"status": _HABITS.get(status, status)}
    return step


def _as_list(conditions: Any) -> Any:
    return [conditions] if isinstance(conditions, str) else conditions


class TodosArguments(Arguments):
    steps: list[Annotated[Todo, BeforeValidator(_as_step)]] = Field(max_length=MAX_STEPS)
    goal: str | None = None
    done_when: Annotated[list[str], BeforeValidator(_as_list)] = Field(
        default=[], max_length=MAX_STEPS, description="Checks that will show that the goal is met."
    )


@tool(
    "todos",
    TodosArguments,
    "Show the person your plan for work of several steps. Send the whole list again as steps get done.",
)
async def todos(given: TodosArguments, scene: Scene) -> Action:
    async def act() -> Result:
        done = sum(step.status == "done" for step in given.steps)
        plan = Todos(steps=tuple(given.steps), goal=given.goal, done_when=tuple(given.done_when))
        return Result(f"Noted: {done} of {counted(len(given.steps), 'step')} done.", details=plan)

    return Action(Stays(), None, act)


class AskArguments(Arguments):
    question: str = Field(min_length=1)
    options: list[str] = Field(default=[], max_length=MAX_OPTIONS)
    recommended: str | None = Field(default=None, description="The answer that you would choose.")


@tool(
    "ask",
    AskArguments,
    "Ask the person a question and wait for the answer. Only for what you cannot find out or safely assume.",
)
async def ask(given: AskArguments, scene: Scene) -> Question:
    if given.options and given.recommended and given.recommended not in given.options:
        raise InvalidInput("`recommended` must be one of `options`, spelled the same.")
    return Question(question=given.question, options=tuple(given.options), recommended=given.recommended)
