"""Of `runs diff` and `runs apply`."""

from typing import Literal

from workyard.runs.reviewing.work import WorkSummary
from workyard.values import Value
from workyard.values.changes import FileChange


class PatchedFile(Value):
    path: str
    change: Literal["added", "modified", "deleted"]
    diff: str


class RunDiff(WorkSummary):
    id: str
    files: list[PatchedFile]


class ConflictingFile(Value):
    path: str
    reason: str


class AppliedRun(WorkSummary):
    id: str
    folder: str
    """Where it was to be applied."""
    applied: bool
    files: list[FileChange]
    already_there: list[str]
    changed_since: list[str]
    """In the run's own folder, where nothing is applied."""
    conflicts: list[ConflictingFile]
