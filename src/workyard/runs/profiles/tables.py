from sqlalchemy import JSON, Column, ForeignKey, Table, Text, UniqueConstraint

from workyard.store.schema import Moment, metadata

run_profiles = Table(
    "run_profiles",
    metadata,
    Column("id", Text, primary_key=True),
    Column("person", ForeignKey("people.id", ondelete="CASCADE"), nullable=False),
    Column("project", ForeignKey("projects.id", ondelete="CASCADE"), nullable=False),
    Column("name", Text, nullable=False),
    Column("settings", JSON, nullable=False),  # a deleted agent stays named, so that no other takes its place
    Column("created_at", Moment, nullable=False),
    UniqueConstraint("person", "project", "name"),
)

run_profile_stars = Table(
    "run_profile_stars",
    metadata,
    Column("person", ForeignKey("people.id", ondelete="CASCADE"), primary_key=True),
    Column("project", ForeignKey("projects.id", ondelete="CASCADE"), primary_key=True),
    Column("profile", ForeignKey("run_profiles.id", ondelete="CASCADE")),  # null is Quick
)
