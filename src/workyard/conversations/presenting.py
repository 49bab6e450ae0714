"""Where a conversation works and what confines it, for a client to show. It is known before there is one."""

from typing import Self

from workyard.computer.machine import Opening
from workyard.computer.protocol import Admission
from workyard.conversations.listing import Conversation
from workyard.conversations.options import Options
from workyard.conversations.runtime import Runtime
from workyard.conversations.starting import allowed_in, place
from workyard.operations import Body, Caller, operation
from workyard.store.schema import new_id
from workyard.values import Value
from workyard.values.terms import Access, Enforcement, ModelChoice
from workyard.words import AccessProfile, Guard
from workyard.workspaces.machines import machine_of


class Presentation(Value):
    root: str
    profile: AccessProfile
    """The access profile."""
    diagnostics: tuple[str, ...]
    """What the sandbox cannot enforce, a line each."""

    @classmethod
    def of(cls, root: str, access: Access, enforcement: Enforcement) -> Self:
        lines = (line.strip() for diagnostic in enforcement.diagnostics for line in diagnostic.splitlines())
        return cls(root=root, profile=access.profile, diagnostics=tuple(filter(None, lines)))


class ConversationSetup(Body):
    """As for starting one, without the message."""

    workspace: str | None = None
    folder: str | None = None
    computer: str | None = None
    options: Options = Options()


class ConversationPreview(Value):
    presentation: Presentation
    guard: Guard
    model: ModelChoice | None
    """Null if none is set up."""
    packages_off: tuple[str, ...]


def presentation_of(conversation: Conversation) -> Presentation | None:
    """None until its computer has said what it enforces."""
    enforcement = conversation.enforcement
    return Presentation.of(conversation.root, conversation.access, enforcement) if enforcement else None


@operation("POST", "/agents/{agent}/conversations/preview")
async def preview_conversation(
    runtime: Runtime, caller: Caller, agent: str, body: ConversationSetup
) -> ConversationPreview:
    """What one that was started like this would get. Its computer is opened to find out, and runs nothing."""

    async def nobody(host: str, port: int) -> Admission:
        return Admission(allowed=False, reason="A preview makes no connection.")

    found, workspace, defaults = await place(
        runtime, caller, agent, body.workspace, body.folder, body.computer
    )
    chosen, access = await allowed_in(runtime, caller, found, workspace, body.options, defaults)
    name, on = new_id("check"), workspace.computer.id
    machine = await machine_of(runtime, on, caller.environ or runtime.environ)
    try:
        computer = await machine.open(Opening(name, workspace.root, access), nobody)
        await computer.close()
    finally:
        await runtime.discard(name, on)
    return ConversationPreview(
        presentation=Presentation.of(workspace.root, access, computer.enforcement),
        guard=chosen.guard or "balanced",
        model=chosen.model_choice() if chosen.model or chosen.engine else None,
        packages_off=chosen.packages_off(),
    )
