from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, Table, Text, UniqueConstraint

from workyard.store.schema import Moment, metadata

workflows = Table(
    "workflows",
    metadata,
    Column("id", Text, primary_key=True),
    Column("project", ForeignKey("projects.id"), nullable=False),
    Column("task", ForeignKey("tasks.id"), nullable=False),
    Column("owner", ForeignKey("people.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("icon", Text),
    Column("colour", Text),
    Column("agent", ForeignKey("agents.id"), nullable=False),
    Column("instructions", Text, nullable=False),
    Column("run_profile", Text, nullable=False),  # the name of the one that `settings` were copied from
    Column("settings", JSON, nullable=False),
    Column("budget", JSON, nullable=False),
    Column("tools_off", JSON, nullable=False),
    Column("repository", Text),
    Column("folder", Text),
    Column("private", Boolean, nullable=False),  # its runs reach the operator's machine
    Column("trigger", JSON, nullable=False),
    Column("catch_up", Text, nullable=False),
    Column("keep_runs", Integer, nullable=False),
    Column("sealed_secret", Text),
    Column("state", Text, nullable=False),
    Column("activated_by", ForeignKey("people.id")),
    Column("next_due", Moment, index=True),  # only while it is active
    Column("failures", Integer, nullable=False),  # in a row
    Column("reason", Text),  # why it is not active
    Column("unheeded", Boolean, nullable=False),  # it paused itself, and its owner has not yet acted on that
    Column("version", Integer, nullable=False),
    Column("created_at", Moment, nullable=False),
    Column("updated_at", Moment, nullable=False),
    Index("ix_workflows_project", "project", "id"),  # in the order in which a calendar folds their firings
)

firings = Table(
    "firings",
    metadata,
    Column("id", Text, primary_key=True),
    Column("workflow", ForeignKey("workflows.id", ondelete="CASCADE"), nullable=False),
    Column("cause", Text, nullable=False),
    Column("due_at", Moment, nullable=False),
    Column("until", Moment, nullable=False),  # the last of the due times that are folded into it
    Column("times", Integer, nullable=False),
    Column("run", ForeignKey("runs.id", ondelete="SET NULL"), index=True),
    Column("outcome", Text, index=True),  # none until its run's ending has been counted
    Column("reason", Text),
    UniqueConstraint("workflow", "due_at"),
    Index("ix_firings_folding", "workflow", "due_at", "outcome", "times"),  # all that a calendar counts
)

receipts = Table(
    "hook_receipts",
    metadata,
    Column("workflow", ForeignKey("workflows.id", ondelete="CASCADE"), primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("expires_at", Moment),
)
"""The webhook deliveries that have been acted on."""
