"""What `--json` prints where the API has no such shape. It is public: add fields, and change none."""

from workyard.values import Value


class Removed(Value):
    """From each command that deletes, removes or revokes."""

    id: str


class InitScript(Value):
    id: str
    """The agent's."""
    init_script: str | None


class ServerStarted(Value):
    url: str
    owner_link: str | None
    """Until there is an owner."""


class WorkerStarted(Value):
    id: str
    computer: str


class DemoStarted(Value):
    url: str
    link: str


class EngineCommand(Value):
    command: list[str]
    folder: str
