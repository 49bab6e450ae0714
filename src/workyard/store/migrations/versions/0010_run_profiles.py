"""Run profiles."""

from alembic import op
from sqlalchemy import JSON, Column, ForeignKey, Text, UniqueConstraint

from workyard.store.migrations.columns import key, moment, part_of, text

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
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
