"""The schema's revisions, for Alembic."""
