"""Tasks, their runs, and workflows."""

from alembic import op
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Integer,
    Text,
    UniqueConstraint,
)

from workyard.store.migrations.columns import key, moment, part_of, refers, text


def create() -> None:
    _tasks()
    _runs()
    _reviews()
    _profiles()
    _workflows()


def _tasks() -> None:
    op.create_table(
        "tasks",
        key(),
        refers("tasks", "project", "projects"),
        text("title"),
        text("page"),
        Column("page_version", Integer, nullable=False, server_default="1"),
        text("status"),
        text("tier"),
        Column("owner", Text, ForeignKey("agents.id", ondelete="SET NULL", name="fk_tasks_owner")),
        Column("repository", Text),
        Column("source", Text),
        Column("skills", JSON, nullable=False),
        refers("tasks", "created_by", "people"),
        moment("created_at"),
        moment("updated_at"),
        Column("workflow", Text),
    )
    op.create_index("ix_tasks_project", "tasks", ["project"])
    op.create_table(
        "task_links",
        part_of("task_links", "task", "tasks", primary=True),
        part_of("task_links", "other", "tasks", primary=True),
        text("kind"),
    )
    op.create_index("ix_task_links_other", "task_links", ["other"])
    op.create_table(
        "page_sections",
        part_of("page_sections", "task", "tasks", primary=True),
        Column("run", Text, primary_key=True),
        text("text"),
    )
    op.create_table(
        "attachments",
        key(),
        part_of("attachments", "task", "tasks"),
        text("name"),
        text("media_type"),
        Column("bytes", Integer, nullable=False),
        moment("created_at"),
    )
    op.create_index("ix_attachments_task", "attachments", ["task"])


def _runs() -> None:
    op.create_table(
        "runs",
        key(),
        refers("runs", "project", "projects"),
        part_of("runs", "task", "tasks"),
        part_of("runs", "agent", "agents"),
        refers("runs", "author", "people"),
        Column("continues", Text, ForeignKey("runs.id", ondelete="SET NULL", name="fk_runs_continues")),
        text("kind"),
        Column("new_folder", Boolean, nullable=False),
        Column("private", Boolean, nullable=False),
        Column("settings", JSON, nullable=False),
        text("instructions"),
        Column("repository", Text),
        Column("workspace", Text, ForeignKey("workspaces.id", ondelete="SET NULL", name="fk_runs_workspace")),
        Column("computer", Text),
        Column("unchecked", JSON),
        text("phase"),
        Column("outcome", Text),
        Column("reason", Text),
        Column("tally", JSON),
        moment("created_at"),
        Column("started_at", DateTime),
        Column("waiting_since", DateTime),
        Column("ended_at", DateTime),
        Column("workflow", Text),
        Column("occasion", JSON),
    )
    for columns in (
        ["task"],
        ["continues"],
        ["workspace"],
        ["phase"],
        ["workflow"],
        ["project", "created_at"],
        ["project", "ended_at"],
        ["author", "started_at"],
    ):
        op.create_index(f"ix_runs_{'_'.join(columns)}", "runs", columns)
    op.create_table(
        "run_tags", part_of("run_tags", "run", "runs", primary=True), Column("tag", Text, primary_key=True)
    )
    op.create_index("ix_run_tags_tag", "run_tags", ["tag"])
    op.create_table("pauses", part_of("pauses", "project", "projects", primary=True))
    op.create_table("slots", Column("count", Integer, primary_key=True, autoincrement=False))


def _reviews() -> None:
    op.create_table(
        "rejections",
        part_of("rejections", "run", "runs", primary=True),
        Column("file", Text, primary_key=True),
        Column("hunk", Text, primary_key=True),
        text("path"),
        text("quote"),
        Column("lives_on", Text),
        refers("rejections", "author", "people"),
        Column("sent_to", Text, ForeignKey("runs.id", ondelete="SET NULL", name="fk_rejections_sent_to")),
        moment("created_at"),
    )
    op.create_table(
        "comments",
        key(),
        part_of("comments", "run", "runs"),
        text("file"),
        text("path"),
        text("side"),
        Column("line", Integer, nullable=False),
        text("quote"),
        text("text"),
        refers("comments", "author", "people"),
        Column("sent_to", Text, ForeignKey("runs.id", ondelete="SET NULL", name="fk_comments_sent_to")),
        moment("created_at"),
    )
    for table, column in (("rejections", "sent_to"), ("comments", "run"), ("comments", "sent_to")):
        op.create_index(f"ix_{table}_{column}", table, [column])


def _profiles() -> None:
    op.create_table(
        "run_profiles",
        key(),
        part_of("run_profiles", "person", "people"),
        part_of("run_profiles", "project", "projects"),
        text("name"),
        Column("settings", JSON, nullable=False),
        moment("created_at"),
        UniqueConstraint("person", "project", "name", name="uq_run_profiles_person_project_name"),
    )
    starred = ForeignKey("run_profiles.id", ondelete="CASCADE", name="fk_run_profile_stars_profile")
    op.create_table(
        "run_profile_stars",
        part_of("run_profile_stars", "person", "people", primary=True),
        part_of("run_profile_stars", "project", "projects", primary=True),
        Column("profile", Text, starred),
    )


def _workflows() -> None:
    op.create_table(
        "workflows",
        key(),
        refers("workflows", "project", "projects"),
        refers("workflows", "task", "tasks"),
        refers("workflows", "owner", "people"),
        refers("workflows", "agent", "agents"),
        Column("activated_by", Text, ForeignKey("people.id", name="fk_workflows_activated_by")),
        *map(text, ("name", "instructions", "run_profile", "catch_up", "state")),
        *(
            Column(name, Text)
            for name in ("icon", "colour", "repository", "folder", "sealed_secret", "reason")
        ),
        *(Column(name, JSON, nullable=False) for name in ("settings", "budget", "tools_off", "trigger")),
        *(Column(name, Boolean, nullable=False) for name in ("private", "unheeded")),
        *(Column(name, Integer, nullable=False) for name in ("keep_runs", "failures", "version")),
        Column("next_due", DateTime),
        moment("created_at"),
        moment("updated_at"),
    )
    op.create_table(
        "firings",
        key(),
        part_of("firings", "workflow", "workflows"),
        text("cause"),
        moment("due_at"),
        moment("until"),
        Column("times", Integer, nullable=False),
        Column("run", Text, ForeignKey("runs.id", ondelete="SET NULL", name="fk_firings_run")),
        Column("outcome", Text),
        Column("reason", Text),
        UniqueConstraint("workflow", "due_at", name="uq_firings_workflow_due_at"),
    )
    op.create_index("ix_firings_folding", "firings", ["workflow", "due_at", "outcome", "times"])
    op.create_table(
        "hook_receipts",
        part_of("hook_receipts", "workflow", "workflows", primary=True),
        Column("digest", Text, primary_key=True),
        Column("expires_at", DateTime),
    )
    op.create_index("ix_workflows_project", "workflows", ["project", "id"])
    for table, columns in {"workflows": ("next_due",), "firings": ("run", "outcome")}.items():
        for column in columns:
            op.create_index(f"ix_{table}_{column}", table, [column])
