import pytest


@pytest.fixture
def copied_migrations():
    """Here each new database goes through the migrations."""
