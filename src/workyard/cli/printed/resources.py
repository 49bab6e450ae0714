"""The API's shapes, with more: every listed thing has an `id`."""

from typing import TypeVar, cast

from workyard.conversations.deleting import DeletedConversation
from workyard.conversations.equipping.capabilities import PermissionRow
from workyard.conversations.equipping.equipment import ToolRow
from workyard.hosting.selection import HostedTool
from workyard.ports.opening import Port
from workyard.values import Value
from workyard.workflows.records import Workflow

V = TypeVar("V", bound=Value)


def extended(resource: Value, shape: type[V], **more: object) -> V:
    """It is not checked again, since a later server may have sent a choice that this version lacks."""
    return cast(V, shape.model_construct(None, **dict(resource) | more))


class ListedPermission(PermissionRow):
    id: str


class ListedTool(ToolRow):
    id: str


class ListedHostedTool(HostedTool):
    id: str


class ListedPort(Port):
    id: str


class RemovedConversation(DeletedConversation):
    id: str


class CreatedWorkflow(Workflow):
    secret: str | None
    """For one that a webhook starts. It is shown only now."""
