import pytest

from tests.support.office import open_office

office = pytest.fixture(open_office, name="office")
