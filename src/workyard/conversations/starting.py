"""Starting a conversation, afresh or from another's history. All is checked before its log is made."""

from collections.abc import Sequence

from pydantic import Field
from sqlalchemy import Connection

from workyard.agents.permissions import git_within
from workyard.agents.roster import Agent, find_agent
from workyard.conversations import choosing
from workyard.conversations.composing.messages import MAX_MESSAGE_BODY_BYTES, NewMessage, composed
from workyard.conversations.composing.sent_files import carry_files
from workyard.conversations.listing import Conversation, get_conversation
from workyard.conversations.options import Options
from workyard.conversations.rights import PAIRED_CHAT, check_access
from workyard.conversations.rows import name_fork, title_of
from workyard.conversations.runtime import Runtime
from workyard.engines.listing import computer_for_engine
from workyard.errors import InvalidInput
from workyard.events import ConversationStarted, Event, SettingsChanged, TurnStarted
from workyard.operations import Caller, operation
from workyard.projects.audit import record
from workyard.store.schema import new_id
from workyard.values.terms import Access, GitTerms
from workyard.words import SERVER
from workyard.workspaces.checkouts import terms_in_folder
from workyard.workspaces.machines import chosen_computer, folder_on, require_owner
from workyard.workspaces.records import (
    Workspace,
    default_workspace,
    defaults_at,
    find_workspace,
    host_workspace,
    mark_used,
)


class NewConversation(NewMessage):
    """With neither a workspace nor a folder, it is in the caller's default workspace with that agent."""

    workspace: str | None = None
    folder: str | None = Field(
        default=None,
        description="Any of the server's for the operator, or of a paired computer for its owner.",
    )
    computer: str | None = Field(
        default=None, description="The folder's, by id or name. With none, the server."
    )


@operation("POST", "/agents/{agent}/conversations", max_body_bytes=MAX_MESSAGE_BODY_BYTES)
async def start_conversation(
    runtime: Runtime, caller: Caller, agent: str, body: NewConversation
) -> Conversation:
    found, workspace, defaults = await place(
        runtime, caller, agent, body.workspace, body.folder, body.computer
    )
    return await create(runtime, caller, found, workspace, body, defaults)


async def place(
    runtime: Runtime,
    caller: Caller,
    agent: str,
    named: str | None,
    folder: str | None,
    computer: str | None = None,
) -> tuple[Agent, Workspace, Options]:
    """With whom and where a new conversation would be, and the options that hold unless others are given."""
    if named and folder:
        raise InvalidInput("Choose a workspace or a folder, not both.")
    if computer is not None and not folder:
        raise InvalidInput("A computer is named only with one of its folders.")
    if folder:
        on = await runtime.database.read(lambda db: chosen_computer(db, caller, computer))
        require_owner(caller, on.owner)
        root = await folder_on(runtime, on.id, folder)

    def find(db: Connection) -> tuple[Agent, Workspace, Options]:
        found = find_agent(db, caller, agent, "use")
        if named:
            workspace = find_workspace(db, caller, named, agent=agent)
        elif folder:
            workspace = host_workspace(db, caller, found.project, root, on.id)
        else:
            workspace = default_workspace(db, runtime.settings, caller, found)
        saved = Options.model_validate(defaults_at(db, found.project, workspace.root, workspace.computer.id))
        return found, workspace, saved.over(choosing.inherited(db, runtime, caller, found))

    return await runtime.database.write(find)


async def create(
    runtime: Runtime,
    caller: Caller,
    agent: Agent,
    workspace: Workspace,
    body: NewMessage,
    defaults: Options,
    history: Sequence[Event] = (),
    *,
    speaks: bool = True,
) -> Conversation:
    """Unless it `speaks`, the body gives only options."""
    title = title_of(body.sent_by(caller).text) if speaks else "A fork"
    chosen, access = await allowed_in(runtime, caller, agent, workspace, body.options, defaults)
    here = workspace.computer.id == SERVER
    if here and (unset := [name for name in access.env if name not in (caller.environ or runtime.environ)]):
        raise InvalidInput(f"--env {unset[0]}: no such variable is set.")
    started = ConversationStarted(
        conversation=new_id("c"),
        by=caller.person,
        agent=agent.id,
        workspace=workspace.id,
        computer=workspace.computer.id,
        root=workspace.root,
        access=access,
        guard=chosen.guard or "balanced",
        model=chosen.model_choice(),
        budget=chosen.budget(),
        packages_off=chosen.packages_off(),
        forked_from=history[0].conversation if history else None,
        git=await git_terms(runtime, caller, workspace, access),
    )
    # A fork's history holds its source's changes of settings, which this overrides.
    settings = SettingsChanged(
        by=caller.person,
        guard=started.guard,
        model=started.model,
        budget=started.budget,
        packages_off=started.packages_off,
    )

    def also(db: Connection) -> None:
        find_agent(db, caller, agent.id, "use")
        mark_used(db, workspace.id)
        if any(isinstance(event, TurnStarted) for event in history):
            name_fork(db, started.conversation)
        named = PAIRED_CHAT if workspace.computer.kind == "paired" else title
        record(db, caller, agent.project, "conversation.started", f"{named}, in {workspace.name}")

    station = runtime.visit(started.conversation, agent.project, caller)
    try:
        await choosing.check_usable(runtime, caller, station.own_environ, chosen)
        if speaks and started.model.engine:
            await computer_for_engine(runtime, caller, started.model.engine, started.computer)
        computer = await station.computer(started)
        own: list[Event] = [settings] if history else []
        if speaks:
            own.append(await composed(runtime, caller, agent.project, started, computer, body))
        inherited = await carry_files(runtime, history[1:], started)
        if body.surface_host:
            runtime.hosts.assign((caller.person, body.surface_host), workspace.id, started.conversation)
        await runtime.log.create(started, inherited, own, also)
    except Exception:
        await runtime.discard(started.conversation)
        # If the agent was deleted meanwhile, that is the cause, whichever part failed for want of it.
        await runtime.database.read(lambda db: find_agent(db, caller, agent.id, "use"))
        raise
    return await get_conversation(runtime, caller, started.conversation)


async def allowed_in(
    runtime: Runtime, caller: Caller, agent: Agent, workspace: Workspace, given: Options, defaults: Options
) -> tuple[Options, Access]:
    """What a new conversation there would get, if the caller may have that."""
    chosen = (await given.with_real_folders(runtime, caller, workspace.computer.id)).over(defaults)
    check_access(
        caller, access := access_for(agent, chosen, git_asked=given.git is not None), workspace.computer
    )
    return chosen, access


def access_for(agent: Agent, chosen: Options, *, git_asked: bool = False) -> Access:
    access = chosen.access()
    return access.model_copy(update={"git": git_within(agent.permissions, access.git, asked=git_asked)})


async def git_terms(runtime: Runtime, caller: Caller, workspace: Workspace, access: Access) -> GitTerms:
    """In a chat, choosing a level that pushes is what lends the helper one's sign-in."""
    if access.git in ("local", "commit") or (workspace.managed and not workspace.remote):
        return GitTerms()
    terms = GitTerms(remote=workspace.remote, sign_in=True)
    return await terms_in_folder(runtime, caller, workspace.computer.id, workspace.root, terms)
