"""People, their credentials, projects and the audit trail."""

from alembic import op
from sqlalchemy import Boolean, Column, DateTime, ForeignKey, Integer, Text, UniqueConstraint

from workyard.store.migrations.columns import key, moment, part_of, refers, text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "people",
        key(),
        text("name"),
        Column("email", Text),
        Column("password_hash", Text),
        Column("operator", Boolean, nullable=False),
        moment("created_at"),
        UniqueConstraint("email", name="uq_people_email"),
    )
    op.create_table(
        "credentials",
        key(),
        part_of("credentials", "person", "people"),
        text("kind"),
        text("name"),
        text("digest"),
        moment("created_at"),
        moment("expires_at"),
        Column("used_at", DateTime),
        UniqueConstraint("digest", name="uq_credentials_digest"),
    )
    op.create_index("ix_credentials_person", "credentials", ["person"])
    op.create_table("organizations", key(), text("name"), moment("created_at"))
    op.create_table(
        "projects",
        key(),
        refers("projects", "organization", "organizations"),
        text("name"),
        Column("founding", Boolean, nullable=False),
        moment("created_at"),
    )
    op.create_table(
        "members",
        part_of("members", "project", "projects", primary=True),
        part_of("members", "person", "people", primary=True),
        text("role"),
    )
    op.create_table(
        "invitations",
        key(),
        part_of("invitations", "project", "projects"),
        part_of("invitations", "inviter", "people"),
        text("role"),
        text("note"),
        text("digest"),
        moment("created_at"),
        moment("expires_at"),
        UniqueConstraint("digest", name="uq_invitations_digest"),
    )
    op.create_table(
        "audit",
        Column("id", Integer, primary_key=True),
        Column("project", Text, ForeignKey("projects.id", ondelete="CASCADE", name="fk_audit_project")),
        refers("audit", "person", "people"),
        text("surface"),
        text("action"),
        text("subject"),
        moment("at"),
    )
    op.create_index("ix_audit_project_id", "audit", ["project", "id"])
