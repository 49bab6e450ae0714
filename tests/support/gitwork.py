"""A conversation in a checkout, in-process: the real loop, gate, sandbox and helper, and a scripted model."""

from pathlib import Path

import pytest

from tests.support.githost import TOKEN, Bare, git, hosting
from tests.support.scripted import call, calls, say
from workyard.agents.roster import list_agents
from workyard.app import open_app
from workyard.conversations.decisions import DecisionAnswer, answer_decision, list_decisions
from workyard.events import ConversationStarted, MessageSent, SettingsChanged, ToolFinished
from workyard.projects.directory import list_projects
from workyard.settings import load_settings
from workyard.store.schema import new_id
from workyard.values.terms import Access, Budget, GitTerms, ModelChoice
from workyard.words import SERVER
from workyard.workspaces.checkouts import check_out, terms_in_folder
from workyard.workspaces.choosing import NewWorkspace, create_workspace
from workyard.workspaces.git.tokens import NewGitToken, store_git_token


def shell(command):
    return call("shell", command=command)


def commits(name):
    return shell(f"echo {name} > {name} && git add {name} && git commit -qm 'Add {name}'")


class Work:
    def __init__(self, runtime, operator, agent, model):
        self.runtime, self.operator, self.agent, self.model = runtime, operator, agent, model

    async def start(self, remote=None, level="push", *, folder=None, guard="balanced", access=None, **terms):
        """In a new checkout of `remote` on `workyard/fix`, or in `folder`."""
        runtime, operator = self.runtime, self.operator
        new = NewWorkspace(folder=folder and str(folder))
        workspace = await create_workspace(runtime, operator, self.agent, new)
        self.root, terms = Path(workspace.root), GitTerms(remote=remote, **terms)
        if folder:
            terms = await terms_in_folder(runtime, operator, SERVER, workspace.root, terms)
        else:
            terms = await check_out(runtime, operator, SERVER, terms, workspace.root, "fix")
        self.id = new_id("c")
        started = ConversationStarted(
            conversation=self.id,
            by=operator.person,
            agent=self.agent,
            workspace=workspace.id,
            root=workspace.root,
            access=Access(git=level, **access or {}),
            guard=guard,
            model=ModelChoice(name="scripted", base_url=self.model.url),
            budget=Budget(),
            git=terms,
        )
        await runtime.log.create(started, (), [SettingsChanged(by=operator.person)], lambda _: None)

    async def sign_in(self, host):
        await store_git_token(self.runtime, self.operator, NewGitToken(host=host.origin, token=TOKEN))

    async def does(self, *replies, by=None):
        """One turn of these calls. It returns their results, as far as it gets without a person."""
        self.model.then(calls(*replies), say("Done."))
        journal = await self.runtime.journal(self.id)
        self._since = journal.state.last.seq
        await self.runtime.log.append(self.id, MessageSent(by=by or self.operator.person, text="Go on"))
        return await self._advance()

    async def decision(self):
        [decision] = await list_decisions(self.runtime, self.operator)
        return decision

    async def facts(self):
        return {fact.label: fact.text for fact in (await self.decision()).subject.facts}

    async def answers(self, answer="approved"):
        decision = await self.decision()
        await answer_decision(self.runtime, self.operator, decision.id, DecisionAnswer(answer=answer))
        return await self._advance()

    def git(self, *arguments):
        return git(self.root, *arguments)

    async def _advance(self):
        self.runtime.deliveries.deliver(self.id)
        await self.runtime.deliveries.finished(self.id)
        events = await self.runtime.log.read(self.id, self._since)
        return [event for event in events if isinstance(event, ToolFinished)]


def outcomes(results):
    return [result.outcome for result in results]


@pytest.fixture
async def work(yard):
    async with open_app(load_settings(yard.environ), yard.environ) as (runtime, operator):
        [project] = await list_projects(runtime, operator)
        [agent] = await list_agents(runtime, operator, project.id)
        yield Work(runtime, operator, agent.id, yard.model)


@pytest.fixture
def bare(tmp_path):
    return Bare(tmp_path / "origin.git")


@pytest.fixture
def host(tmp_path):
    with hosting(tmp_path / "hosted") as hosted:
        yield hosted
