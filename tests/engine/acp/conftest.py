import pytest

from tests.support.engines import ScriptedEngine
from tests.support.works import soon, works  # noqa: F401
from tests.support.yard import of_type
from workyard.agents.roster import list_agents
from workyard.conversations.composing.messages import NewMessage
from workyard.conversations.decisions import DecisionAnswer, answer_decision
from workyard.conversations.options import Options
from workyard.conversations.starting import NewConversation, start_conversation
from workyard.conversations.talk import send_message


@pytest.fixture
def engine(yard):
    return ScriptedEngine(yard)


class Chat:
    """With the engine, and someone at hand to answer."""

    def __init__(self, runs, engine):
        self.works, self.engine, self.id, self._seen = runs, engine, None, 0

    async def start(self, *moves, uploads=(), **options):
        self.engine.on("Do it", *moves)
        [agent] = await self.works(list_agents, self.works.project)
        chosen, folder = Options(engine=self.engine.name, **options), str(self.works.yard.root)
        new = NewConversation(text="Do it", folder=folder, options=chosen, uploads=uploads)
        self.id = (await self.works(start_conversation, agent.id, new)).id

    async def send(self, text, **fields):
        await self.works(send_message, self.id, NewMessage(text=text, **fields))

    async def events(self, kind=None):
        events = [event.model_dump(mode="json") for event in await self.works.runtime.log.read(self.id)]
        return of_type(events, kind) if kind else events

    async def next(self, kind):
        async def found():
            later = [event for event in await self.events() if event["seq"] > self._seen]
            assert kind == "turn_ended" or of_type(later, kind) or not of_type(later, "turn_ended"), later
            return of_type(later, kind)

        event = (await soon(found))[0]
        self._seen = event["seq"]
        return event

    async def answer(self, answer, text=None, meanwhile=lambda: None):
        asked = await self.next("decision_requested")
        meanwhile()
        await self.works(answer_decision, asked["decision"], DecisionAnswer(answer=answer, text=text))
        return asked

    async def outcomes(self):
        return [result["outcome"] for result in await self.events("tool_finished")]


@pytest.fixture
def chat(engine, works):  # noqa: F811
    return Chat(works, engine)
