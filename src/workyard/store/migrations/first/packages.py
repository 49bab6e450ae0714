"""Skills, packages, MCP servers, cards and hosted MCP."""

from alembic import op
from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    ForeignKeyConstraint,
    Integer,
    LargeBinary,
    Text,
    UniqueConstraint,
)

from workyard.store.migrations.columns import key, moment, part_of, text


def create() -> None:
    _skills()
    _packages()
    _mcp_servers()
    _cards()
    _hosting()


def _skills() -> None:
    op.create_table(
        "skills",
        key(),
        text("holder"),
        part_of("skills", "project", "projects"),
        Column("agent", Text, ForeignKey("agents.id", ondelete="CASCADE", name="fk_skills_agent")),
        Column("task", Text, ForeignKey("tasks.id", ondelete="CASCADE", name="fk_skills_task")),
        text("name"),
        text("description"),
        Column("allowed_tools", JSON, nullable=False),
        Column("version", Integer, nullable=False),
        text("instructions"),
        UniqueConstraint("holder", "name", name="uq_skills_holder_name"),
    )


def _packages() -> None:
    op.create_table(
        "picks",
        part_of("picks", "agent", "agents", primary=True),
        Column("tool", Text, primary_key=True),
        text("package"),
    )
    op.create_table(
        "packages",
        key(),
        Column("project", Text, ForeignKey("projects.id", ondelete="CASCADE", name="fk_packages_project")),
        text("name"),
        Column("origin", JSON),
        Column("requires", Text),
        text("revision"),
        Column("enabled", Boolean, nullable=False),
        Column("problem", Text),
        moment("created_at"),
        UniqueConstraint("project", "name", name="uq_packages_project"),
    )
    op.create_table(
        "package_files",
        part_of("package_files", "package", "packages", primary=True),
        Column("path", Text, primary_key=True),
        Column("content", LargeBinary, nullable=False),
    )


def _mcp_servers() -> None:
    op.create_table(
        "mcp_servers",
        key(),
        part_of("mcp_servers", "project", "projects"),
        *map(text, ("name", "place", "address", "sealed_spec", "stderr", "digest")),
        *(Column(name, Boolean, nullable=False) for name in ("by_operator", "enabled", "wants_sign_in")),
        *(Column(name, Text) for name in ("search_path", "issuer", "problem")),
        *(Column(name, JSON) for name in ("declaration", "listing")),
        moment("added_at"),
        Column("checked_at", DateTime),
        UniqueConstraint("project", "name", name="uq_mcp_servers_project"),
    )
    op.create_table(
        "mcp_accounts",
        part_of("mcp_accounts", "server", "mcp_servers", primary=True),
        part_of("mcp_accounts", "person", "people", primary=True),
        Column("signed_in", Boolean, nullable=False),
        Column("state", Text),
        *(Column(name, JSON) for name in ("challenge", "resources")),
    )
    op.create_table(
        "mcp_tokens",
        part_of("mcp_tokens", "server", "mcp_servers", primary=True),
        Column("key", Text, primary_key=True),
        text("sealed"),
        Column("expires_at", DateTime),
    )


def _cards() -> None:
    op.create_table(
        "app_leases",
        key(),
        part_of("app_leases", "conversation", "conversations"),
        part_of("app_leases", "person", "people"),
        Column("credential", Text),
        text("server"),
        moment("expires_at"),
    )
    op.create_table(
        "app_calls",
        key(),
        part_of("app_calls", "lease", "app_leases"),
        text("holder"),
        moment("renewed_at"),
        Column("decision", Text),
        Column("side", Text),
        Column("seq", Integer),
        Column("problem", Text),
    )
    op.create_index("ix_app_calls_lease", "app_calls", ["lease"])


def _hosting() -> None:
    op.create_table(
        "sides",
        part_of("sides", "id", "conversations", primary=True),
        text("owner"),
        Column("asker", Text),
        Column("renewed_at", DateTime),
    )
    op.create_index("ix_sides_owner", "sides", ["owner"])
    op.create_table("seen_files", key(), part_of("seen_files", "side", "sides"), text("digest"))
    op.create_index("ix_seen_files_side", "seen_files", ["side"])
    op.create_table(
        "hosted_tools",
        part_of("hosted_tools", "agent", "agents", primary=True),
        Column("tool", Text, primary_key=True),
    )
    op.create_table(
        "hosted_keys",
        key(),
        text("project"),
        text("person"),
        part_of("hosted_keys", "agent", "agents"),
        part_of("hosted_keys", "workspace", "workspaces"),
        text("name"),
        Column("digest", Text),
        Column("access", JSON, nullable=False),
        text("guard"),
        moment("created_at"),
        moment("expires_at"),
        Column("used_at", DateTime),
        UniqueConstraint("digest", name="uq_hosted_keys_digest"),
        ForeignKeyConstraint(
            ["project", "person"],
            ["members.project", "members.person"],
            ondelete="CASCADE",
            name="fk_hosted_keys_project",
        ),
    )
    op.create_index("ix_hosted_keys_agent", "hosted_keys", ["agent"])
